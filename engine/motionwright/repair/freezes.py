"""Frozen joints: a tracker that loses a limb repeats its last pose, and catches up when it finds it again.

Keyed work holds still too. But it eases or at least moves on from where it stopped, and stepped blocking
does not move between its holds at all.
"""

from collections import defaultdict

import numpy as np
from jaxtyping import Bool

from ..body.easing import runs
from ..body.skeleton import ANKLES, HIPS, PELVIS, SHOULDERS, TOES
from .faults import Marks
from .steps import Steps, blur_frames, dead_still

_SHORTEST_SECONDS = 0.2
_MOVING_STEPS = 3
"""A joint must be moving for this many steps on each side of a hold, at 30 frames a second or fewer."""
_SMALLEST_LEAP = 0.012
"""Radians, over all the joints of a hold."""
_LEAP_OVER_UNREST = 2.5
"""How many times the accelerations that follow it a leap must be."""
_ABRUPT_SHARE = 0.3
"""A stop is abrupt if its last step is at least this share of the one before."""
_BRISK_SPEED = 0.06
"""Radians a second, over all the joints of a hold. A slower stop may be a file's last digit at work."""
_CAPTURED_HOLDS = 0.01
"""In a capture, the liveliest joints hold dead still for less than this share of the time."""
_LIVELIEST = HIPS + SHOULDERS + ANKLES
"""Ball joints that every tracker measures. Hinges stop at their limits, and some captures fix the rest."""
_FEWEST_OF_A_LIMB = 2
"""This many joints that stop on one frame and start on another are no accident in a capture."""


def _holds(still: Bool[np.ndarray, "steps joints+1"], fps: float) -> dict[tuple[int, int], list[int]]:
    """The joints that are dead still from each step up to another."""
    holds = defaultdict(list)
    for joint in np.flatnonzero(still.any(0) & ~still.all(0)).tolist():
        for run in runs(still[:, joint]):
            if run.stop - run.start >= _SHORTEST_SECONDS * fps:
                holds[run.start, run.stop].append(joint)
    return holds


def _is_leap(following: Steps, blur: int) -> bool:
    """Whether the first of these steps is a leap, out of line with the motion that carries on from it."""
    if len(following) < _MOVING_STEPS * blur:
        return False
    leap, carrying_on, later = (following[start : start + blur].sum(0) for start in (0, blur, 2 * blur))
    out_of_line = np.linalg.norm(leap - carrying_on)
    unrest = np.linalg.norm(later - carrying_on)
    is_larger = np.linalg.norm(leap) > np.linalg.norm(carrying_on)
    return bool(is_larger and out_of_line > _SMALLEST_LEAP + _LEAP_OVER_UNREST * unrest)


def _abrupt_stop(leading: Steps, blur: int) -> float:
    """The size of the last of these steps, or zero if they ease to a stop."""
    if len(leading) < _MOVING_STEPS * blur:
        return 0.0
    last = float(np.linalg.norm(leading[-blur:].sum(0)))
    earlier = np.linalg.norm(leading[-2 * blur : -blur].sum(0))
    return last if last > _ABRUPT_SHARE * earlier else 0.0


def find_freezes(steps: Steps, fps: float) -> tuple[Marks, Marks]:
    """The frozen joints, and the limbs that stop dead and never catch up, which may be meant.

    Toes often hold flat on the floor, so they are marked with a frozen leg and are no evidence themselves.
    """
    still = dead_still(steps, fps)
    blur = blur_frames(fps)
    margin = _MOVING_STEPS * blur
    holds = _holds(still, fps)
    held = np.zeros_like(still)
    for (start, stop), joints in holds.items():
        held[start:stop, joints] = True
    held = held[:, _LIVELIEST]
    held_steps = held.sum()

    frozen = np.zeros((len(steps) + 1, still.shape[1]), bool)
    doubtful = np.zeros_like(frozen)
    for (start, stop), joints in holds.items():
        telling = [joint for joint in joints if joint not in TOES]
        before = slice(max(start - margin, 0), start)
        after = slice(stop, stop + margin)
        if not telling or any(still[side, telling].all(1).sum() > margin // 2 for side in (before, after)):
            continue
        catches_up = _is_leap(steps[after, telling], blur)
        stopping_speed = _abrupt_stop(steps[before, telling], blur) * fps / blur

        is_one_limb = len(telling) >= _FEWEST_OF_A_LIMB and not still[start:stop, PELVIS].any()
        is_captured = held_steps - held[start:stop].sum() < _CAPTURED_HOLDS * held.size
        if catches_up and (stopping_speed > 0 or (is_one_limb and is_captured)):
            # Some trackers fall back on a rest pose. Then the frame that is repeated is wrong itself.
            leaps_into_it = _is_leap(steps[before, telling][::-1], blur)
            first = start + 1 - blur if leaps_into_it else start + 1
            frozen[first : stop + 1, joints] = True
        elif is_one_limb and is_captured and stopping_speed > _BRISK_SPEED:
            is_whole_limb = len(telling) > _FEWEST_OF_A_LIMB and stop < len(steps)
            (frozen if is_whole_limb else doubtful)[start + 1 : stop + 1, joints] = True
    return frozen, doubtful
