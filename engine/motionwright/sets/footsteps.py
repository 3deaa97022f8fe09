"""`Footsteps`: both feet, frame by frame, wherever a body's way takes it over steps.

The model knows little of stairs and nothing of these ones, so there the feet are planned: when each lands on its
tread, how it rolls off, and the arc that takes it past the nosings. The model is shown the plan and makes the rest.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from jaxtyping import Bool, Float
from scipy.interpolate import PchipInterpolator

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import ANKLES, LEFT, UP, XZ
from ..body.smoothing import gaussian_smoothed
from ..pins.goals import Goals
from ..solve.scene import Scene
from .footfalls import Footfall, Shoe, flights, footfall
from .tracks import Track, interpolated, metres_along

NAME = "The steps"

_LANDS_AT_SHARE = 0.38
"""How far the hips are from the last foot to the next when that one lands."""
_USUAL_STEP_SECONDS = 0.6
_SWING_SHARES = {0.3: 1.15, 0.5: 0.85}
"""By the seconds that a step takes, the share of them for which a foot is in the air. Over 1, the body runs."""
_LONGEST_SWING_SECONDS = 0.6
_ROLL_SHARE = 0.45
"""Of the swing's time, how long before it the heel starts to rise."""
_SETTLING_SHARE = 0.3
"""The same for the heel to come down, after the toes have landed first."""
_LEAVING_PITCH = np.radians(-28)
_LEAVING_PITCH_DOWNWARDS = np.radians(-38)
_LANDING_PITCH_DOWNWARDS = np.radians(-18)
_DROP_METRES = 0.05
"""A foot that lands this much lower than the other reaches down with its toes."""
_CLEARANCE_METRES = 0.055
"""Over the nosings, at the middle of a swing."""
_TIP_DIP_METRES = 0.03
"""How far the tip of a swinging shoe hangs below its ball."""
_SHOE_MARGIN_METRES = 0.015
_SWING_SAMPLES = 48
_ROUNDING_SAMPLES = 2.0
_FROM_REST_METRES = 0.3
"""A footfall that is nearer than this to the start is where the feet already stand."""
_AT_THE_END_METRES = 0.15
"""One that is nearer than this to the end is where they stop."""


@dataclass(frozen=True, eq=False)
class Footsteps:
    """Arrays have a row for each frame and a column for each foot, and count only where it `is_planned`."""

    is_planned: Bool[np.ndarray, "frames 2"]
    ankles: Float[np.ndarray, "frames 2 3"]
    rotations: Float[np.ndarray, "frames 2 4"]
    contacts: Bool[np.ndarray, "frames 2 2"]
    """Heel and toe."""
    floors: Float[np.ndarray, "frames 2"]
    """The height of the tread that each foot is on, or between those that it leaves and is bound for."""

    @classmethod
    def none(cls, frames: int) -> Self:
        return cls(
            is_planned=np.zeros((frames, 2), bool),
            ankles=np.zeros((frames, 2, 3)),
            rotations=np.tile(quaternions.IDENTITY, (frames, 2, 1)),
            contacts=np.zeros((frames, 2, 2), bool),
            floors=np.zeros((frames, 2)),
        )

    @classmethod
    def of_motion(
        cls, motion: Motion, contacts: Bool[np.ndarray, "frames 4"], floors: Float[np.ndarray, "frames 2"]
    ) -> Self:
        """The feet as the motion has them, on every frame."""
        return cls(
            is_planned=np.ones((len(motion), 2), bool),
            ankles=motion.positions[:, ANKLES],
            rotations=motion.world_rotations[:, ANKLES],
            contacts=contacts.reshape(-1, 2, 2),
            floors=floors,
        )

    def only(self, where: Bool[np.ndarray, "frames 2"]) -> Self:
        return replace(self, is_planned=self.is_planned & where)

    def goals(self) -> Goals:
        """What the solve is to meet."""
        frame, side = np.nonzero(self.is_planned)
        every_axis = np.ones((len(frame), 3), bool)
        return Goals(
            frame=frame,
            joint=np.take(ANKLES, side),
            position=self.ankles[frame, side],
            position_axes=every_axis,
            rotation=self.rotations[frame, side],
            rotation_axes=every_axis,
            axes_heading=np.zeros(len(frame)),
            offset=np.zeros((len(frame), 3)),
            label=np.full(len(frame), NAME, object),
        )

    def level_goals(self) -> Goals:
        """What the model is shown: where the feet stand, as if on level ground."""
        level = replace(self, ankles=self.ankles - self.floors[..., None] * UP)
        return level.only(self.contacts.all(-1)).goals().limited_to("xyz", "")


