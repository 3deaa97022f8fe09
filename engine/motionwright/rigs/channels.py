"""Transforms as Blender's animation channels, in whichever rotation mode each bone has."""

import warnings
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from ..body import quaternions
from ..body.arrays import length

LOCATION, SCALE = "location", "scale"


@dataclass(frozen=True, eq=False)
class Channel:
    bone: int
    """-1 for the object."""
    path: str
    values: Float[np.ndarray, "keys width"]
    """A key on every frame, unless there are `times`. A channel that never changes has one."""
    times: Float[np.ndarray, " keys"] | None = None
    slopes: Float[np.ndarray, "keys width"] | None = None


def to_euler(turns: Float[np.ndarray, "frames *b 4"], order: str) -> Float[np.ndarray, "frames *b 3"]:
    """Radians about X, Y and Z, applied in `order`, with no jump from frame to frame."""
    rotations = Rotation.from_quat(turns.reshape(-1, 4)[:, [1, 2, 3, 0]])
    # At gimbal lock the angles are not unique, but they are right.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        angles = rotations.as_euler(order.lower()).reshape(*turns.shape[:-1], 3)
    other = angles * (1, -1, 1) + np.pi
    stay, swap = (np.cos(following[1:] - angles[:-1]).sum(-1, keepdims=True) for following in (angles, other))
    swapped = np.insert(swap > stay, 0, False, 0).cumsum(0) % 2 == 1
    return np.unwrap(np.where(swapped, other, angles), axis=0)[..., [order.index(axis) for axis in "XYZ"]]


def from_euler(angles: Float[np.ndarray, "*b 3"], order: str) -> Float[np.ndarray, "*b 4"]:
    axes = ["XYZ".index(axis) for axis in order]
    (c1, c2, c3), (s1, s2, s3) = ([wave(angles[..., axis] / 2) for axis in axes] for wave in (np.cos, np.sin))
    sign = 1 if order in "XYZXY" else -1
    parts = (
        s1 * c2 * c3 - sign * c1 * s2 * s3,
        c1 * s2 * c3 + sign * s1 * c2 * s3,
        c1 * c2 * s3 - sign * s1 * s2 * c3,
    )
    return np.stack([c1 * c2 * c3 + sign * s1 * s2 * s3, *(parts[order.index(axis)] for axis in "XYZ")], -1)


def _in_mode(turns: Float[np.ndarray, "*b 4"], mode: str) -> tuple[str, Float[np.ndarray, "*b width"]]:
    if mode == "QUATERNION":
        return "rotation_quaternion", turns
    if mode != "AXIS_ANGLE":
        return "rotation_euler", to_euler(turns, mode)
    sine = length(turns[..., 1:])
    axis = np.where(sine > 1e-7, turns[..., 1:] / sine, (0, 1, 0))
    return "rotation_axis_angle", np.concatenate([2 * np.arctan2(sine, turns[..., :1]), axis], -1)


def rotation_channels(
    bones: list[int], turns: Float[np.ndarray, "frames bones 4"], modes: list[str]
) -> list[Channel]:
    """Bones of one mode, and those among them that stand still, are converted together."""
    columns, groups = thinned(quaternions.continuous(turns), 5e-6), defaultdict(list)
    channels = dict[int, Channel]()
    for number, (column, mode) in enumerate(zip(columns, modes, strict=True)):
        groups[mode, len(column)].append(number)
    for (mode, _), numbers in groups.items():
        path, values = _in_mode(np.stack([columns[number] for number in numbers], 1), mode)
        channels |= {n: Channel(bones[n], path, values[:, place]) for place, n in enumerate(numbers)}
    return [channels[number] for number in range(len(bones))]


def turns_of(values: Float[np.ndarray, "frames width"], mode: str) -> Float[np.ndarray, "frames 4"]:
    """Undoes `rotation_channels`."""
    if mode == "QUATERNION":
        return values / length(values)
    if mode != "AXIS_ANGLE":
        return from_euler(values, mode)
    return quaternions.exp(values[:, :1] * values[:, 1:] / length(values[:, 1:]))


def thinned(
    values: Float[np.ndarray, "frames bones width"], noise: float
) -> list[Float[np.ndarray, "keys width"]]:
    """Each bone's values: one row, rid of rounding noise, if they do not really change."""
    first = values[0]
    still = np.maximum(values.max(0) - first, first - values.min(0)).max(-1) <= noise
    first = np.where(abs(first - first.round()) <= noise, first.round(), first)
    return [first[bone, None] if is_still else values[:, bone] for bone, is_still in enumerate(still)]
