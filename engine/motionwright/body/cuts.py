"""Cuts: where a take jumps to another place or pose, as when several moves or a T-pose share one file."""

from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from .motion import Motion

_SHORTEST_JUMP_METRES = 0.25
"""The joints' mean move in one frame. It is more than they make in a sprint at 30 frames a second."""

_TIMES_USUAL = 4.0
"""A cut is this many times the moves around it, so that fast motion at a low rate has none."""

_NEARBY_FRAMES = 5
"""The median of so many moves is not thrown by a cut, nor by a stray frame's two jumps."""

_STAYING_METRES = 0.1
"""A foot that moves less than this across a jump stays planted, as in stepped animation. That is no cut."""

_LEAST_POSE_CHANGE = np.radians(30)
"""From a T-pose to any way of standing, the shoulders turn by more."""

_FEWEST_CHANGED_JOINTS = 2
"""Both shoulders. One joint alone is a fault, or a flick."""


def _turns(motion: Motion) -> Float[np.ndarray, "frames-1 joints"]:
    """Each joint's turn from one frame to the next, in radians."""
    agreement = np.einsum("fjq,fjq->fj", motion.rotations[1:], motion.rotations[:-1])
    return 2 * np.arccos(abs(agreement).clip(max=1))


def _largest_possible_move(motion: Motion, turns: Float[np.ndarray, "frames-1 joints"]) -> float:
    """An upper bound on the joints' mean move in one frame. It spares most takes their forward kinematics."""
    lineage = motion.skeleton.lineage
    bone_lengths = np.linalg.norm(motion.offsets, axis=-1).reshape(-1, len(lineage)).max(0)
    from_pelvis = lineage[:, 1:] @ bone_lengths[1:]
    mean_reach = (lineage * (from_pelvis[:, None] - from_pelvis)).mean(0)
    return float((np.linalg.norm(np.diff(motion.root, axis=0), axis=-1) + turns @ mean_reach).max())


def _jumps(motion: Motion) -> Bool[np.ndarray, " frames-1"]:
    """The steps from frame to frame in which the whole body goes somewhere else."""
    moves = np.linalg.norm(np.diff(motion.positions, axis=0), axis=-1)
    mean_moves = moves.mean(1)
    usual_moves = ndimage.median_filter(mean_moves, _NEARBY_FRAMES, mode="mirror")
    is_sudden = mean_moves > np.maximum(_SHORTEST_JUMP_METRES, _TIMES_USUAL * usual_moves)
    feet_leave = moves[:, motion.skeleton.contact_joints].min(1) > _STAYING_METRES
    return is_sudden & feet_leave


def _opens_on_another_pose(turns: Float[np.ndarray, "frames-1 joints"]) -> bool:
    """Whether the first frame is a reference pose, which many capture files put before the take."""
    if len(turns) < _NEARBY_FRAMES:
        return False
    least_turn = max(_LEAST_POSE_CHANGE, _TIMES_USUAL * turns[1:_NEARBY_FRAMES].max())
    return bool((turns[0] > least_turn).sum() >= _FEWEST_CHANGED_JOINTS)


def between_cuts(motion: Motion) -> list[slice]:
    """The stretches of unbroken motion, in order. Most takes are one."""
    if len(motion) == 1:
        return [slice(0, 1)]
    turns = _turns(motion)
    can_jump = _largest_possible_move(motion, turns) > _SHORTEST_JUMP_METRES
    cuts = _jumps(motion) if can_jump else np.zeros(len(turns), bool)
    cuts[0] |= _opens_on_another_pose(turns)
    starts = np.flatnonzero(cuts) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *starts.tolist(), len(motion)])]
