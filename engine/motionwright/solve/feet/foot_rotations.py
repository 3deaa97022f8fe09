"""A foot's rotation: still and level while heel and toe are down, and pitched about whichever is down alone."""

import numpy as np
from jaxtyping import Bool, Float

from ...body import quaternions
from ...body.arrays import unit
from ...body.easing import eased_onto, runs, smoothstep
from ...body.skeleton import UP
from .foot import Foot
from .roll import pitch, pitched

Rotations = Float[np.ndarray, "frames 4"]

_EASE_SECONDS = 0.07
"""Short, because a foot turns quickly as it lands and leaves."""
_LEVEL_WITHIN = np.radians(25)
"""A stance that is tilted further is meant to be, as on tiptoe or on the foot's edge."""
_LYING_TILT = np.radians(50)
"""A foot that rests on its heel or its side at this tilt bears no weight."""
_LEVELLING_SPEED = np.radians(60)
"""A second. A stance too short to be levelled at this speed is left tilted."""
_HEEL_STRIKE_SECONDS = 0.3
"""A heel that is down alone for less time is landing, not standing."""
_HEEL_STRIKE_PITCH = np.radians(9.5)
"""The steepest landing at which the back of the shoe stays out of the floor."""


def _continuous(rotations: Rotations) -> Rotations:
    return quaternions.continuous(rotations[:, None])[:, 0]


def _eased_onto(
    rotations: Rotations, wanted: Rotations, known: Bool[np.ndarray, " frames"], fps: float
) -> Rotations:
    return eased_onto(rotations[:, None], wanted[:, None], known[:, None], _EASE_SECONDS * fps)[:, 0]


def _interpolated(rotations: Rotations, known: Bool[np.ndarray, " frames"]) -> Rotations:
    """The known rotations, with straight lines between them."""
    frames = np.arange(len(known))
    components = _continuous(rotations[known]).T
    return unit(np.column_stack([np.interp(frames, frames[known], values) for values in components]))


def _levelled_means(rotations: Rotations, stances: list[slice], fps: float) -> Float[np.ndarray, "stances 4"]:
    """The mean rotation of each stance, levelled unless that is too large a turn for so short a time."""
    running_sums = np.r_[np.zeros((1, 4)), _continuous(rotations).cumsum(0)]
    starts = np.array([stance.start for stance in stances], int)
    stops = np.array([stance.stop for stance in stances], int)
    means = unit(running_sums[stops] - running_sums[starts])
    tops = quaternions.rotate(means, UP)
    levelled = quaternions.multiply(quaternions.between(tops, np.broadcast_to(UP, tops.shape)), means)
    allowed_tilt = np.minimum(_LEVEL_WITHIN, _LEVELLING_SPEED * (stops - starts + 1) / fps)
    return np.where((tops[:, 1] > np.cos(allowed_tilt))[:, None], levelled, means)


def _still_while_flat(foot: Foot) -> tuple[Rotations, Bool[np.ndarray, " frames"]]:
    """The rotations with flat stances and pins set, and the frames on which they are."""
    source = foot.motion.world_rotations[:, foot.ankle_joint]
    wanted = source.copy()
    is_pinned = np.zeros(len(source), bool)
    goals = foot.goals[(foot.goals.joint == foot.ankle_joint) & foot.goals.rotation_axes.any(1)]
    wanted[goals.frame] = goals.nearest_rotations(foot.motion)
    is_pinned[goals.frame] = True

    is_flat = foot.heel_down & foot.toe_down
    stances = runs(is_flat)
    slopes = foot.slope[[(stance.start + stance.stop) // 2 for stance in stances]]
    on_the_ground = pitched(_levelled_means(source, stances, foot.motion.fps), slopes)
    for stance, still in zip(stances, on_the_ground, strict=True):
        wanted[stance] = (
            _interpolated(wanted[stance], is_pinned[stance]) if is_pinned[stance].any() else still
        )
    is_set = is_flat | is_pinned
    return _eased_onto(source, wanted, is_set, foot.motion.fps), is_set


def _standing_share(rotations: Rotations) -> Float[np.ndarray, " frames"]:
    """From 1 for a foot that is stood on to 0 for one that only lies on the floor, at whatever angle it likes."""
    tilt = np.arccos(quaternions.rotate(rotations, UP)[:, 1].clip(-1, 1))
    return smoothstep((_LYING_TILT - tilt) / (_LYING_TILT - _LEVEL_WITHIN))


def plan_rotations(foot: Foot) -> Rotations:
    """The foot's world rotation at each frame."""
    fps = foot.motion.fps
    rotations, is_set = _still_while_flat(foot)

    # On its toe a foot may not point up, and on its heel it may not point down.
    tilt = pitch(rotations) - foot.slope
    wanted_tilt = np.where(foot.toe_down, np.minimum(tilt, 0), np.maximum(tilt, 0))
    for on_heel in runs(foot.heel_down & ~foot.toe_down):
        if on_heel.stop - on_heel.start < _HEEL_STRIKE_SECONDS * fps:
            wanted_tilt[on_heel] = np.minimum(wanted_tilt[on_heel], _HEEL_STRIKE_PITCH)
    wanted = pitched(rotations, np.where(is_set, 0, wanted_tilt - tilt) * _standing_share(rotations))
    return _eased_onto(rotations, wanted, foot.is_down | is_set, fps)
