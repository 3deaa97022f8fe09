"""A character's goals as the network reads them: on the model's own body, with a value for every joint and frame."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.kinematics import joint_positions
from ..body.motion import Motion
from ..body.proportions import Offsets, with_proportions
from ..body.skeleton import JOINT_COUNT, OFFSETS, PELVIS, UP, XZ
from ..pins.goals import Goals

_T_POSE = Motion(OFFSETS[[PELVIS]], np.tile(quaternions.IDENTITY, (1, JOINT_COUNT, 1)))


class DenseTargets(NamedTuple):
    """One clip of `spaces.targets.Targets`, field for field."""

    position: Float[np.ndarray, "frames joints 3"]
    rotation: Float[np.ndarray, "frames joints 4"]
    heading: Float[np.ndarray, " frames"]
    floor_mask: Bool[np.ndarray, "frames joints"]
    height_mask: Bool[np.ndarray, "frames joints"]
    rotation_mask: Bool[np.ndarray, "frames joints"]
    heading_mask: Bool[np.ndarray, " frames"]


def on_model_body(goals: Goals, body: Offsets, estimate: Motion | None) -> Goals:
    """Goals for the model's joints that put a character of these proportions on its own, in about this pose.

    With no estimate of the pose, only the difference in height is known.
    """
    if not goals.offset.any() and np.array_equal(body, OFFSETS):
        return goals
    pose = estimate or _T_POSE
    on_pose = goals if estimate else replace(goals, frame=np.zeros_like(goals.frame))
    no_offset = np.zeros_like(goals.offset)
    gap = replace(on_pose, offset=no_offset).points(pose) - on_pose.points(with_proportions(pose, body))
    return replace(goals, position=goals.position + (gap if estimate else gap * UP), offset=no_offset)


def _fill_whole_poses(targets: DenseTargets) -> None:
    """Give every joint of a whole pose its position, as the network had them in training."""
    is_whole = targets.rotation_mask.all(1)
    if not is_whole.any():
        return
    joints = joint_positions(targets.position[is_whole, PELVIS], targets.rotation[is_whole])
    for mask, axes in ((targets.floor_mask, XZ), (targets.height_mask, 1)):
        frames = is_whole & mask[:, PELVIS]
        targets.position[frames, :, axes] = joints[frames[is_whole]][..., axes]
        mask[frames] = True


def dense_targets(goals: Goals, frames: int, estimate: Motion | None = None) -> DenseTargets:
    """The goals of one clip. A pin on x or z alone takes the other from the estimate."""
    targets = DenseTargets(
        position=np.zeros((frames, JOINT_COUNT, 3)),
        rotation=np.tile(quaternions.IDENTITY, (frames, JOINT_COUNT, 1)),
        heading=np.zeros(frames),
        floor_mask=np.zeros((frames, JOINT_COUNT), bool),
        height_mask=np.zeros((frames, JOINT_COUNT), bool),
        rotation_mask=np.zeros((frames, JOINT_COUNT), bool),
        heading_mask=np.zeros(frames, bool),
    )
    is_placed = goals.fixes_xz
    places = goals.position
    if estimate and (goals.fixes_x_or_z & ~goals.fixes_xz).any():
        is_placed = goals.fixes_x_or_z
        places = goals.points(estimate) + goals.shifts(estimate)
    for rows, mask, axes in (
        (is_placed, targets.floor_mask, XZ),
        (goals.fixes_height, targets.height_mask, 1),
    ):
        mask[goals.frame[rows], goals.joint[rows]] = True
        targets.position[goals.frame[rows], goals.joint[rows], axes] = places[rows, axes]

    turns = goals[goals.fixes_rotation]
    targets.rotation_mask[turns.frame, turns.joint] = True
    targets.rotation[turns.frame, turns.joint] = turns.rotation

    headings = goals[goals.fixes_heading & ~goals.fixes_rotation]
    targets.heading_mask[headings.frame] = True
    targets.heading[headings.frame] = quaternions.heading(headings.rotation)

    _fill_whole_poses(targets)
    return targets
