"""`Journey`: where on the floor the body is on each frame, planned from one stop to the next.

A stretch that is straight, clear and without steps is left to the model. Any other is *led*: its places and
headings are settled here, and shown to the model.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ...body.easing import smoothstep
from ...body.skeleton import XZ
from ...body.smoothing import gaussian_smoothed
from ...sets.scene import SetScene
from ...sets.tracks import Places, Track, metres_along
from ...sets.walk_map import Passage, Point
from ...solve.scene import Scene
from ..gait import Gait
from ..paths import Route
from . import pacing
from .detours import blocked_on, cleared
from .stops import Stop

_SHUFFLE_METRES = 0.3
"""A shorter way needs no planning."""
_WANDERING_METRES = 0.12
"""How far from a straight line a body strays that is only told where to end up."""
_STOREY_METRES = 1.2
_SLOWEST_GAIT = 0.3
"""Metres a second. A slower block is done on the spot."""
_HURRY = 1.7
"""How much faster than usual the travelling blocks go before the others have to help."""
_SHARP_TURN = np.radians(60)
"""A body that must turn by more does so from rest."""
_HALF_TURN_SECONDS = 1.1
_ON_THE_SPOT_SHARE = 0.45
"""Of a sharp turn's time, what is spent without travelling."""
_EASE_SECONDS = 0.5
"""From rest to full stride, or back."""
_HEADING_SECONDS = 0.2
_LOOK_AHEAD_METRES = 3.0
"""A free walk is carried on this far, so that a way round what it ends at can be found."""
_ARRIVING_METRES = 0.4
"""A free walk that ends this near to an obstacle has run into it."""


def _wrapped(angle: float) -> float:
    return float((angle + np.pi) % (2 * np.pi) - np.pi)


def _turning_seconds(angle: float) -> float:
    return _EASE_SECONDS + _HALF_TURN_SECONDS * abs(angle) / np.pi


@dataclass(frozen=True)
class Walker:
    """Whose journey it is, and where."""

    scene: Scene
    fps: float
    gait_on: Callable[[range], list[Gait]]
    """The gait of the prompt on each of these frames."""


