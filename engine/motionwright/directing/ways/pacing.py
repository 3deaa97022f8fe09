"""How far along a track a body is on each frame: more slowly on stairs and round corners, as people go."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...body.smoothing import gaussian_smoothed
from ...sets.footfalls import flights
from ...sets.tracks import Track

WALKING_PACE = 1.25
"""Metres a second, where no prompt says."""

_STAIR_STEP_SECONDS = {1.6: 0.58, 3.0: 0.36}
"""By the pace on the level, the time that a tread takes."""
_CORNERING_SHARE = 0.9
"""Of the pace, a second: the sideways acceleration that a body puts up with."""
_SLOWEST_CORNER_SHARE = 0.45
_SLOPE_SLOWING = 4.0
"""Times the squared slope, what a metre takes longer: a little on a ramp, and nearly double at 25 degrees."""
_CORNER_METRES = 0.25
"""A bend is measured over this far on each side."""
_FASTEST_WALK = 2.0
"""Metres a second. With too little time, stairs are hurried before the level is run."""
_MOST_HURRY_ON_STAIRS = 0.42
"""Of their usual time."""
_DAWDLING_ON_STAIRS = 0.4
"""With time to spare, the power of the level's slowing that stairs share. Nobody balances on each tread."""
_SLOWING_SHARE = 0.9
"""Of the pace on the level, how much a body gains or loses in a second."""
_PACE_CHANGE_SECONDS = 0.2

Metres = Float[np.ndarray, " frames"]


class _Durations(NamedTuple):
    """The seconds that each piece of a track takes at ease. A piece counts in one of the two."""

    level: Float[np.ndarray, " pieces"]
    stairs: Float[np.ndarray, " pieces"]


def _within_braking(paces: np.ndarray, metres: np.ndarray, acceleration: float) -> np.ndarray:
    """The paces lowered so that none is reached from its neighbours with more than this acceleration."""
    gains = 2 * acceleration * metres
    speeding_up = np.minimum.accumulate(paces**2 - gains) + gains
    slowing_down = np.minimum.accumulate((paces**2 + gains)[::-1])[::-1] - gains
    return np.sqrt(np.minimum(speeding_up, slowing_down))


def _durations(track: Track, pace: float) -> _Durations:
    middles = (track.metres[1:] + track.metres[:-1]) / 2
    turns = track.headings_at(middles + _CORNER_METRES) - track.headings_at(middles - _CORNER_METRES)
    curvatures = np.arccos(np.cos(turns)) / (2 * _CORNER_METRES)
    paces = np.sqrt(_CORNERING_SHARE * pace / (curvatures + 1e-9)).clip(_SLOWEST_CORNER_SHARE * pace, pace)
    paces = np.minimum(paces, pace / (1 + _SLOPE_SLOWING * track.slopes_at(middles) ** 2))

    step_seconds = np.interp(pace, list(_STAIR_STEP_SECONDS), list(_STAIR_STEP_SECONDS.values()))
    is_on_stairs = np.zeros(len(middles), bool)
    for flight in flights(track):
        within = slice(*middles.searchsorted(flight[[0, -1]]))
        step_lengths = np.diff(flight)[flight.searchsorted(middles[within]).clip(1) - 1]
        paces[within] = np.minimum(step_lengths / step_seconds, pace)
        is_on_stairs[within] = True
    seconds = np.diff(track.metres) / _within_braking(paces, middles, _SLOWING_SHARE * pace)
    return _Durations(seconds * ~is_on_stairs, seconds * is_on_stairs)


def easy_seconds(track: Track, pace: float) -> float:
    """How long the track takes with no hurry, for a body with this pace on the level."""
    return float(np.sum(_durations(track, pace)))


def _fitted(durations: _Durations, seconds: float, pace: float) -> Float[np.ndarray, " pieces"]:
    """Each piece's seconds when all of them together have this long."""
    factors = np.geomspace(1e-3, 1e3, 200)
    on_stairs = np.where(factors > 1, factors**_DAWDLING_ON_STAIRS, factors.clip(_MOST_HURRY_ON_STAIRS))
    on_stairs = np.minimum(on_stairs, factors * 3)
    fastest_walk = min(pace / _FASTEST_WALK, 1)
    on_level = np.maximum(factors, fastest_walk * (factors / _MOST_HURRY_ON_STAIRS).clip(max=1))
    totals = on_level * durations.level.sum() + on_stairs * durations.stairs.sum()
    return (
        np.interp(seconds, totals, on_level) * durations.level
        + np.interp(seconds, totals, on_stairs) * durations.stairs
    )


def _smoothed(metres: Metres, fps: float) -> Metres:
    return np.maximum.accumulate(gaussian_smoothed(metres[:, None], _PACE_CHANGE_SECONDS * fps)[:, 0])


def to_its_end(track: Track, pace: float, efforts: Float[np.ndarray, " frames-1"], fps: float) -> Metres:
    """From the track's start to its end. `efforts` go from 0 for a frame at rest to 1 for one at full stride."""
    pieces = _fitted(_durations(track, pace), efforts.sum() / fps, pace)
    on_track = _smoothed(
        np.interp(np.linspace(0, pieces.sum(), len(efforts) + 1), np.r_[0, pieces.cumsum()], track.metres),
        fps,
    )
    return np.interp(np.r_[0, efforts.cumsum()] / efforts.sum(), np.linspace(0, 1, len(on_track)), on_track)


def no_faster_than(track: Track, steps: Float[np.ndarray, " frames-1"], stops: bool, fps: float) -> Metres:
    """As far as these steps of a frame each go where the track allows them. If it `stops`, they slow to its end."""
    pace = max(float(np.percentile(steps, 90)) * fps, WALKING_PACE)
    paces = np.diff(track.metres) / np.sum(_durations(track, pace), 0).clip(1e-12)
    if stops:
        paces = np.minimum(paces, np.sqrt(2 * _SLOWING_SHARE * pace * (track.length - track.metres[:-1])))
    metres = [0.0]
    for step in steps.tolist():
        piece = min(int(track.metres.searchsorted(metres[-1], "right")), len(paces)) - 1
        metres.append(min(metres[-1] + min(step, paces[piece] / fps), track.length))
    return _smoothed(np.array(metres), fps)
