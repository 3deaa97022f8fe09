"""Swinging the arms away from the sides of the body, or towards them."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from . import quaternions
from .easing import smoothstep
from .motion import Motion
from .skeleton import FORWARD

_OUTWARD_AXES = np.array([FORWARD, -FORWARD])
"""A hanging left and right arm swing outwards about these axes of the chest."""
_HANGING_DROP = 0.7
"""An upper arm that points down by this share of its length, or more, counts as hanging."""


def _upper_arms_on_chest(motion: Motion) -> Float[np.ndarray, "frames 2 3"]:
    """The direction of each upper arm in the chest's axes."""
    skeleton = motion.skeleton
    collars = motion.rotations[:, skeleton.pair("collar")]
    shoulders = motion.rotations[:, skeleton.pair("shoulder")]
    at_rest = motion.offsets[..., skeleton.elbows, :]
    upper_arms = quaternions.rotate(quaternions.multiply(collars, shoulders), at_rest)
    return upper_arms / np.linalg.norm(upper_arms, axis=-1, keepdims=True)


def arm_angles(motion: Motion) -> Float[np.ndarray, "frames 2"]:
    """How far each upper arm points out to its own side, in radians. One that hangs straight down has 0."""
    return np.arcsin((_upper_arms_on_chest(motion)[..., 0] * [1, -1]).clip(-1, 1))


def with_arm_spacing(motion: Motion, radians: Float[np.ndarray, "#frames #2"] | float) -> Motion:
    """The motion with its left and right arm swung outwards at the shoulder; inwards, by a negative angle.

    A hanging arm swings by the whole angle, and one that is level or raised stays where it is.
    """
    if not np.any(radians):
        return motion
    hanging = smoothstep(-_upper_arms_on_chest(motion)[..., 1] / _HANGING_DROP)
    swings_on_chest = (hanging * radians)[..., None] * _OUTWARD_AXES
    collars = motion.rotations[:, motion.skeleton.pair("collar")]
    swings = quaternions.rotate(quaternions.inverse(collars), swings_on_chest)
    shoulders = motion.skeleton.pair("shoulder")
    rotations = motion.rotations.copy()
    rotations[:, shoulders] = quaternions.turned(rotations[:, shoulders], swings)
    return replace(motion, rotations=rotations)