class Journey:
    def __init__(self, walker: Walker, frames: int, start: Point, heading: float | None) -> None:
        self._walker = walker
        self._scene = walker.scene
        self._fps = walker.fps
        self.places: Places = np.tile(start[XZ], (frames, 1))
        self.headings: Float[np.ndarray, " frames"] = np.full(frames, heading or 0.0)
        self.is_led: Bool[np.ndarray, " frames"] = np.zeros(frames, bool)
        self.is_stop = np.zeros(frames, bool)
        self.is_held_up = np.zeros(frames, bool)
        """Where the prompt travels, but the body has had to stop."""
        self.frame = 0
        """The last that is planned."""
        self.unreached: list[Stop] = []
        self.changed_curves: list[Route] = []
        self.notes: list[str] = []
        self._height = float(start[1])
        self._heading = heading
        self._is_at_rest = False

    @property
    def _here(self) -> Point:
        return np.insert(self.places[self.frame], 1, self._height)

    def _track(self, places: Places) -> Track:
        return Track.through(places, self._scene, self._height)

    def _passage_to(self, stop: Stop, straight: Track) -> Passage | None:
        """The way to the stop, or None if the straight line will do."""
        scene = self._scene
        if not isinstance(scene, SetScene) or straight.length < _SHUFFLE_METRES + stop.target.reach:
            return None
        above_floor = stop.target.point[1] - straight.points[-1, 1]
        is_on_this_floor = abs(above_floor - stop.target.aloft * _STOREY_METRES) <= _STOREY_METRES * 1.1
        if (
            is_on_this_floor
            and not scene.blocked(straight, scene.survey.build.half_width + _WANDERING_METRES).any()
        ):
            return None
        return scene.passage(self._here, stop.target)

    def _course_to(self, stop: Stop) -> tuple[Track, bool]:
        """The track to the stop, and whether it is other than the model would take by itself."""
        if stop.curve:
            track, goes_round, stops_short = cleared(self._track(stop.curve.course[:, XZ]), self._scene)
            if stops_short:
                self.unreached.append(stop)
                self.notes.append(
                    f"{stop.name} runs into the set with no way round, so the character stops there."
                )
            elif goes_round:
                self.notes.append(
                    f"{stop.name} runs into the set, so the character goes round what is in its way."
                )
            return track, goes_round or stops_short

        straight = self._track(np.array([self.places[self.frame], stop.target.point[XZ]]))
        passage = self._passage_to(stop, straight)
        if passage is None:
            return self._track(
                straight.at(np.array([0, max(straight.length - stop.target.reach, 0)]))[:, XZ]
            ), False
        if not passage.arrives:
            self.unreached.append(stop)
            self.notes.append(
                f"{stop.name} cannot be reached: the set has no way there that the character fits through."
            )
        return self._track(passage.places), True

    def go_to(self, stop: Stop, following: Stop | None, must_be_led: bool) -> None:
        """Plan the way to the stop, and the frames that it lasts."""
        frames = range(self.frame, stop.frames.start + 1)
        arrival = self.places[self.frame] if stop.target.reach else stop.places[0]
        if len(frames) > 1:
            track, is_changed = self._course_to(stop)
            arrival = track.places[-1]
            if is_changed or must_be_led or len(track.risers):
                self._lead_to(stop, following, track, frames)
            else:
                self._take(track, np.linspace(0, track.length, len(frames)), frames)
                self._heading = (
                    float(track.headings_at(track.length)) if track.length > _SHUFFLE_METRES else None
                )
        self._stay(stop, arrival)

    def _stay(self, stop: Stop, arrival: Float[np.ndarray, " 2"]) -> None:
        """The stop's own frames. The body goes along with what is pinned, unless that stays within its reach."""
        moves = stop.places - stop.places[0]
        is_unreached = stop in self.unreached
        if is_unreached or (
            stop.target.reach and np.linalg.norm(moves, axis=1).max() < 2 * stop.target.reach
        ):
            moves = np.zeros_like(moves)
        during = slice(stop.frames.start, stop.frames.stop)
        self.places[stop.frames.start :] = arrival + moves[-1]
        self.places[during] = arrival + moves
        self.headings[during] = self.headings[stop.frames.start]
        self.is_led[during] |= is_unreached
        self.is_held_up[during] |= is_unreached
        self.is_stop[during] = True
        self._height = self._track(self.places[during]).points[-1, 1] if moves.any() else self._height
        self.frame = stop.frames[-1]
        if stop.last_heading is not None and not is_unreached:
            self._heading = stop.last_heading
        if len(moves) > 1:
            self._is_at_rest = np.linalg.norm(moves[-1] - moves[-2]) * self._fps < _SLOWEST_GAIT

    def _take(self, track: Track, metres: pacing.Metres, frames: range) -> None:
        self.places[frames] = track.at(metres)[:, XZ]
        self.headings[frames] = track.headings_at(metres)
        self._height = float(track.at(metres[-1])[1])
        self.frame = frames[-1]
        self._is_at_rest = False

    def _facing_from_travel(self, gaits: Sequence[Gait]) -> float:
        """The whole quarter turns by which these gaits face away from where they go, as a backward walk does."""
        x, z = np.sum([gait.velocity for gait in gaits], axis=0)
        return -float(np.round(np.arctan2(x, z) / (np.pi / 2)) * np.pi / 2)

    def _efforts(self, track: Track, frames: range) -> tuple[Float[np.ndarray, " frames-1"], float, float]:
        """How much of the way each step of a frame is to bear, the pace on the level, and the facing from travel."""
        gaits = self._walker.gait_on(frames[1:])
        paces = np.array([gait.pace for gait in gaits])
        travels = paces > _SLOWEST_GAIT
        pace = float(np.median(paces[travels])) if travels.any() else pacing.WALKING_PACE
        lacking = pacing.easy_seconds(track, pace) / _HURRY * self._fps - travels.sum()
        helping = np.clip(lacking / max((~travels).sum(), 1), 0, 1) if travels.any() else 1
        return np.where(travels, 1.0, max(helping, 1e-6)), pace, self._facing_from_travel(gaits)

    def _lead_to(self, stop: Stop, following: Stop | None, track: Track, frames: range) -> None:
        efforts, pace, facing = self._efforts(track, frames)
        final = stop.heading
        if stop in self.unreached:
            final = None
        elif final is None and stop.target.reach:
            final = float(np.arctan2(*(stop.target.point[XZ] - track.places[-1])))
        setting_off = float(track.headings_at(0.0)) + facing
        arriving = float(track.headings_at(track.length)) + facing
        if stop.curve and final is not None:  # The curve's own headings say how it is walked.
            facing += final - arriving
            setting_off, arriving = setting_off + final - arriving, final
        if track.length < _SHUFFLE_METRES:
            setting_off = arriving = self._heading if self._heading is not None else final or 0.0
        first_turn = 0.0 if self._heading is None else _wrapped(self._heading - setting_off)
        last_turn = 0.0 if final is None else _wrapped(final - arriving)

        stays = (
            following is not None and np.linalg.norm(following.places[0] - stop.places[0]) < _SHUFFLE_METRES
        )
        is_held = len(stop.frames) > 1 and np.ptp(stop.places[:2], axis=0).max() * self._fps < _SLOWEST_GAIT
        halts = stays or is_held or stop.target.reach > 0 or stop in self.unreached
        halts = halts or bool(stop.curve and stop.curve.ease_out) or abs(last_turn) > _SHARP_TURN
        rests = self._is_at_rest or bool(stop.curve and stop.curve.ease_in) or abs(first_turn) > _SHARP_TURN

        # Turns and ramps belong to the frames in which the body travels.
        busy = np.flatnonzero(efforts > efforts.max() / 2)
        seconds = (np.arange(len(frames)) - busy[0]) / self._fps
        seconds_left = (busy[-1] + 1 - np.arange(len(frames))) / self._fps
        shortened = min(1, (busy[-1] + 1 - busy[0]) / self._fps / (3 * _EASE_SECONDS + _HALF_TURN_SECONDS))
        rests |= busy[0] > 0
        halts |= busy[-1] < len(efforts) - 1
        for applies, times, turn in ((rests, seconds[1:], first_turn), (halts, seconds_left[:-1], last_turn)):
            if applies:
                on_the_spot = _ON_THE_SPOT_SHARE * _HALF_TURN_SECONDS * abs(turn) / np.pi
                efforts = efforts * smoothstep((times / shortened - on_the_spot) / _EASE_SECONDS).clip(1e-6)
        self._take(track, pacing.to_its_end(track, pace, efforts, self._fps), frames)

        headings = np.unwrap(self.headings[frames]) + facing
        if track.length < _SHUFFLE_METRES:
            headings[:] = arriving
        headings += first_turn * smoothstep(1 - seconds / shortened / _turning_seconds(first_turn))
        headings += last_turn * smoothstep(1 - seconds_left / shortened / _turning_seconds(last_turn))
        self._lead(frames, headings, efforts > 0.01, halts)
        self.is_led[frames[0] + busy[0] : frames[0] + busy[-1] + 2] = True
        if stop.curve:
            self.changed_curves.append(stop.curve)

    def _lead(
        self, frames: range, headings: np.ndarray, is_led: Bool[np.ndarray, " frames-1"], halts: bool
    ) -> None:
        self.headings[frames] = gaussian_smoothed(headings[:, None], _HEADING_SECONDS * self._fps)[:, 0]
        self.is_led[frames[1:]] |= is_led
        self._heading = float(headings[-1])
        self._is_at_rest = halts

    def carry_on(self, places: Places, headings: Float[np.ndarray, " frames"]) -> bool:
        """Whether the rest had to be planned, for a body that took these places and headings when left to itself."""
        frames = range(self.frame, len(self.places))
        own = places[frames] - places[self.frame] + self.places[self.frame]
        steps = np.diff(metres_along(own))
        travels = steps * self._fps > _SLOWEST_GAIT
        if steps[travels].sum() < _SHUFFLE_METRES:
            return False
        walked = self._track(own[np.r_[True, travels]])
        onward = walked.headings_at(walked.length)
        beyond = walked.places[-1] + _LOOK_AHEAD_METRES * np.array([np.sin(onward), np.cos(onward)])
        longer = self._track(np.r_[walked.places, [beyond]])
        within = walked.length + _ARRIVING_METRES
        track, goes_round, stops_short = cleared(longer, self._scene, within)
        if not (goes_round or stops_short or (track.risers < within).any()):
            return False
        if stops_short:
            self.notes.append(
                "The set is in the way, so the character stops. Add a waypoint to lead it round."
            )

        # The body keeps its own turn from the way that it travels.
        at_first = walked.headings_at(np.r_[0, (steps * travels).cumsum()])
        facing = gaussian_smoothed(
            np.unwrap(headings[frames] - at_first)[:, None], _EASE_SECONDS * self._fps
        )[:, 0]
        metres = pacing.no_faster_than(track, steps * travels, stops_short, self._fps)
        self._take(track, metres, frames)
        if track.length < _SHUFFLE_METRES:
            self.headings[frames] = at_first[0]
        self._lead(frames, np.unwrap(self.headings[frames]) + facing, travels, stops_short)
        self.is_held_up[frames[1:]] = travels & (metres[1:] > track.length - _WANDERING_METRES) & stops_short
        return True

    def strays(self, places: Places) -> bool:
        """Whether a body that took these places ran into the set, or met steps, on a stretch that was not led."""
        walked = places[: self.frame + 1]
        track = Track.through(walked, self._scene, None)
        troubles = np.r_[track.metres[blocked_on(track, self._scene)], track.risers]
        frames = metres_along(walked).searchsorted(troubles).clip(max=self.frame)
        return not (self.is_led | self.is_stop)[frames].all()
