"""Cuts: where a take jumps to another place or pose, as when several moves or a T-pose share one file."""

from itertools import pairwise

import numpy as np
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


def _largest_possible_move(motion: Motion) -> float:
    """An upper bound on the joints' mean move in one frame. It spares most takes their forward kinematics."""
    lineage = motion.skeleton.lineage
    bone_lengths = np.linalg.norm(motion.offsets, axis=-1).reshape(-1, len(lineage)).max(0)
    from_pelvis = lineage[:, 1:] @ bone_lengths[1:]
    mean_reach = (lineage * (from_pelvis[:, None] - from_pelvis)).mean(0)
    agreement = np.einsum("fjq,fjq->fj", motion.rotations[1:], motion.rotations[:-1])
    turns = 2 * np.arccos(abs(agreement).clip(max=1))
    return float((np.linalg.norm(np.diff(motion.root, axis=0), axis=-1) + turns @ mean_reach).max())


def between_cuts(motion: Motion) -> list[slice]:
    """The stretches of unbroken motion, in order. Most takes are one."""
    if len(motion) == 1 or _largest_possible_move(motion) < _SHORTEST_JUMP_METRES:
        return [slice(0, len(motion))]
    moves = np.linalg.norm(np.diff(motion.positions, axis=0), axis=-1)
    mean_moves = moves.mean(1)
    usual_moves = ndimage.median_filter(mean_moves, _NEARBY_FRAMES, mode="mirror")
    jumps = mean_moves > np.maximum(_SHORTEST_JUMP_METRES, _TIMES_USUAL * usual_moves)
    feet_leave = moves[:, motion.skeleton.contact_joints].min(1) > _STAYING_METRES
    starts = np.flatnonzero(jumps & feet_leave) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *starts.tolist(), len(motion)])]
