"""One leg of a journey in time: setting off, turning, keeping to the blocks that travel, and coming to rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ...body.easing import smoothstep
from ...sets.tracks import Track
from ..gait import Gait
from . import pacing

SLOWEST_GAIT = 0.3
"""Metres a second. A slower block is done on the spot."""
SHUFFLE_METRES = 0.3
"""A shorter way has no direction to face."""

_HURRY = 1.7
"""How much faster than usual the travelling blocks go before the others have to help."""
_DAWDLING = 1.7
"""How much longer than usual a body takes to a place where it stops. With more time it arrives early."""
_SHARP_TURN = np.radians(60)
"""A body that must turn by more does so at rest."""
_HALF_TURN_SECONDS = 1.2
_ON_THE_SPOT_SHARE = 0.4
"""Of a sharp turn's time, what is spent without travelling."""
_EASE_SECONDS = 0.5
"""From rest to full stride, or back."""
_TURNS_AND_RAMPS_SECONDS = 2.5
"""In a leg that has less time than this, they are all made quicker."""
_NO_EFFORT = 1e-6
_QUARTER_TURN = np.pi / 2


@dataclass(frozen=True)
class End:
    """How the body is at one end of a leg."""

    heading: float | None
    """None leaves it facing the way that it goes."""
    is_at_rest: bool


class Leg(NamedTuple):
    metres: pacing.Metres
    """Along the track, on each frame."""
    headings: Float[np.ndarray, " frames"]
    is_under_way: Bool[np.ndarray, " frames"]
    is_waiting: Bool[np.ndarray, " frames"]
    """Where it has arrived, though its prompt still travels."""
    ends_at_rest: bool


def wrapped(angle: float) -> float:
    """The same turn, the shorter way round."""
    return float((angle + np.pi) % (2 * np.pi) - np.pi)


def facing_from_travel(gaits: Sequence[Gait]) -> float:
    """The whole quarter turns by which these gaits face away from where they go, as a backward walk does."""
    x, z = np.sum([gait.velocity for gait in gaits], axis=0)
    return -float(np.round(np.arctan2(x, z) / _QUARTER_TURN) * _QUARTER_TURN)


def _turning_seconds(angle: float) -> float:
    return _EASE_SECONDS + _HALF_TURN_SECONDS * abs(angle) / np.pi


def _ramp(seconds: np.ndarray, turn: float) -> np.ndarray:
    """The effort this long after setting off from rest with a turn, or before stopping with one."""
    on_the_spot = _ON_THE_SPOT_SHARE * _HALF_TURN_SECONDS * abs(turn) / np.pi
    return smoothstep((seconds - on_the_spot) / _EASE_SECONDS).clip(_NO_EFFORT)


def _efforts(travels: Bool[np.ndarray, " steps"], needed_steps: float) -> Float[np.ndarray, " steps"]:
    """The share of full stride in each step of a frame. Those that do not travel help only where they must."""
    if not travels.any():
        return np.ones(len(travels))
    helping = (needed_steps / _HURRY - travels.sum()) / max((~travels).sum(), 1)
    return np.where(travels, 1.0, np.clip(helping, _NO_EFFORT, 1))


def timed_leg(track: Track, gaits: Sequence[Gait], facing: float, start: End, end: End, fps: float) -> Leg:
    """The leg over a frame more than there are `gaits`. `facing` is the body's turn from the way that it goes."""
    paces = np.array([gait.pace for gait in gaits])
    travels = paces > SLOWEST_GAIT
    pace = float(np.median(paces[travels])) if travels.any() else pacing.WALKING_PACE
    on_track = track.headings_at(np.array([0, track.length])) + facing
    if track.length < SHUFFLE_METRES:
        on_track[:] = next((each.heading for each in (start, end) if each.heading is not None), 0.0)
    first_turn = 0.0 if start.heading is None else wrapped(start.heading - on_track[0])
    last_turn = 0.0 if end.heading is None else wrapped(end.heading - on_track[1])

    needed_seconds = pacing.easy_seconds(track, pace)
    efforts = _efforts(travels, needed_seconds * fps)
    ends_at_rest = end.is_at_rest or abs(last_turn) > _SHARP_TURN
    is_waiting = np.zeros(len(efforts), bool)
    if ends_at_rest:
        longest = _DAWDLING * needed_seconds + _turning_seconds(first_turn) + _turning_seconds(last_turn)
        is_waiting = efforts.cumsum() > longest * fps
        efforts[is_waiting] = _NO_EFFORT

    # Turns and ramps belong to the frames in which the body travels.
    first, last = np.flatnonzero(efforts > efforts.max() / 2)[[0, -1]] + (0, 1)
    frames = np.arange(len(efforts) + 1)
    frames_a_second = min(fps, (last - first) / _TURNS_AND_RAMPS_SECONDS)
    since = (frames - first) / frames_a_second
    until = (last - frames) / frames_a_second
    if start.is_at_rest or first > 0 or abs(first_turn) > _SHARP_TURN:
        efforts = efforts * _ramp(since[1:], first_turn)
    ends_at_rest = ends_at_rest or last < len(efforts)
    if ends_at_rest:
        efforts = efforts * _ramp(until[:-1], last_turn)

    metres = pacing.to_its_end(track, pace, efforts, fps)
    headings = np.unwrap(track.headings_at(metres)) + facing
    if track.length < SHUFFLE_METRES:
        headings[:] = on_track[0]
    headings += first_turn * smoothstep(1 - since / _turning_seconds(first_turn))
    headings += last_turn * smoothstep(1 - until / _turning_seconds(last_turn))
    is_under_way = ((frames >= first) & (frames <= last)) | np.r_[False, efforts > 0.01]
    return Leg(metres, headings, is_under_way, np.r_[False, is_waiting & travels], ends_at_rest)
