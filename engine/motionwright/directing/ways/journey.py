"""`Journey`: where on the floor the body is on each frame, planned from one stop to the next.

A leg that is straight, clear and without steps is left to the model. Any other is *led*: its places and headings
are settled here, and shown to the model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...body.skeleton import XZ
from ...body.smoothing import gaussian_smoothed
from ...sets.scene import SetScene
from ...sets.tracks import Places, Track, metres_along
from ...sets.walk_map import HIGHEST_REACH_SHARE, Passage, Point, Target
from ...solve.scene import LEVEL_GROUND, Scene
from ..gait import Gait
from ..paths import Route
from ..speed_limit import TOP_SPEED
from . import pacing
from .detours import blocked_on, cleared
from .legs import SHUFFLE_METRES, SLOWEST_GAIT, End, facing_from_travel, timed_leg
from .stops import Stop

_WANDERING_METRES = 0.12
"""How far from a straight line a body strays that is only told where to end up."""
_HEADING_SECONDS = 0.2
"""Headings are smoothed over this long."""
_FACING_SECONDS = 0.5
"""The same for a free take's own turn from the way that it goes, which sways with each step."""
_STAYING_SECONDS = 1.0
"""A body that has reached over furniture is kept in its place for this long afterwards."""
_LOOK_AHEAD_METRES = 3.0
"""A free walk is carried on this far, so that a way round what it ends at can be found."""
_ARRIVING_METRES = 0.4
"""A free walk that ends this near to an obstacle has run into it."""
_OUT_OF_TIME_HASTE = 2
"""A body that could not arrive even at a sprint goes this many times more slowly."""
_DRIFT_SHARE = 0.15
"""A free walk that strays sideways by less than this share of its length is meant to go straight ahead."""


@dataclass(frozen=True)
class Walker:
    """Whose journey it is, and where."""

    scene: Scene
    fps: float
    gait_on: Callable[[range], list[Gait]]
    """The gait of the prompt on each of these frames."""


class FreeWalk(NamedTuple):
    """What a body does, or is expected to do, where nothing directs it."""

    places: Places
    headings: Float[np.ndarray, " frames"]


def _ahead(heading: float) -> Float[np.ndarray, " 2"]:
    return np.array([np.sin(heading), np.cos(heading)])


def _without_drift(places: Places, heading: float) -> Places:
    """The places on the straight line of this heading if they only drift from it, so that stairs are met squarely."""
    along = (places - places[0]) @ _ahead(heading)
    straight = places[0] + along[:, None] * _ahead(heading)
    is_drift = np.linalg.norm(places - straight, axis=1).max() < _DRIFT_SHARE * abs(along).max()
    return straight if is_drift else places