def _upper_hull(along: np.ndarray, heights: np.ndarray) -> Float[np.ndarray, "corners 2"]:
    """The corners of a string that is pulled tight over these points, from the first to the last."""
    corners: list[tuple[float, float]] = []
    for x, y in zip(along.tolist(), heights.tolist(), strict=True):
        while len(corners) > 1:
            (x_0, y_0), (x_1, y_1) = corners[-2:]
            if (y_1 - y_0) * (x - x_0) > (y - y_0) * (x_1 - x_0):
                break
            corners.pop()
        corners.append((x, y))
    return np.array(corners)


def _swing(leaving: Footfall, landing: Footfall, scene: Scene, shoe: Shoe) -> Float[np.ndarray, "samples 3"]:
    """The floor under the ball of the foot as it would have to be, at even times from one footfall to the next."""
    shares = np.linspace(0, 1, _SWING_SAMPLES)
    line = leaving.ball + shares[:, None] * (landing.ball - leaving.ball)
    forward = np.array([np.sin(landing.heading), 0, np.cos(landing.heading)])
    sole = np.array([-shoe.to_heel - _SHOE_MARGIN_METRES, 0, shoe.to_tip + _SHOE_MARGIN_METRES])
    under_heel, under_ball, under_tip = scene.height(line + sole[:, None, None] * forward)
    is_down = landing.ball[1] < leaving.ball[1] - _DROP_METRES
    heel_lift = is_down * shoe.to_heel * np.sin(-_LANDING_PITCH_DOWNWARDS)
    arch = np.sqrt(np.sin(np.pi * shares).clip(0))
    needed = np.max([under_heel - heel_lift, under_ball, under_tip + _TIP_DIP_METRES * arch], axis=0)
    needed += _CLEARANCE_METRES * arch * (0.5 if is_down else 1)
    needed[[0, -1]] = line[[0, -1], 1]

    metres = max(float(np.linalg.norm((landing.ball - leaving.ball)[XZ])), _SHOE_MARGIN_METRES)
    corners = _upper_hull(shares * metres, needed)
    along_string = metres_along(corners)
    covered, heights = interpolated(smoothstep(shares) * along_string[-1], along_string, corners).T
    path = leaving.ball + (covered / metres)[:, None] * (landing.ball - leaving.ball)
    path[:, 1] = heights
    return gaussian_smoothed(path, _ROUNDING_SAMPLES)


@dataclass(frozen=True)
class _Stance:
    """One footfall in time, in seconds."""

    place: Footfall
    lands: float
    swing: float
    """How long the foot was in the air before."""
    reaches_down: bool


