"""Transforms as Blender's animation channels, in whichever rotation mode each bone has."""

import warnings
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from ..body import quaternions
from ..body.arrays import dot, length

LOCATION = "location"
SCALE = "scale"
OBJECT = -1
"""Stands in for a bone where a channel is the armature object's."""

_ROTATION_NOISE = 5e-6
"""What single precision leaves in a quaternion that does not really change."""
_LEAST_SINE = 1e-7
"""A turn with a smaller sine has no axis to speak of."""
_XYZW = [1, 2, 3, 0]


@dataclass(frozen=True, eq=False)
class Channel:
    bone: int
    path: str
    values: Float[np.ndarray, "keys width"]
    """A key on every frame, unless there are `times`. A channel that never changes has one."""
    times: Float[np.ndarray, " keys"] | None = None
    slopes: Float[np.ndarray, "keys 2 width"] | None = None
    """Into each key, and out of it."""


def euler_solutions(
    turns: Float[np.ndarray, "*b 4"], order: str
) -> tuple[Float[np.ndarray, "*b 3"], Float[np.ndarray, "*b 3"]]:
    """The two sets of radians about X, Y and Z that make each turn, when applied in `order`."""
    rotations = Rotation.from_quat(turns.reshape(-1, 4)[:, _XYZW])
    # At gimbal lock the angles are not unique, but they are right.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        angles = rotations.as_euler(order.lower()).reshape(*turns.shape[:-1], 3)
    flipped = angles * (1, -1, 1) + np.pi
    as_xyz = [order.index(axis) for axis in "XYZ"]
    return angles[..., as_xyz], flipped[..., as_xyz]


def to_euler(turns: Float[np.ndarray, "frames *b 4"], order: str) -> Float[np.ndarray, "frames *b 3"]:
    """Radians about X, Y and Z, applied in `order`, with no jump from frame to frame."""
    angles, flipped = euler_solutions(turns, order)
    likeness_kept = np.cos(angles[1:] - angles[:-1]).sum(-1, keepdims=True)
    likeness_flipped = np.cos(flipped[1:] - angles[:-1]).sum(-1, keepdims=True)
    flips = np.insert(likeness_flipped > likeness_kept, 0, False, axis=0)
    is_flipped = flips.cumsum(0) % 2 == 1
    return np.unwrap(np.where(is_flipped, flipped, angles), axis=0)


def from_euler(angles: Float[np.ndarray, "*b 3"], order: str) -> Float[np.ndarray, "*b 4"]:
    """The quaternions of radians about X, Y and Z, applied in `order`."""
    halves = [angles[..., "XYZ".index(axis)] / 2 for axis in order]
    c1, c2, c3 = map(np.cos, halves)
    s1, s2, s3 = map(np.sin, halves)
    parity = 1 if order in ("XYZ", "YZX", "ZXY") else -1
    w = c1 * c2 * c3 + parity * s1 * s2 * s3
    in_order = (
        s1 * c2 * c3 - parity * c1 * s2 * s3,
        c1 * s2 * c3 + parity * s1 * c2 * s3,
        c1 * c2 * s3 - parity * s1 * s2 * c3,
    )
    return np.stack([w, *(in_order[order.index(axis)] for axis in "XYZ")], -1)


def _to_axis_angle(turns: Float[np.ndarray, "frames *b 4"]) -> Float[np.ndarray, "frames *b 4"]:
    """Radians and an axis, with no jump from frame to frame: the angle goes past a whole turn, or below zero."""
    sine = length(turns[..., 1:])
    axis = np.where(sine > _LEAST_SINE, turns[..., 1:] / sine, (0, 1, 0))
    reverses = np.insert(dot(axis[1:], axis[:-1]) < 0, 0, False, axis=0)
    sign = np.where(reverses.cumsum(0) % 2 == 1, -1, 1)
    angle = 2 * np.unwrap(np.arctan2(sign * sine, turns[..., :1]), axis=0)
    return np.concatenate([angle, sign * axis], -1)


def _in_mode(
    turns: Float[np.ndarray, "frames *b 4"], mode: str
) -> tuple[str, Float[np.ndarray, "frames *b width"]]:
    """The property that holds rotations in this mode, and its values."""
    if mode == "QUATERNION":
        return "rotation_quaternion", turns
    if mode != "AXIS_ANGLE":
        return "rotation_euler", to_euler(turns, mode)
    return "rotation_axis_angle", _to_axis_angle(turns)


def rotation_channels(
    bones: list[int], turns: Float[np.ndarray, "frames bones 4"], modes: list[str]
) -> list[Channel]:
    """One channel for each bone. For speed, those alike in mode and in number of keys are converted together."""
    keys = without_constant_keys(quaternions.continuous(turns), _ROTATION_NOISE)
    groups = defaultdict(list)
    for column, mode in enumerate(modes):
        groups[mode, len(keys[column])].append(column)

    channels = {}
    for (mode, _), columns in groups.items():
        path, values = _in_mode(np.stack([keys[column] for column in columns], 1), mode)
        for place, column in enumerate(columns):
            channels[column] = Channel(bones[column], path, values[:, place])
    return [channels[column] for column in range(len(bones))]


def turns_of(values: Float[np.ndarray, "frames width"], mode: str) -> Float[np.ndarray, "frames 4"]:
    """The quaternions that a rotation channel's values stand for."""
    if mode == "QUATERNION":
        return values / length(values)
    if mode != "AXIS_ANGLE":
        return from_euler(values, mode)
    angle, axis = values[:, :1], values[:, 1:]
    return quaternions.exp(angle * axis / length(axis))


def without_constant_keys(
    values: Float[np.ndarray, "frames bones width"], noise: float
) -> list[Float[np.ndarray, "keys width"]]:
    """Each bone's values: one row, rid of rounding noise, if they do not really change."""
    first = values[0]
    change = np.maximum(values.max(0) - first, first - values.min(0)).max(-1)
    tidy = np.where(abs(first - first.round()) <= noise, first.round(), first)
    return [tidy[bone, None] if change[bone] <= noise else values[:, bone] for bone in range(len(first))]