class Journey:
    def __init__(self, walker: Walker, frames: int, start: Point, heading: float | None) -> None:
        self._gait_on = walker.gait_on
        self._scene = walker.scene
        self._fps = walker.fps
        self._height = float(start[1])
        self._state = End(heading, is_at_rest=False)
        self.frame = 0
        """The last that is planned."""
        self.places: Places = np.tile(start[XZ], (frames, 1))
        self.headings: Float[np.ndarray, " frames"] = np.full(frames, heading or 0.0)
        self.is_led = np.zeros(frames, bool)
        self.is_stop = np.zeros(frames, bool)
        self.is_waiting = np.zeros(frames, bool)
        """Where the prompt travels, but the body has had to stop."""
        self.unreached: list[Stop] = []
        self.changed_curves: list[Route] = []
        self.notes: list[str] = []

    def _track(self, places: Places) -> Track:
        return Track.through(places, self._scene, self._height)

    def _passage_to(self, stop: Stop, straight: Track) -> Passage | None:
        """The way to the stop, or None if the straight line will do."""
        scene = self._scene
        target = stop.target
        if not isinstance(scene, SetScene):
            return None
        build = scene.survey.build
        if not target.aloft:
            target = Target(scene.floor_at(target.point))
        above_floor = target.point[1] - straight.points[-1, 1]
        if -build.climb < above_floor < (HIGHEST_REACH_SHARE * build.height if target.aloft else build.climb):
            width = build.half_width + _WANDERING_METRES
            if straight.length < SHUFFLE_METRES or not scene.blocked(straight, width).any():
                return None
        return scene.passage(straight.points[0], target)

    def _along_curve(self, stop: Stop, curve: Route) -> tuple[Track, bool]:
        places = curve.course[:, XZ]
        is_displaced = (
            bool(self.unreached) and np.linalg.norm(places[0] - self.places[self.frame]) > SHUFFLE_METRES
        )
        if is_displaced:  # The body never got to its start, so it goes the same way from where it is.
            places = places - places[0] + self.places[self.frame]
            self.unreached.append(stop)
        track, goes_round, stops_short = cleared(self._track(places), self._scene)
        if stops_short:
            self.unreached.append(stop)
            self.notes.append(
                f"{curve.name} runs into the set with no way round, so the character stops there."
            )
        elif goes_round:
            self.notes.append(
                f"{curve.name} runs into the set, so the character goes round what is in its way."
            )
        return track, goes_round or stops_short or bool(is_displaced)

    def _course_to(self, stop: Stop) -> tuple[Track, bool]:
        """The track to the stop, and whether it is other than the model would take by itself."""
        if stop.curve:
            return self._along_curve(stop, stop.curve)
        straight = self._track(np.array([self.places[self.frame], stop.target.point[XZ]]))
        passage = self._passage_to(stop, straight)
        if passage is None:
            within_reach = max(straight.length - stop.target.reach, 0)
            return self._track(straight.at(np.array([0, within_reach]))[:, XZ]), False
        if not passage.arrives:
            self.unreached.append(stop)
            self.notes.append(
                f"{stop.name} cannot be reached: the set has no way there that the character fits through."
            )
        return self._track(passage.places), True

    def go_to(self, stop: Stop, following: Stop | None, must_be_led: bool) -> None:
        """Plan the way to the stop, and the frames that it lasts."""
        frames = range(self.frame, stop.frames.start + 1)
        if len(frames) == 1:
            self._stay(
                stop, self.places[self.frame] if stop.target.reach else stop.places[0], keeps_place=False
            )
            return
        track, is_changed = self._course_to(stop)
        furthest = TOP_SPEED * (len(frames) - 1) / self._fps + SHUFFLE_METRES
        if is_changed and track.length > furthest:
            if stop not in self.unreached:
                self.unreached.append(stop)
                self.notes.append(f"{stop.name} is too far for its time, by the way round through the set.")
            track = self._track(track.places[track.metres <= furthest / _OUT_OF_TIME_HASTE])
        if is_changed or must_be_led or len(track.steep_parts):
            self._lead_to(stop, following, track, frames)
        else:
            heading = float(track.headings_at(track.length)) if track.length > SHUFFLE_METRES else None
            self._take(track, np.linspace(0, track.length, len(frames)), frames)
            self._state = End(heading, is_at_rest=False)
        keeps_place = is_changed and (stop.target.reach > 0 or stop in self.unreached)
        self._stay(stop, track.places[-1], keeps_place)

    def _stay(self, stop: Stop, arrival: Float[np.ndarray, " 2"], keeps_place: bool) -> None:
        """The stop's own frames. The body goes along with what is pinned, unless that stays within its reach."""
        moves = stop.places - stop.places[0]
        is_unreached = stop in self.unreached
        if is_unreached or np.linalg.norm(moves, axis=1).max() < 2 * stop.target.reach:
            moves = np.zeros_like(moves)
        self.places[stop.frames.start :] = arrival + moves[-1]
        self.places[stop.frames] = arrival + moves
        self.headings[stop.frames.start :] = self.headings[stop.frames.start]
        self.is_stop[stop.frames] = True
        self.is_waiting[stop.frames] |= is_unreached
        self.frame = stop.frames[-1]
        if moves.any():
            self._height = self._track(self.places[stop.frames]).points[-1, 1]
        elif keeps_place:
            margin = round(_STAYING_SECONDS * self._fps)
            is_there = np.linalg.norm(self.places - arrival, axis=1) < _WANDERING_METRES
            around = slice(max(stop.frames.start - margin, 0), stop.frames.stop)
            self.is_led[around] |= is_there[around]

        heading = self._state.heading if stop.last_heading is None or is_unreached else stop.last_heading
        is_at_rest = self._state.is_at_rest
        if len(moves) > 1:
            is_at_rest = bool(np.linalg.norm(moves[-1] - moves[-2]) * self._fps < SLOWEST_GAIT)
        self._state = End(heading, is_at_rest)

    def _take(self, track: Track, metres: pacing.Metres, frames: range) -> None:
        self.places[frames] = track.at(metres)[:, XZ]
        self.headings[frames] = track.headings_at(metres)
        self._height = float(track.at(metres[-1])[1])
        self.frame = frames[-1]

    def _end_at(self, stop: Stop, following: Stop | None, track: Track) -> End:
        if stop in self.unreached:
            return End(None, is_at_rest=True)
        if stop.target.reach:
            towards_the_pin = float(np.arctan2(*(stop.target.point[XZ] - track.places[-1])))
            return End(towards_the_pin if stop.heading is None else stop.heading, is_at_rest=True)
        stays = (
            following is not None and np.linalg.norm(following.places[0] - stop.places[0]) < SHUFFLE_METRES
        )
        is_held = len(stop.frames) > 1 and np.ptp(stop.places[:2], axis=0).max() * self._fps < SLOWEST_GAIT
        return End(stop.heading, bool(stays or is_held or (stop.curve and stop.curve.ease_out)))

    def _lead_to(self, stop: Stop, following: Stop | None, track: Track, frames: range) -> None:
        gaits = self._gait_on(frames[1:])
        facing = facing_from_travel(gaits)
        start = self._state
        if stop.curve:
            self.changed_curves.append(stop.curve)
            start = End(start.heading, start.is_at_rest or stop.curve.ease_in > 0)
            if stop.heading is not None:  # The curve's own headings say how it is walked.
                facing = stop.heading - float(np.arctan2(*np.diff(stop.curve.course[-2:, XZ], axis=0)[0]))
        leg = timed_leg(track, gaits, facing, start, self._end_at(stop, following, track), self._fps)
        self._take(track, leg.metres, frames)
        self._face(frames, leg.headings)
        self.is_led[frames] |= leg.is_under_way | leg.is_waiting
        self.is_waiting[frames] |= leg.is_waiting
        self._state = End(float(leg.headings[-1]), leg.ends_at_rest)

    def _face(self, frames: range, headings: Float[np.ndarray, " n"]) -> None:
        self.headings[frames] = gaussian_smoothed(headings[:, None], _HEADING_SECONDS * self._fps)[:, 0]

    def _carried_on(self, places: Places, metres: float) -> Track:
        """The track through the places and this far beyond the last."""
        walked = Track.through(places, LEVEL_GROUND, None)
        beyond = walked.places[-1] + metres * _ahead(float(walked.headings_at(walked.length)))
        return self._track(np.r_[walked.places, [beyond]])

    def _troubles(self, track: Track) -> Float[np.ndarray, " n"]:
        """How far along the track it meets obstacles, steps and steep slopes."""
        return np.r_[track.metres[blocked_on(track, self._scene)], track.steep_parts]

    def straight_on(self, pace: float) -> FreeWalk:
        """The walk of a body that goes straight ahead from the last planned frame."""
        heading = self.headings[self.frame] if self._state.heading is None else self._state.heading
        seconds = (np.arange(len(self.places)) - self.frame) / self._fps
        return FreeWalk(pace * seconds[:, None] * _ahead(heading), np.full(len(seconds), heading))

    def _travel_of(self, walk: FreeWalk) -> tuple[Places, Float[np.ndarray, " steps"]]:
        """The places through which the walk would travel from here on, and each frame's step towards them."""
        places = walk.places[self.frame :] - walk.places[self.frame] + self.places[self.frame]
        steps = np.diff(metres_along(places))
        travels = steps * self._fps > SLOWEST_GAIT
        return places[np.r_[True, travels]], steps * travels

    def is_troubled(self, walk: FreeWalk) -> bool:
        """Whether the walk would meet obstacles, steps or steep slopes after the last planned frame."""
        places, steps = self._travel_of(walk)
        return (
            steps.sum() > SHUFFLE_METRES
            and len(self._troubles(self._carried_on(places, _ARRIVING_METRES))) > 0
        )

    def carry_on(self, walk: FreeWalk) -> None:
        """Plan the rest as near to this walk as the set allows."""
        frames = range(self.frame, len(self.places))
        headings = walk.headings
        own, steps = self._travel_of(walk)
        travels = steps > 0
        as_taken = self._carried_on(own, _ARRIVING_METRES)
        heading = headings[self.frame] if self._state.heading is None else self._state.heading
        ahead = self._carried_on(_without_drift(own, heading), _LOOK_AHEAD_METRES)
        track, _goes_round, stops_short = cleared(ahead, self._scene, as_taken.length)
        metres = pacing.no_faster_than(track, steps, stops_short, self._fps)
        self._take(track, metres, frames)
        # The body keeps its own turn from the way that it travels.
        own_travel = as_taken.headings_at(np.r_[0, steps.cumsum()])
        facing = gaussian_smoothed(
            np.unwrap(headings[frames] - own_travel)[:, None], _FACING_SECONDS * self._fps
        )
        travel = (
            self.headings[frames] if track.length > SHUFFLE_METRES else own_travel[[0]].repeat(len(frames))
        )
        self._face(frames, np.unwrap(travel) + facing[:, 0])
        self.is_led[frames[1:]] |= travels
        self.is_waiting[frames[1:]] = travels & stops_short & (metres[1:] > track.length - _WANDERING_METRES)
        if self.is_waiting[frames].any():
            self.notes.append(
                "The set is in the way, so the character stops. Add a waypoint to lead it round."
            )

    def strays(self, places: Places) -> bool:
        """Whether a body that took these places ran into the set, or met steps, on a leg that was not led."""
        walked = places[: self.frame + 1]
        troubles = self._troubles(Track.through(walked, self._scene, None))
        frames = metres_along(walked).searchsorted(troubles).clip(max=self.frame)
        return not (self.is_led | self.is_stop)[frames].all()
