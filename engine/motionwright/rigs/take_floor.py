"""Where the floor is under a take.

The file is believed: a rest pose that stands on zero, or a format whose floor is there. So flying stays in the
air, and a cycle in place keeps its height. Feet that bear the body's weight settle the last centimetres, follow a
floor that drifts, and are the last resort where the file has no floor, which the user is then told.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..body.floor import FLOOR_SLACK_METRES
from ..body.motion import Motion
from ..body.skeleton import UP
from ..wire.takes import Floor
from .take_drift import drifting_floor
from .take_support import Heights, Support, lowest_heights

_TRUSTED_METRES = 0.02
"""Feet this near to a stated floor leave it where it is. Planting takes up the rest."""

_TOUCHING_METRES = 0.04
"""A body that gets this near to a stated floor is on it, though its feet may never rest there."""

_CALIBRATION_METRES = 0.08
"""Captured feet stand up to this far from their floor. A stair or a hover is further."""

_AGREEING_METRES = 0.15
"""A floor this near to a stated one is no guess: performers differ from the default body by that much."""

_BURIED_METRES = 0.6
"""Legs that hang from hips on the floor reach further down than this."""

_NOTED_DRIFT_METRES = 0.1
"""More than an uneven studio floor explains."""

_FOLLOWING_SECONDS = 0.05
"""Takes the corner out of the body's path where its lowest part changes from one foot to the other."""


@dataclass(frozen=True)
class StatedFloor:
    """What a file says about its floor."""

    levels: tuple[float, ...] = ()
    """The heights at which it may be, the likeliest first."""
    certain: bool = False
    """Whether the first is sure: the rest pose stands on it, or the format puts the floor there."""


FLOOR_AT_ZERO = StatedFloor((0.0,), certain=True)
FLOOR_USUALLY_AT_ZERO = StatedFloor((0.0,))
NO_FLOOR = StatedFloor()


def _calibrated(support: Support, stated: float, certain: bool) -> float | None:
    """The level near a stated floor on which the feet rest, if they ever do."""
    near = support.resting & (abs(support.soles - stated) < _CALIBRATION_METRES)
    if not near.any():
        return None
    level = support.level_of(near)
    is_held_up = level > stated and support.lowest.min() < level - FLOOR_SLACK_METRES
    in_doubt = (certain or is_held_up) and not (support.bearing & near).any()
    if in_doubt or abs(level - stated) < _TRUSTED_METRES:
        return stated
    # A floor is no higher than the body often gets, however the feet rest at other times.
    return min(level, max(stated, support.low_level + _TRUSTED_METRES))


def _stood_on(support: Support, certain: bool) -> float | None:
    """The level on which the body stands, if it does. To overrule a certain floor, the feet must bear weight."""
    if support.bearing.any():
        return support.level_of(support.bearing)
    if certain or not support.resting.any():
        return None
    level = support.level_of(support.standing if support.standing.any() else support.resting)
    return level if level < support.low_level + _CALIBRATION_METRES else None


def _without_stance(support: Support, stated: StatedFloor) -> float:
    """The floor under a take that flies, swims, lies or runs in place."""
    low = support.low_level
    if stated.certain:
        # An upright body that treads with its hips on the floor has had their height left out.
        is_buried = support.treads and abs(support.pelvis_height - stated.levels[0]) < _AGREEING_METRES
        return low if is_buried and low < stated.levels[0] - _BURIED_METRES else stated.levels[0]
    for level in stated.levels:
        treads_on_air = support.treads and support.lowest.min() > level + _AGREEING_METRES
        if low > level - _TOUCHING_METRES and not treads_on_air:
            return level
    return low


def _level(support: Support, stated: StatedFloor) -> float:
    """One height for the whole take."""
    for stated_level in stated.levels:
        if (level := _calibrated(support, stated_level, stated.certain)) is not None:
            return level
    for stated_level in stated.levels:
        if abs(support.low_level - stated_level) < _TOUCHING_METRES:
            return stated_level
    level = _stood_on(support, stated.certain)
    return _without_stance(support, stated) if level is None else level


def _guess_note(support: Support, level: float, stated: StatedFloor) -> str:
    if not stated.levels:
        return "The file has no floor, so it was put under the feet. If that is wrong, set Floor."
    distance = level - stated.levels[0]
    found = f"{abs(distance):.2f} m {'above' if distance > 0 else 'under'} the file's floor"
    done = "lowered" if distance > 0 else "raised"
    advice = "To keep its height, set Floor to File."
    if not support.is_upright:
        advice += " If it should not lie down, set Up Axis."
    return f"The feet are {found}, so the take was {done} onto it. {advice}"


def _doubts(support: Support, floor: Heights, level: float, stated: StatedFloor) -> list[str]:
    """A note if the floor is not the file's, or if the body seems to stand above it."""
    if not any(abs(floor - stated_level).min() < _AGREEING_METRES for stated_level in stated.levels):
        return [_guess_note(support, level, stated)]
    height = support.low_level - level
    if height > _AGREEING_METRES and support.stays_on_its_feet:
        return [
            f"The feet rest {height:.2f} m above the file's floor, and were left there. "
            "To bring them down, set Floor to Feet."
        ]
    return []


def find_floor(motion: Motion, stated: StatedFloor, choice: Floor) -> tuple[Heights, tuple[str, ...]]:
    """The floor's height on each frame of a motion with no gaps, and notes on what is a guess."""
    if choice == "file":
        return np.full(len(motion), stated.levels[0] if stated.levels else 0.0), ()
    support = Support.of(motion)
    level = _level(support, NO_FLOOR if choice == "feet" else stated)
    floor = drifting_floor(support, level, motion.fps)
    if choice == "feet":
        return floor, ()
    notes = _doubts(support, floor, level, stated)
    if (drift := np.ptp(floor)) > _NOTED_DRIFT_METRES:
        notes.append(
            f"The take's height drifts by {drift:.2f} m, which was taken out. To keep it, set Floor to File."
        )
    return floor, tuple(notes)


def floor_under_feet(motion: Motion) -> Heights:
    """A floor that follows the body's lowest part, for a motion whose own heights mean nothing."""
    return ndimage.gaussian_filter1d(lowest_heights(motion), _FOLLOWING_SECONDS * motion.fps, mode="nearest")


def on_floor(motion: Motion, floor: Heights) -> Motion:
    """The motion with this floor at zero."""
    return motion.moved(shift=-floor[:, None] * UP) if floor.any() else motion
