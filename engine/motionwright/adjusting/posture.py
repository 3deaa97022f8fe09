"""How the body carries itself: its lean, its crouch and the height of its head."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import FORWARD, LEFT, UP

Column = Float[np.ndarray, "frames 1"]

_LEAN_SHARES = {
    "pelvis": 0.45,
    "spine1": 0.8,
    "spine2": 1.05,
    "spine3": 1.2,
    "neck": 0.9,
    "head": 0.3,
    "left_shoulder": 0.2,
    "right_shoulder": 0.2,
}
"""How far each joint, with all below it, tips in the world. The eyes stay up and the arms keep hanging."""
_HEAD_SHARES = {
    "spine2": 0.1,
    "spine3": 0.3,
    "neck": 0.8,
    "head": 1.0,
    "left_shoulder": 0.0,
    "right_shoulder": 0.0,
}
"""The same for a head that hangs, which rounds the upper back."""
_BALANCE_METRES = 0.18
"""How far the hips go back for each radian of lean, to keep the weight over the feet."""
_LEAN_BY_CROUCH = 1.3
"""Radians for each metre. Nobody crouches with an upright back."""


def _tipped(motion: Motion, about: str, radians: Column, shares: Mapping[str, float]) -> Motion:
    """The motion with each joint tipped forward by its share, about the left axis of the joint `about`."""
    if not radians.any():
        return motion
    skeleton = motion.skeleton
    joint_shares = np.zeros((len(skeleton), 1))
    for name, share in shares.items():
        joint_shares[list(skeleton.below(skeleton.index(name)))] = share
    axis = quaternions.rotate(motion.world_rotations[:, skeleton.index(about)], LEFT)
    world = quaternions.turned(motion.world_rotations, (axis * radians)[:, None] * joint_shares)
    return replace(motion, rotations=local_rotations(world, skeleton))


def with_stance(motion: Motion, lean: Column, crouch: Column) -> Motion:
    """The motion leaning forward by these radians, with its hips lower by these metres. The feet go along."""
    whole_lean = lean + _LEAN_BY_CROUCH * crouch
    ahead = quaternions.rotate(quaternions.yaw(motion.headings), FORWARD)
    shift = -_BALANCE_METRES * whole_lean * ahead - crouch * UP
    return _tipped(motion, "pelvis", whole_lean, _LEAN_SHARES).moved(shift=shift)


def with_head_lifted(motion: Motion, radians: Column) -> Motion:
    return _tipped(motion, "spine3", -radians, _HEAD_SHARES)
