"""Judging a rest pose, and making a neutral pose from a take where the rest pose is of no use."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import unit
from ..body.skeleton import HEAD, HIPS, KNEES, MIRROR, NECK, SHOULDERS
from ..errors import InputError
from .armature import Armature
from .joints import SPINE, JointPoints
from .matrices import (
    Matrix,
    Pose,
    Poses,
    Vector,
    apply,
    compose,
    degrees_between,
    distance,
    inverted,
    origin_of,
    perpendicular,
    quaternion_of,
    rotation_of,
    transposed,
)

FEWEST_FRAMES_OF_A_TAKE = 3
"""Fewer poses show how a rig stands, but nothing of how it moves."""

_MOST_TWIST_DEGREES = 35
"""Between the line of the hips and that of the shoulders."""
_MOST_LEAN_DEGREES = 20
"""Of the trunk to one side."""
_MOST_CROOKED_SPINE = 0.2
"""How far the spine may stray from the straight line to the head, as a share of that line."""
_LEAST_HIP_ANGLE_DEGREES = 55
"""Between a thigh and the trunk."""
_MOST_ASYMMETRY = 0.35
"""Between a joint and its twin's mirror image, in lengths of the thigh."""

_STEP_WEIGHT = 2
"""How much an ankle's step from one pose to the next counts against its being flat, beside its height."""
_FLAT_ONE_FRAME_IN = 8
"""Even a run has each foot flat this often."""

_BENT_WRIST_DEGREES = 60
"""Nobody keeps a wrist bent by more through most of a take."""
_STRAIGHT_WRIST_DEGREES = 35
"""A wrist is usually within this angle of straight."""

_MOST_UNEVEN_SCALE = 1e6
"""An object that is this much flatter one way than another is taken to be scaled to nothing."""


def up_in(T_world_armature: Matrix, name: str) -> Vector:
    """The normal of the world's floor, in the armature's space."""
    if (
        not np.isfinite(T_world_armature).all()
        or np.linalg.cond(T_world_armature[:3, :3]) > _MOST_UNEVEN_SCALE
    ):
        raise InputError(f"{name} is scaled to nothing. Give it a scale other than zero.")
    height_gradient = T_world_armature[2, :3]
    return unit(height_gradient / abs(height_gradient).max())


def left_axes(points: JointPoints) -> tuple[Vector, Vector]:
    """The directions from right to left across the hips and across the shoulders."""
    return unit(np.subtract(*points[HIPS])), unit(np.subtract(*points[SHOULDERS]))


def is_a_pose(points: JointPoints) -> bool:
    """Whether the trunk is one that a person could have: square to the hips, and rising from them to the head."""
    across_hips, across_shoulders = left_axes(points)
    base = points[HIPS].mean(0)
    trunk = points[HEAD] - base
    twist = degrees_between(across_hips, across_shoulders)
    lean = abs(degrees_between(across_hips, trunk) - 90)
    off_line = np.linalg.norm(perpendicular(points[[*SPINE, NECK]] - base, unit(trunk)), axis=1)
    hip_angles = degrees_between(points[KNEES] - points[HIPS], trunk)
    return bool(
        twist < _MOST_TWIST_DEGREES
        and lean < _MOST_LEAN_DEGREES
        and off_line.max() < _MOST_CROOKED_SPINE * np.linalg.norm(trunk)
        and hip_angles.min() > _LEAST_HIP_ANGLE_DEGREES
    )


def asymmetry(points: JointPoints) -> float:
    """The furthest that a joint lies from the mirror image of its twin, in thighs."""
    left, _ = left_axes(points)
    centred = points - points[HIPS].mean(0)
    mirrored = 2 * perpendicular(centred, left) - centred
    thigh = distance(points[KNEES[0]], points[HIPS[0]])
    return float(distance(mirrored[list(MIRROR)], centred).max() / max(thigh, np.finfo(float).tiny))


def is_symmetric(points: JointPoints) -> bool:
    """Whether left mirrors right. A rest pose that does not is one frame of the take, saved without a skin."""
    return asymmetry(points) < _MOST_ASYMMETRY


def average_pose(armature: Armature, poses: Poses, hips: int) -> Pose:
    """Each bone under the hips at its mean rotation in its parent. The hips stay as they rest."""
    in_parent = quaternion_of(inverted(poses[:, armature.parents]) @ poses)
    # The mean of rotations is the principal axis of their quaternions.
    _, axes = np.linalg.eigh(np.einsum("fbi,fbj->bij", in_parent, in_parent))
    T_parent_bone = compose(quaternions.to_matrix(axes[..., -1]), origin_of(armature.rest_in_parent))
    pose = armature.rest.copy()
    for bone in armature.below(hips):
        pose[bone] = pose[armature.parents[bone]] @ T_parent_bone[bone]
    return pose


def sole_normals(poses: Poses, neutral: Pose, feet: list[int], up: Vector) -> Float[np.ndarray, "2 3"]:
    """Each foot's own up in the `neutral` pose. A foot is taken to be flat while it is lowest and stillest."""
    ankles = origin_of(poses[:, feet])
    following = np.concatenate([ankles[1:], ankles[-2:][:1]])
    unrest = ankles @ up + _STEP_WEIGHT * distance(following, ankles)
    flattest = np.argsort(unrest, axis=0)[: 1 + len(poses) // _FLAT_ONE_FRAME_IN]
    up_in_foot = apply(transposed(rotation_of(poses[flattest, feet])), up)
    return apply(rotation_of(neutral[feet]), unit(np.median(up_in_foot, 0)))


def hand_rests_along_tail(armature: Armature, poses: Poses, forearm: int, hand: int) -> bool:
    """Whether a hand rests bent, the way that its tail points, and not in line with the forearm.

    Importers make tails up, so one is believed only where the take keeps it in line with the forearm.
    """
    wrist = armature.heads[hand]
    if np.array_equal(armature.tails[hand], wrist):
        return False
    turns = rotation_of(poses[:, hand]) @ transposed(rotation_of(armature.rest[hand]))
    posed_forearm = origin_of(poses[:, hand]) - origin_of(poses[:, forearm])

    def usual_bend(resting_direction: Vector) -> float:
        return float(np.median(degrees_between(apply(turns, resting_direction), posed_forearm)))

    if usual_bend(wrist - armature.heads[forearm]) < _BENT_WRIST_DEGREES:
        return False
    return usual_bend(armature.tails[hand] - wrist) < _STRAIGHT_WRIST_DEGREES
