"""Planning both feet over steps: which foot takes each tread, and when.

The model knows little of stairs and nothing of these ones. It is shown the plan, and makes the rest of the body.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.interpolate import PchipInterpolator

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.skeleton import LEFT, UP
from ..solve.scene import Scene
from .footfalls import HIGHEST_STRIDE_METRES, Footfall, Shoe, flights, footfall
from .footsteps import Footsteps
from .swing import DROP_METRES, arc, pitch_knots
from .tracks import Track, interpolated

_LANDS_AT_SHARE = 0.38
"""How far the hips are from the last foot to the next when that one lands."""
_USUAL_STEP_SECONDS = 0.6
_USUAL_STEP_METRES = 0.58
"""Of the model's own steps, as it slows for stairs."""
_SWING_SHARES = {0.3: 1.15, 0.5: 0.85}
"""By the seconds that a step takes, the share of them for which a foot is in the air. Over 1, the body runs."""
_LONGEST_SWING_SECONDS = 0.6
_QUICKEST_STEP_SECONDS = 0.2
"""Nobody takes stairs faster."""
_FROM_REST_METRES = 0.3
"""A flight that begins nearer than this to the start is begun with the feet together."""
_AT_THE_END_METRES = 0.15
"""A footfall that is nearer than this to where the body stops is made there."""
_STOPPED_SPEED = 0.1
"""Metres a second."""
_BACKWARD_TURN = np.radians(135)
"""A body that faces further than this from the way that it goes takes the stairs backwards."""
_HANDING_BACK_SHARES = (-0.2, 0.5)
"""Of a step, how long after the last landing the plan ends for the other foot, and for that one."""
_HOP_SECONDS = 0.45
_HOP_SHARE = 0.65
"""The most of the time from one landing to the next that a hop is in the air."""
_HOP_LANDS_SHARE = 0.5
"""When a hop lands, between the times at which its two feet would have."""
_FLAT_RADIANS = 1e-6
_TOO_QUICK = "There is too little time for the stairs, so the feet race. Give the character more."


class _Stance(NamedTuple):
    """One footfall in time, in seconds."""

    place: Footfall
    lands: float
    swing: float
    """How long the foot was in the air before."""
    reaches_down: bool
    hops: bool = False


def _with_hops(stances: list[_Stance]) -> list[_Stance]:
    """The stances, where both feet leave together and land together for each step that is too high to stride."""
    stances = stances.copy()
    for number in range(2, len(stances) - 1):
        before, first, second = (stance.place.ball[1] for stance in stances[number - 1 : number + 2])
        if abs(first - before) > HIGHEST_STRIDE_METRES and abs(second - first) < DROP_METRES:
            earlier, later = stances[number : number + 2]
            lands = earlier.lands + _HOP_LANDS_SHARE * (later.lands - earlier.lands)
            swing = min(_HOP_SECONDS, _HOP_SHARE * (lands - stances[number - 1].lands))
            for each in (number, number + 1):
                stances[each] = _Stance(stances[each].place, lands, swing, first < before, hops=True)
    return stances


