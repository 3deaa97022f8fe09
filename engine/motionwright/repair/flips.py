"""Flips: a joint jumps to another orientation, carries on from there, and later jumps back."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.skeleton import JOINT_COUNT
from .breaks import LEEWAY, Breaks
from .faults import Marks
from .steps import blur_frames, dead_still, sizes

_ROOT = JOINT_COUNT
"""The column of the root's position."""
_MOST_JUMPS_BETWEEN = 6
"""A way back is not looked for beyond this many other jumps."""
_LARGE_JUMP = 1.4
"""Radians. Eighty degrees in one frame is odd even with no way back."""
_SMALLEST_FLIP = 0.4
"""Radians, beyond what the unrest explains."""
_OWN_UNREST = 1.5
"""The weight of the joint's accelerations nearby, against the size of its jump."""
_BODY_UNREST = 1.0
"""The weight of the body's."""
_LEFT_UNDONE = 0.45
"""The share of a jump that its way back may leave undone."""
_LONGEST_SECONDS = 20.0
"""Two large jumps further apart than this undo each other by chance."""
_LONGEST_SMALL_SECONDS = 2.0
"""The same for smaller jumps."""
_EDGE_SECONDS = 0.5
"""A large jump this near an end of the clip has had no time to come back."""
_ALONE_OVER_UNREST = 12.0
"""How many times the accelerations nearby a jump with no way back must be. Keyed snaps are less."""
_DOUBT_SECONDS = 0.15
"""Marked on each side of a jump that stays, so that repairing it spreads the jump out."""


class _Jump(NamedTuple):
    before: int
    """The last frame before it."""
    after: int
    """The first frame after it."""
    turn: Float[np.ndarray, " 3"]
    size: float
    unrest: float


def _jumps_by_joint(breaks: Breaks) -> dict[int, list[_Jump]]:
    """Each joint's jumps in order of time. One that takes a frame more than resampling explains must be large."""
    blur = blur_frames(breaks.motion.fps)
    candidates = []
    for count in range(1, blur + 2):
        first, breaking = breaks.bounded(count)
        turns = breaks.left_over(first, count)
        own_unrest, body_unrest = breaks.unrest(first, count)
        excuses = _OWN_UNREST * own_unrest + _BODY_UNREST * body_unrest
        # A step beside a jump is far from the mean of its neighbours too, but is small itself.
        jump_sizes = np.minimum(sizes(turns), sizes(breaks.moves(first, count)))
        unexplained = (jump_sizes - excuses) / LEEWAY
        smallest = _SMALLEST_FLIP if count <= blur else _LARGE_JUMP
        for row, joint in np.argwhere(breaking & (unexplained > smallest)).tolist():
            size = float(jump_sizes[row, joint] / LEEWAY[joint])
            jump = _Jump(first[row], first[row] + count, turns[row, joint], size, own_unrest[row, joint])
            candidates.append((unexplained[row, joint] - _SMALLEST_FLIP * count / blur, joint, jump))

    taken = np.zeros_like(breaks.away)
    jumps = defaultdict(list)
    for _merit, joint, jump in sorted(candidates, key=lambda candidate: -candidate[0]):
        if not taken[jump.before : jump.after, joint].any():
            taken[jump.before : jump.after, joint] = True
            jumps[joint].append(jump)
    return {joint: sorted(own, key=lambda jump: jump.before) for joint, own in jumps.items()}


def _undoes(breaks: Breaks, joint: int, away: _Jump, back: _Jump) -> bool:
    """Whether `back` is the way back from `away`, in the parent's axes or in the joint's own."""
    if joint == _ROOT:
        return bool(sizes(away.turn + back.turn) < _LEFT_UNDONE * sizes(away.turn))
    turns = np.stack([-away.turn, back.turn])
    sound_rotations = breaks.motion.rotations[[away.before, back.after], joint]
    own_turns = quaternions.rotate(quaternions.inverse(sound_rotations), turns)
    left = min(sizes(quaternions.difference(*quaternions.exp(pair))) for pair in (turns, own_turns))
    return bool(left < _LEFT_UNDONE * sizes(away.turn))


def _is_keyed_hold(breaks: Breaks, joint: int, away: _Jump, back: _Jump) -> bool:
    """Whether a joint that was moving snaps a little way, holds dead still, and snaps back."""
    still = dead_still(breaks.steps[max(away.before - 1, 0) : back.before, joint], breaks.motion.fps)
    held = still[len(still) - (back.before - away.after) :]
    return away.size < _LARGE_JUMP and not still[0] and len(held) > 0 and held.mean() > 0.5


def _way_back(breaks: Breaks, joint: int, jumps: list[_Jump], index: int) -> int | None:
    """The index of the first later jump that undoes this one."""
    away = jumps[index]
    seconds = _LONGEST_SECONDS if away.size > _LARGE_JUMP else _LONGEST_SMALL_SECONDS
    for later in range(index + 1, min(index + _MOST_JUMPS_BETWEEN + 2, len(jumps))):
        back = jumps[later]
        if back.before - away.after > seconds * breaks.motion.fps:
            break
        if _undoes(breaks, joint, away, back):
            return None if _is_keyed_hold(breaks, joint, away, back) else later
    return None


def find_flips(breaks: Breaks) -> tuple[Marks, Marks]:
    """The frames between each jump and its way back, and those around each large jump that stays."""
    frames = len(breaks.motion)
    fps = breaks.motion.fps
    flipped = np.zeros((frames, len(LEEWAY)), bool)
    staying = np.zeros_like(flipped)
    edge = min(_EDGE_SECONDS * fps, frames / 2)
    around = max(1, round(_DOUBT_SECONDS * fps))
    for joint, jumps in _jumps_by_joint(breaks).items():
        index = 0
        while index < len(jumps):
            jump = jumps[index]
            is_sudden = jump.after - jump.before <= blur_frames(fps)
            back = _way_back(breaks, joint, jumps, index)
            if back is not None:
                flipped[jump.before + 1 : jumps[back].after, joint] = True
                index = back
            elif is_sudden and jump.size > max(_LARGE_JUMP, _ALONE_OVER_UNREST * jump.unrest):
                if jump.after < edge:
                    flipped[: jump.after, joint] = True
                elif frames - jump.before < edge:
                    flipped[jump.before + 1 :, joint] = True
                else:
                    staying[max(jump.after - around, 0) : jump.before + 1 + around, joint] = True
            index += 1
    return flipped, staying
