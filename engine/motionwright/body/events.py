"""The moments of a clip that a game hangs sounds and damage on: footfalls, blows and the body hitting the ground."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from .contacts import contacts_of
from .easing import runs
from .motion import Motion

_SIDE_LETTERS = ("L", "R")

_SHORTEST_STEP_METRES = 0.04
"""A foot that lands after moving less has only rocked from heel to toe, or flickered."""
_BLOW_SPEED = 4.0
"""Metres a second, of a hand or foot against the pelvis. A wave is slower, and a jab is faster."""
_BLOW_SECONDS = 0.25
"""A blow lands within this time of its greatest speed, and no other blow of that limb is nearer."""
_RUNNING_SPEED = 2.0
"""Metres a second. The limbs of a body that travels faster are quick without striking anything."""
_LOWEST_KICK_METRES = 0.35
"""Over the other foot. A lower foot is stepping."""
_FALLING_SPEED = 1.0
"""Metres a second at which a pelvis must come down to be heard. Lying down is slower."""
_FALLEN_METRES = 0.35
"""A pelvis this near to the level of the lowest joint is on the ground."""
_LEAD_SECONDS = 2.0
"""How much of the cycles before and after a loop is read, so that an event at its seam is found."""


class Event(NamedTuple):
    name: str
    """"footfall.L", "strike.L" for a hand, "kick.L", the same with ".R", or "impact" for the body."""
    frame: int


def events_of(motion: Motion) -> list[Event]:
    """The motion's events in order of time."""
    if motion.stride is not None:
        lead = round(_LEAD_SECONDS * motion.fps)
        around = events_of(motion.cycled(np.arange(-lead, len(motion) + lead)))
        return [Event(name, frame - lead) for name, frame in around if 0 <= frame - lead < len(motion)]
    if len(motion) < 2:
        return []
    events = [*_footfalls(motion), *_blows(motion), *_impacts(motion)]
    return sorted(events, key=lambda event: event.frame)


def feet_down(motion: Motion) -> Bool[np.ndarray, "frames 2"]:
    """Where the heel or the toe of the left and the right foot is planted."""
    return contacts_of(motion).reshape(len(motion), 2, 2).any(-1)


def _speeds(points: Float[np.ndarray, "frames ... 3"], fps: float) -> Float[np.ndarray, "frames ..."]:
    return np.linalg.norm(np.gradient(points, axis=0), axis=-1) * fps


def _footfalls(motion: Motion) -> list[Event]:
    events = []
    for letter, ankle, is_down in zip(
        _SIDE_LETTERS, motion.skeleton.ankles, feet_down(motion).T, strict=True
    ):
        path = motion.positions[:, ankle]
        for swing in runs(~is_down):
            if swing.stop == len(motion):
                continue
            moved = np.linalg.norm(path[swing] - path[swing.stop], axis=-1).max()
            if moved > _SHORTEST_STEP_METRES:
                events.append(Event(f"footfall.{letter}", swing.stop))
    return events


def _blows(motion: Motion) -> list[Event]:
    """Each at the furthest reach of a hand or foot just after it was at its fastest."""
    skeleton = motion.skeleton
    limbs = motion.positions[:, skeleton.wrists + skeleton.ankles]
    names = [f"{kind}.{letter}" for kind in ("strike", "kick") for letter in _SIDE_LETTERS]
    speeds = _speeds(limbs - motion.root[:, None], motion.fps)
    speeds[_speeds(motion.root, motion.fps) > _RUNNING_SPEED] = 0
    window = max(1, round(_BLOW_SECONDS * motion.fps))
    is_peak = (speeds > _BLOW_SPEED) & (speeds == ndimage.maximum_filter1d(speeds, 2 * window + 1, axis=0))

    bases = motion.positions[:, skeleton.pair("shoulder") + skeleton.hips]
    reach = np.linalg.norm(limbs - bases, axis=-1)
    over_lower_foot = limbs[..., 1] - motion.positions[:, skeleton.ankles, 1].min(1, keepdims=True)
    reach[over_lower_foot < _LOWEST_KICK_METRES] = 0
    events = []
    for peak, limb in np.argwhere(is_peak).tolist():
        following = reach[peak : peak + window + 1, limb]
        is_reaching_out = following.argmax() > 0
        if is_reaching_out:
            events.append(Event(names[limb], peak + int(following.argmax())))
    return events


def _impacts(motion: Motion) -> list[Event]:
    """Where a fall ends with the pelvis on the ground."""
    heights = motion.root[:, 1]
    is_falling = np.gradient(heights) * motion.fps < -_FALLING_SPEED
    is_fallen = heights - motion.positions[..., 1].min(1) < _FALLEN_METRES
    ends = [fall.stop for fall in runs(is_falling) if fall.stop < len(motion)]
    return [Event("impact", frame) for frame in ends if is_fallen[frame]]
