"""Pointing the face: how far the neck, the head and the spine each turn, within their limits.

A bearing is two angles in radians, in the chest's frame: to the left, and upward.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import unit
from ...body.layering import CHEST
from ...body.motion import Motion
from ...body.skeleton import BODY_PARTS, FORWARD, HEAD, LEFT, NECK, UP
from ...solve.limits import LOWER, UPPER

Bearings = Float[np.ndarray, "frames 2"]

SPINE = list(BODY_PARTS["spine"])

EYES = np.array([0.0, 0.07, 0.08])
"""Metres from the head's joint to the point between the eyes, in the T-pose."""
NECK_RANGE = np.radians([78, 60])
"""How far the neck and the head together turn the face from the chest, to the side and up or down."""
_NECK_SHARE = 0.4
"""Of a turn of the face. The head takes the rest."""


def eyes_of(motion: Motion) -> Float[np.ndarray, "frames 3"]:
    return motion.positions[:, HEAD] + quaternions.rotate(motion.world_rotations[:, HEAD], EYES)


def gaze_of(motion: Motion) -> Float[np.ndarray, "frames 3"]:
    """The direction in which the face points."""
    return quaternions.rotate(motion.world_rotations[:, HEAD], FORWARD)


def bearings_of(motion: Motion, directions: Float[np.ndarray, "frames 3"]) -> Bearings:
    """The bearings of these directions in the world."""
    R_chest_world = quaternions.inverse(motion.world_rotations[:, CHEST])
    x, y, z = unit(quaternions.rotate(R_chest_world, directions)).T
    return np.column_stack([np.arctan2(x, z), np.arcsin(y)])


def _facing(bearings: Bearings) -> Float[np.ndarray, "frames 4"]:
    """The rotation that points a level face along each bearing."""
    return quaternions.multiply(quaternions.yaw(bearings[:, 0]), quaternions.exp(-LEFT * bearings[:, 1:]))


def directions_along(motion: Motion, bearings: Bearings) -> Float[np.ndarray, "frames 3"]:
    """The directions in the world that have these bearings."""
    return quaternions.rotate(
        motion.world_rotations[:, CHEST], quaternions.rotate(_facing(bearings), FORWARD)
    )


def with_joints_turned(motion: Motion, joints: list[int], turns: Float[np.ndarray, "frames 3"]) -> Motion:
    """The motion with each of these joints turned in its parent's frame, but no further past a limit than it was."""
    before = quaternions.log(motion.rotations[:, joints])
    after = quaternions.log(quaternions.turned(motion.rotations[:, joints], turns[:, None]))
    limited = after.clip(np.minimum(LOWER[joints], before), np.maximum(UPPER[joints], before))
    rotations = motion.rotations.copy()
    rotations[:, joints] = quaternions.exp(limited)
    return replace(motion, rotations=rotations)


def with_spine_turned(motion: Motion, by: Bearings) -> Motion:
    """The motion with its chest turned this much further to the left and up, evenly along the spine."""
    turns = UP * by[:, :1] - LEFT * by[:, 1:]
    return with_joints_turned(motion, SPINE, turns / len(SPINE))


def with_face_turned(motion: Motion, bearings: Bearings) -> Motion:
    """The motion with its face along these bearings, as far as the neck goes. The head keeps its sideways tilt."""
    own = bearings_of(motion, gaze_of(motion))
    reach = np.maximum(NECK_RANGE, abs(own))
    turn = quaternions.multiply(_facing(bearings.clip(-reach, reach)), quaternions.inverse(_facing(own)))
    R_chest_head = quaternions.multiply(motion.rotations[:, NECK], motion.rotations[:, HEAD])
    return _with_head_from_chest(motion, quaternions.multiply(turn, R_chest_head))


def with_head_as(motion: Motion, R_world_head: Float[np.ndarray, "frames 4"]) -> Motion:
    """The motion with its head in these rotations, as far as the neck goes."""
    R_chest_world = quaternions.inverse(motion.world_rotations[:, CHEST])
    return _with_head_from_chest(motion, quaternions.multiply(R_chest_world, R_world_head))


def _with_head_from_chest(motion: Motion, R_chest_head: Float[np.ndarray, "frames 4"]) -> Motion:
    now = quaternions.multiply(motion.rotations[:, NECK], motion.rotations[:, HEAD])
    motion = with_joints_turned(motion, [NECK], _NECK_SHARE * quaternions.difference(now, R_chest_head))
    R_neck_head = quaternions.multiply(quaternions.inverse(motion.rotations[:, NECK]), R_chest_head)
    return with_joints_turned(motion, [HEAD], quaternions.difference(motion.rotations[:, HEAD], R_neck_head))
