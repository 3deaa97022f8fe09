"""Transforms as Blender's animation channels, in whichever rotation mode each bone has."""

import warnings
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


def to_euler(turns: Float[np.ndarray, "frames 4"], order: str) -> Float[np.ndarray, "frames 3"]:
    """Radians about X, Y and Z, applied in `order`, with no jump from frame to frame."""
    with warnings.catch_warnings():
        warnings.simplefilter(
            "ignore", UserWarning
        )  # at gimbal lock the angles are not unique, but they are right
        angles = Rotation.from_quat(turns[:, [1, 2, 3, 0]]).as_euler(order.lower())
    other = angles * (1, -1, 1) + np.pi
    stay, swap = ((1 - np.cos(following[1:] - angles[:-1])).sum(1) for following in (angles, other))
    swapped = np.r_[False, swap < stay].cumsum() % 2 == 1
    return np.unwrap(np.where(swapped[:, None], other, angles), axis=0)[
        :, [order.index(axis) for axis in "XYZ"]
    ]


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


def rotation_channel(bone: int, turns: Float[np.ndarray, "frames 4"], mode: str) -> Channel:
    """`turns` must be continuous."""
    turns = steadied(turns, 5e-6)
    if mode == "QUATERNION":
        return Channel(bone, "rotation_quaternion", turns)
    if mode != "AXIS_ANGLE":
        return Channel(bone, "rotation_euler", to_euler(turns, mode))
    sine = length(turns[:, 1:])
    axis = np.where(sine > 1e-7, turns[:, 1:] / sine, (0, 1, 0))
    return Channel(bone, "rotation_axis_angle", np.hstack([2 * np.arctan2(sine, turns[:, :1]), axis]))


def turns_of(values: Float[np.ndarray, "frames width"], mode: str) -> Float[np.ndarray, "frames 4"]:
    """Undoes `rotation_channel`."""
    if mode == "QUATERNION":
        return values / length(values)
    if mode != "AXIS_ANGLE":
        return from_euler(values, mode)
    return quaternions.exp(values[:, :1] * values[:, 1:] / length(values[:, 1:]))


def steadied(values: Float[np.ndarray, "frames width"], noise: float) -> Float[np.ndarray, "keys width"]:
    """One row, rid of rounding noise, if the values do not really change."""
    if abs(values - values[0]).max() > noise:
        return values
    return np.where(abs(values[:1] - values[:1].round()) <= noise, values[:1].round(), values[:1])