class StepPlanner:
    """Plans the feet of a body that is a given distance along a track on each frame."""

    def __init__(
        self, track: Track, metres: Float[np.ndarray, " frames"], fps: float, scene: Scene, shoe: Shoe
    ) -> None:
        self._track = track
        self._metres = metres
        self._seconds = np.arange(len(metres)) / fps
        self._scene = scene.along(track.points)
        self._shoe = shoe

    def _timed(self, flight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The flight's footfalls that the body gets to, and when each lands. It may start or end with feet together."""
        end = self._metres[-1]
        if flight[0] < _FROM_REST_METRES:
            flight = np.r_[0, 0, flight[flight >= _FROM_REST_METRES / 2]]
        stops_in_it = flight[-1] > end - _AT_THE_END_METRES
        is_still_moving = (
            len(self._metres) > 1 and self._metres[-1] - self._metres[-2] > 0.1 * self._seconds[1]
        )
        if stops_in_it and not is_still_moving:
            flight = np.r_[flight[flight < end - _AT_THE_END_METRES], end, end]
        steps = np.diff(flight, prepend=2 * flight[0] - flight[1])
        passed = self._metres.searchsorted(flight - (1 - _LANDS_AT_SHARE) * steps - 1e-9).clip(
            1, len(self._metres) - 1
        )
        before, after = self._metres[passed - 1], self._metres[passed]
        share = (flight - (1 - _LANDS_AT_SHARE) * steps - before) / (after - before).clip(1e-9)
        lands = self._seconds[passed - 1] + share.clip(0) * self._seconds[1]
        if stops_in_it and not is_still_moving and len(flight) > 2:
            lands[-1] = lands[-2] + _USUAL_STEP_SECONDS
        return flight, np.maximum.accumulate(lands)

    def _stances(self, flight: np.ndarray, first_side: int, facing: np.ndarray) -> list[_Stance]:
        metres, lands = self._timed(flight)
        steps = np.diff(lands, prepend=lands[0] - _USUAL_STEP_SECONDS)
        shares = np.interp(steps, list(_SWING_SHARES), list(_SWING_SHARES.values()))
        swings = (steps * shares).clip(self._seconds[1], _LONGEST_SWING_SECONDS)
        headings = self._track.headings_at(metres)
        is_backward = np.cos(np.interp(lands, self._seconds, facing) - headings) < -0.7
        places = [
            footfall(self._track, along, (first_side + number) % 2, heading, self._scene, self._shoe)
            for number, (along, heading) in enumerate(
                zip(metres, headings + np.pi * is_backward, strict=True)
            )
        ]
        drops = -np.diff([place.ball[1] for place in places], prepend=places[0].ball[1])
        return list(map(_Stance, places, lands, swings, drops > _DROP_METRES))

    def _plan_foot(self, steps: Footsteps, side: int, stances: list[_Stance], until: float) -> None:
        """Write one foot's stances and the swings between them into `steps`, up to this time."""
        frames = np.flatnonzero((self._seconds >= stances[0].lands) & (self._seconds <= until))
        seconds = self._seconds[frames]
        balls = np.tile(stances[0].place.ball, (len(frames), 1))
        floors = balls[:, 1].copy()
        headings = np.full(len(frames), stances[0].place.heading)
        is_down = np.ones(len(frames), bool)
        knots = [(stances[0].lands - _USUAL_STEP_SECONDS, 0.0)]
        for last, following in pairwise(stances):
            lifts = max(following.lands - following.swing, last.lands)
            later = slice(seconds.searchsorted(lifts), None)
            shares = ((seconds[later] - lifts) / max(following.lands - lifts, 1e-6)).clip(0, 1)
            path = _swing(last.place, following.place, self._scene, self._shoe)
            balls[later] = interpolated(shares, np.linspace(0, 1, len(path)), path)
            floors[later] = np.interp(shares, (0, 1), (last.place.ball[1], following.place.ball[1]))
            turn = np.angle(np.exp(1j * (following.place.heading - last.place.heading)))
            headings[later] = last.place.heading + turn * smoothstep(shares)
            is_down[later] = (shares == 0) | (shares == 1)
            knots += _pitch_knots(following, lifts)

        times, angles = np.array([*knots, (max(until, knots[-1][0]) + _USUAL_STEP_SECONDS, 0)]).T
        is_later = np.r_[True, times[1:] > np.maximum.accumulate(times)[:-1]]
        pitches = PchipInterpolator(times[is_later], angles[is_later])(seconds)
        rotations = quaternions.multiply(quaternions.yaw(headings), quaternions.exp(-pitches[:, None] * LEFT))
        # The foot turns about its ball, which is a little above the floor.
        to_ball = self._shoe.ball_height * UP
        to_ankle = quaternions.rotate(rotations, self._shoe.ball_to_ankle[side] - to_ball)
        steps.is_planned[frames, side] = True
        steps.ankles[frames, side] = balls + to_ball + to_ankle
        steps.rotations[frames, side] = rotations
        steps.contacts[frames, side] = np.column_stack([is_down & (abs(pitches) < 1e-6), is_down])
        steps.floors[frames, side] = floors

    def planned(self, frames: int, first_side: int, facing: Float[np.ndarray, " frames"]) -> Footsteps:
        """The steps in a clip of `frames`, of which the track covers the first. `facing` is the body's heading."""
        steps = Footsteps.none(frames)
        for flight in flights(self._track) if len(self._metres) > 1 else []:
            stances = self._stances(flight, first_side, facing)
            last_step = min(stances[-1].lands - stances[-2].lands, _USUAL_STEP_SECONDS)
            for number in range(2):
                own = stances[number::2]
                is_last_to_land = own[-1] is stances[-1]
                until = stances[-1].lands + (last_step / 2 if is_last_to_land else -last_step / 5)
                self._plan_foot(steps, (first_side + number) % 2, own, until)
        return steps


def _pitch_knots(stance: _Stance, lifts: float) -> list[tuple[float, float]]:
    """The times and angles through which a foot rolls off, swings and comes down into this stance."""
    swing = stance.lands - lifts
    leaving = _LEAVING_PITCH_DOWNWARDS if stance.reaches_down else _LEAVING_PITCH
    knots = [(lifts - _ROLL_SHARE * swing, 0.0), (lifts + swing / 10, leaving)]
    if not stance.reaches_down:
        return [*knots, (stance.lands, 0.0)]
    return [*knots, (stance.lands, _LANDING_PITCH_DOWNWARDS), (stance.lands + _SETTLING_SHARE * swing, 0.0)]
