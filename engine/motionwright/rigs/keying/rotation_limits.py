"""A rig's Limit Rotation constraints, applied to the body's joints so that the solve can work around them."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.motion import Motion
from ...body.skeleton import JOINT_COUNT, PARENTS, PELVIS
from ..channels import euler_solutions, from_euler
from ..constraints import Limit
from ..matrices import rotation_of
from .controls import Controls

Quaternions = Float[np.ndarray, "*b 4"]

_LEAST_EXCESS_RADIANS = 1e-3
"""A limit that is passed by less moves no hand or foot by a millimetre."""


def _wrapped(radians: np.ndarray) -> np.ndarray:
    return (radians + np.pi) % (2 * np.pi) - np.pi


def limited(turns: Quaternions, limit: Limit) -> tuple[Quaternions, Float[np.ndarray, "*b"]]:
    """The turns as Blender limits them, and by how many radians each passed the limit.

    Of the two sets of Euler angles it takes the smaller, and moves each angle to the nearer end of its range.
    """
    angles, flipped = map(_wrapped, euler_solutions(turns, limit.order))
    angles = np.where(
        abs(flipped).sum(-1, keepdims=True) < abs(angles).sum(-1, keepdims=True), flipped, angles
    )
    low = np.where(np.isfinite(limit.low), limit.low, -np.pi)
    high = np.where(np.isfinite(limit.high), limit.high, np.pi)
    middle = (low + high) / 2
    angles = middle + _wrapped(angles - middle)
    within = angles.clip(low, high)
    return from_euler(within, limit.order), abs(angles - within).max(-1)


def _limited_joints(controls: Controls) -> list[tuple[int, int, Limit]]:
    """Each limit on a joint's own rotation, parents first: the joint, the one its bone hangs from, and the limit."""
    found = []
    for limit in controls.armature.limits:
        bone = limit.bone
        if limit.kind != "LIMIT_ROTATION" or limit.space != "LOCAL" or controls.is_moved_by_ik(bone):
            continue
        if bone in controls.bindings and controls.is_control(bone):
            joint = controls.bindings[bone].part
            above = controls.part_of(controls.armature.parents[bone])
            if PELVIS <= above < joint < JOINT_COUNT:
                found.append((joint, above, limit))
    return sorted(found, key=lambda entry: entry[0])


def within_limits(controls: Controls, motion: Motion) -> Motion:
    """The motion as the rig's limits let it play. It is the same object if they change nothing."""
    calibration = controls.calibration
    for joint, above, limit in _limited_joints(controls):
        R_tpose_bone = calibration.t_pose.R_tpose_neutral[[above, joint]] @ rotation_of(
            calibration.neutral[limit.bone]
        )
        unturned_axes, own_axes = quaternions.from_matrix(R_tpose_bone)
        world = motion.world_rotations
        unturned = quaternions.multiply(world[:, above], unturned_axes)
        basis = quaternions.multiply(
            quaternions.inverse(unturned), quaternions.multiply(world[:, joint], own_axes)
        )
        allowed, excess = limited(basis, limit)
        passes = excess > _LEAST_EXCESS_RADIANS
        if not passes.any():
            continue

        in_world = quaternions.multiply(
            quaternions.multiply(unturned, allowed), quaternions.inverse(own_axes)
        )
        local = quaternions.multiply(quaternions.inverse(world[:, PARENTS[joint]]), in_world)
        rotations = motion.rotations.copy()
        rotations[passes, joint] = local[passes]
        motion = replace(motion, rotations=quaternions.continuous(rotations))
    return motion