class StepPlanner:
    """Plans the feet of a body that is a given distance along a track on each frame, with a given heading."""

    def __init__(
        self,
        track: Track,
        metres: Float[np.ndarray, " frames"],
        headings: Float[np.ndarray, " frames"],
        fps: float,
        scene: Scene,
        shoe: Shoe,
    ) -> None:
        self._track = track
        self._metres = metres
        self._headings = headings
        self._fps = fps
        self._seconds = np.arange(len(metres)) / fps
        self._scene = scene.along(track.points)
        self._shoe = shoe

    def _stops_on(self, flight: np.ndarray) -> bool:
        last_speed = (self._metres[-1] - self._metres[-2]) * self._fps
        return bool(last_speed < _STOPPED_SPEED and flight[-1] > self._metres[-1] - _AT_THE_END_METRES)

    def _as_walked(self, flight: np.ndarray) -> np.ndarray:
        """The flight's footfalls, with the feet together where the body starts or stops on it."""
        end = self._metres[-1]
        if self._stops_on(flight):
            flight = np.r_[flight[flight < end - _AT_THE_END_METRES], end, end]
        if flight[0] < _FROM_REST_METRES:
            flight = np.r_[0, 0, flight[flight >= _FROM_REST_METRES / 2]]
        return flight

    def _landing_times(self, flight: np.ndarray) -> np.ndarray:
        """When each foot lands. Past the last frame the body is taken to go on at its last speed."""
        steps = np.diff(flight, prepend=2 * flight[0] - flight[1])
        hips = flight - (1 - _LANDS_AT_SHARE) * steps
        frames = self._metres.searchsorted(hips - 1e-9).clip(1, len(self._metres) - 1)
        before = self._metres[frames - 1]
        shares = (hips - before) / (self._metres[frames] - before).clip(1e-9)
        lands = (frames - 1 + shares.clip(0)) / self._fps
        if len(flight) > 2 and flight[-1] == flight[-2]:
            lands[-1] = lands[-2] + _USUAL_STEP_SECONDS
        return np.maximum.accumulate(lands)

    def _stances(self, flight: np.ndarray, first_side: int) -> list[_Stance]:
        lands = self._landing_times(flight)
        steps = np.diff(lands, prepend=lands[0] - _USUAL_STEP_SECONDS)
        shares = np.interp(steps, list(_SWING_SHARES), list(_SWING_SHARES.values()))
        swings = (steps * shares).clip(1 / self._fps, _LONGEST_SWING_SECONDS)

        travel = self._track.headings_at(flight)
        facing = self._headings[self._seconds.searchsorted(lands).clip(max=len(self._seconds) - 1)]
        headings = travel + np.pi * (np.cos(facing - travel) < np.cos(_BACKWARD_TURN))
        sides = (first_side + np.arange(len(flight))) % 2
        places = [
            footfall(self._track, metres, side, heading, self._scene, self._shoe)
            for metres, side, heading in zip(flight, sides, headings, strict=True)
        ]
        drops = -np.diff([place.ball[1] for place in places], prepend=places[0].ball[1])
        return _with_hops(list(map(_Stance, places, lands, swings, drops > DROP_METRES)))

    def _plan_foot(self, steps: Footsteps, side: int, stances: list[_Stance], until: float) -> None:
        """Write one foot's stances and the swings between them into `steps`, up to this time."""
        frames = np.arange(
            self._seconds.searchsorted(stances[0].lands), self._seconds.searchsorted(until, "right")
        )
        seconds = self._seconds[frames]
        latest = (np.searchsorted([stance.lands for stance in stances], seconds, "right") - 1).clip(0)
        balls = np.array([stance.place.ball for stance in stances])[latest]
        headings = np.array([stance.place.heading for stance in stances])[latest]
        floors = balls[:, 1].copy()
        is_down = np.ones(len(frames), bool)
        knots = [(stances[0].lands - _USUAL_STEP_SECONDS, 0.0)]
        for last, following in pairwise(stances):
            lifts = max(following.lands - following.swing, last.lands)
            in_the_air = slice(seconds.searchsorted(lifts, "right"), seconds.searchsorted(following.lands))
            shares = (seconds[in_the_air] - lifts) / (following.lands - lifts)
            path = arc(last.place, following.place, self._scene, self._shoe)
            turn = np.angle(np.exp(1j * (following.place.heading - last.place.heading)))
            balls[in_the_air] = interpolated(shares, np.linspace(0, 1, len(path)), path)
            floors[in_the_air] += shares * (following.place.ball[1] - last.place.ball[1])
            if following.hops:
                floors[in_the_air] = balls[in_the_air, 1]
            headings[in_the_air] += turn * smoothstep(shares)
            is_down[in_the_air] = False
            knots += pitch_knots(lifts, following.lands, following.reaches_down, self._shoe)

        pitches = _through(knots, seconds)
        rotations = quaternions.multiply(quaternions.yaw(headings), quaternions.exp(-pitches[:, None] * LEFT))
        # The foot turns about its ball, which is a little above the floor.
        to_ball = self._shoe.ball_height * UP
        to_ankle = quaternions.rotate(rotations, self._shoe.ball_to_ankle[side] - to_ball)
        steps.is_planned[frames, side] = True
        steps.ankles[frames, side] = balls + to_ball + to_ankle
        steps.rotations[frames, side] = rotations
        steps.contacts[frames, side] = np.column_stack([is_down & (abs(pitches) < _FLAT_RADIANS), is_down])
        steps.floors[frames, side] = floors

    def planned(self, frames: int, planted_side: int, planted_metres: float) -> Footsteps:
        """The steps in a clip of `frames`, of which the track covers the first.

        The body sets off with the foot of `planted_side`, where 0 is the left, this far along the track.
        """
        steps = Footsteps.none(frames)
        for found in flights(self._track) if len(self._metres) > 1 else []:
            flight = self._as_walked(found)
            first_side = (planted_side - _footfall_at(flight, planted_metres)) % 2
            stances = self._stances(flight, first_side)
            durations = np.diff([stance.lands for stance in stances])
            for number in range(2):
                is_last_to_land = (len(stances) - number) % 2
                handing_back = _HANDING_BACK_SHARES[is_last_to_land] * min(durations[-1], _USUAL_STEP_SECONDS)
                until = np.inf if self._stops_on(found) else stances[-1].lands + handing_back
                self._plan_foot(steps, (first_side + number) % 2, stances[number::2], until)
            if len(durations) > 2 and durations[1:].mean() < _QUICKEST_STEP_SECONDS:
                steps = replace(steps, notes=(_TOO_QUICK,))
        return steps


def _footfall_at(flight: np.ndarray, metres: float) -> int:
    """The number of the footfall that is about here. Those that the model makes before the flight count back."""
    if metres < flight[0]:
        return round((metres - flight[0]) / _USUAL_STEP_METRES)
    return int(abs(flight - metres).argmin())


def _through(knots: list[tuple[float, float]], seconds: np.ndarray) -> np.ndarray:
    """A smooth curve through these times and values that overshoots none. It stays at the last value."""
    times, values = np.array([*knots, (knots[-1][0] + _USUAL_STEP_SECONDS, knots[-1][1])]).T
    is_in_order = np.r_[True, times[1:] > np.maximum.accumulate(times)[:-1]]
    times = times[is_in_order]
    return PchipInterpolator(times, values[is_in_order])(seconds.clip(max=times[-1]))
