"""The moments of a clip that a game hangs sounds and damage on: footfalls, blows and the body hitting the ground."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from .contacts import contacts_of
from .easing import runs
from .motion import Motion
from .skeleton import XZ

_SIDE_LETTERS = ("L", "R")

_SHORTEST_STEP_METRES = 0.04
"""A foot that lands after moving less has only rocked from heel to toe, or flickered."""
_STRIKE_SPEED = 3.0
"""Metres a second, of a hand against its shoulder. A reach is slower, and a jab is faster."""
_KICK_SPEED = 2.5
"""The same for a foot against its hip."""
_THRUST_METRES = 0.18
"""By which a punch or a kick straightens its limb."""
_SWING_SPEED = 7.0
"""A limb as fast as this strikes without straightening, as with a sword."""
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
    skeleton = motion.skeleton
    is_running = _speeds(motion.root, motion.fps) > _RUNNING_SPEED
    ankles = motion.positions[:, skeleton.ankles]
    is_high = ankles[..., 1] - ankles[..., 1].min(1, keepdims=True) > _LOWEST_KICK_METRES
    arms = motion.positions[:, skeleton.wrists] - motion.positions[:, skeleton.pair("shoulder")]
    is_level = abs(arms[..., 1]) < np.linalg.norm(arms[..., XZ], axis=-1)
    legs = ankles - motion.positions[:, skeleton.hips]
    return [
        *_limbs_thrown("strike", arms, is_level & ~is_running[:, None], _STRIKE_SPEED, motion.fps),
        *_limbs_thrown("kick", legs, is_high & ~is_running[:, None], _KICK_SPEED, motion.fps),
    ]


def _limbs_thrown(
    kind: str,
    limbs: Float[np.ndarray, "frames 2 3"],
    can_hit: Bool[np.ndarray, "frames 2"],
    least_speed: float,
    fps: float,
) -> list[Event]:
    """A thrust lands at its furthest reach, and a swing at its greatest speed. Of two at once, the faster counts."""
    speeds = _speeds(limbs, fps)
    reach = np.linalg.norm(limbs, axis=-1)
    hitting_reach = reach * can_hit
    window = max(1, round(_BLOW_SECONDS * fps))
    fastest_nearby = ndimage.maximum_filter1d(speeds.max(1, keepdims=True), 2 * window + 1, axis=0)
    events = []
    for peak, side in np.argwhere((speeds > least_speed) & (speeds == fastest_nearby)).tolist():
        furthest = peak + int(hitting_reach[peak : peak + window + 1, side].argmax())
        thrust = reach[furthest, side] - reach[max(0, peak - window) : peak + 1, side].min()
        if furthest > peak and thrust > _THRUST_METRES:
            events.append(Event(f"{kind}.{_SIDE_LETTERS[side]}", furthest))
        elif speeds[peak, side] > _SWING_SPEED and hitting_reach[furthest, side]:
            events.append(Event(f"{kind}.{_SIDE_LETTERS[side]}", peak))
    return events


def _impacts(motion: Motion) -> list[Event]:
    """Where a fall ends with the pelvis on the ground."""
    heights = motion.root[:, 1]
    is_falling = np.gradient(heights) * motion.fps < -_FALLING_SPEED
    is_fallen = heights - motion.positions[..., 1].min(1) < _FALLEN_METRES
    ends = [fall.stop for fall in runs(is_falling) if fall.stop < len(motion)]
    return [Event("impact", frame) for frame in ends if is_fallen[frame]]
