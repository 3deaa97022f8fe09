"""The root plan: when the body is where, decided before any window is sampled.

A window sees only its own frames, so the plan gives each a waypoint on the way to the pins beyond it. That way
is covered by the blocks that travel: "walk, then sit down" arrives, and only then sits.
Frames are the model's, and the ground is level.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.skeleton import FORWARD, HORIZONTAL, XZ
from ..pins.goals import Goals
from ..pins.pin import Pin
from ..sampling.model import TextModel
from .cadence import AS_SAMPLED, Cadence, natural_gait
from .gait import gait_of
from .windows import Window

Point = Float[np.ndarray, " 3"]

_UNKNOWN_PACE = 1.0
"""Metres a second, for a block with no prompt. A lone block is given it too, since only shares count."""
_SLOWEST_GAIT = 0.5
"""Metres a second. A slower block is done on the spot, so the body must be in place before it starts."""
_HURRY = 1.5
"""How much faster than usual the travelling blocks go before the others have to help."""
_SHORTEST_WAY_SECONDS = 1.0
"""A window whose own last pin is closer to its end than this needs no waypoint."""
_TURNING_SECONDS = 0.75
"""What a body needs to turn round."""
_ARMS_REACH_METRES = 0.5
"""How far short of a pinned hand or head the body stops."""
_HIGHEST_SEAT_METRES = 0.75
"""A pelvis pinned lower than this, with a heading, is taken to be sitting."""
_BEFORE_A_SEAT_METRES = 0.35
"""How far in front of a seat the body stands before it sits."""


@dataclass(frozen=True)
class PlannedWindow:
    """A window, with the goals that the plan adds for its last frame."""

    window: Window
    arrival: Goals


@dataclass(frozen=True)
class RootPlan:
    windows: list[PlannedWindow]
    goals: Goals
    """The user's."""
    heading: float
    """At the first frame, unless a goal says otherwise."""
    cadence: Cadence = AS_SAMPLED
    """The windows and the goals are on its clock. `cadence.played` puts a take back on the shot's."""

    def goals_of(self, planned: PlannedWindow) -> Goals:
        """All that a window must meet after its lead-in."""
        window = planned.window
        frames = self.goals.frame
        own = self.goals[(frames >= window.start) & (frames < window.stop + window.look_ahead)]
        return Goals.joined([own, planned.arrival])


def starting_place(goals: Goals) -> Point:
    """Where on the floor the pelvis is pinned at frame 0, or else the origin."""
    places = goals.position[(goals.frame == 0) & goals.on_pelvis & goals.fixes_xz]
    return places[-1] * HORIZONTAL if len(places) else np.zeros(3)


def starting_heading(goals: Goals, otherwise: float) -> float:
    """The heading that the pelvis is pinned to at frame 0, if it is."""
    rotations = goals.rotation[(goals.frame == 0) & goals.fixes_heading]
    return float(quaternions.heading(rotations[-1])) if len(rotations) else otherwise


def _heading_pin(frame: int, rotation: Float[np.ndarray, " 4"]) -> Pin:
    return Pin("pelvis", frame, rotation=quaternions.yaw(quaternions.heading(rotation)), rotation_axes="y")


def _standing_place(goals: Goals, coming_from: Point) -> Point:
    """Where a body stands to meet one frame's goals without another step."""
    pelvis = goals[goals.on_pelvis & goals.fixes_xz]
    if not len(pelvis):
        way = (goals.position[goals.fixes_xz].mean(0) - coming_from) * HORIZONTAL
        return coming_from + way * max(0, 1 - _ARMS_REACH_METRES / (np.linalg.norm(way) + 1e-9))
    place = pelvis.position[0]
    rotations = goals.rotation[goals.fixes_heading]
    if len(rotations) and pelvis.fixes_height[0] and place[1] < _HIGHEST_SEAT_METRES:
        ahead = quaternions.rotate(quaternions.yaw(quaternions.heading(rotations[0])), FORWARD)
        return place + _BEFORE_A_SEAT_METRES * ahead
    return place


class _Planner:
    def __init__(self, windows: Sequence[Window], goals: Goals, model: TextModel) -> None:
        self._goals = goals
        self._model = model
        self._headings = goals[goals.fixes_heading]
        placed = goals[goals.fixes_xz]
        # Of the goals on one frame the pelvis's comes last, so it is the one that a search for the latest finds.
        self._placed = placed[np.lexsort((-placed.joint, placed.frame))]
        self._start = starting_place(goals)

        has_several_blocks = sum(not window.continues_block for window in windows) > 1
        paces = [
            gait_of(model, window.prompt).pace
            if window.prompt and has_several_blocks and len(placed)
            else _UNKNOWN_PACE
            for window in windows
        ]
        self._paces = np.repeat(paces, [window.stop - window.start for window in windows])

    def arrival(self, window: Window) -> Goals:
        """The goals for the last frame that a window samples."""
        stop = window.stop + window.look_ahead
        pins = self._on_the_way(window.start, stop)
        nearby = self._headings[abs(self._headings.frame - stop) < self._model.frames(_TURNING_SECONDS)]
        if len(nearby):
            pins = [pin for pin in pins if pin.rotation is None]
            if nearby.frame.min() >= stop:  # The next window would have no time to turn.
                pins.append(_heading_pin(stop - 1, nearby.rotation[nearby.frame.argmin()]))
        return Goals.of(pins)

    def _on_the_way(self, start: int, stop: int) -> list[Pin]:
        """Where the pelvis is at the frame before `stop`, between the pins on either side of it."""
        passed = int(np.searchsorted(self._placed.frame, stop))
        if passed == len(self._placed):
            return []
        from_frame = self._placed.frame[passed - 1] if passed else 0
        from_place = self._placed.position[passed - 1] if passed else self._start
        if from_frame >= stop - self._model.frames(_SHORTEST_WAY_SECONDS):
            return []

        due = self._placed.frame[passed]
        target = self._goals[self._goals.frame == due]
        is_met_on_the_spot = self._paces[due] < _SLOWEST_GAIT
        aim = (
            _standing_place(target, from_place) if is_met_on_the_spot else target.position[target.fixes_xz][0]
        )

        # What the travelling blocks cannot cover even in a hurry is spread over all the frames.
        steps = _HURRY * self._paces[from_frame:due] / self._model.fps
        steps += max(0, np.linalg.norm((aim - from_place)[XZ]) - steps.sum()) / len(steps)
        if not steps[max(start - from_frame, 0) : stop - 1 - from_frame].any():
            return []  # This window stays where the one before it ends.
        covered = steps[: stop - 1 - from_frame].sum()
        left = steps[stop - from_frame :].sum()
        pins = [
            Pin("pelvis", stop - 1, from_place + covered / (covered + left) * (aim - from_place), axes="xz")
        ]
        if is_met_on_the_spot and not left:
            pins += [
                _heading_pin(stop - 1, rotation) for rotation in target.rotation[target.fixes_heading][:1]
            ]
        return pins


def _planned(windows: Sequence[Window], goals: Goals, model: TextModel) -> list[PlannedWindow]:
    planner = _Planner(windows, goals, model)
    return [PlannedWindow(window, planner.arrival(window)) for window in windows]


def plan_root(windows: Sequence[Window], goals: Goals, heading: float, model: TextModel) -> RootPlan:
    """The plan in which each window is asked only for a pace that its gait has."""
    planned = _planned(windows, goals, model)
    on_the_way = Goals.joined([goals, *(window.arrival for window in planned)])
    natural_windows, cadence = natural_gait(windows, on_the_way, model)
    if cadence is AS_SAMPLED:
        return RootPlan(planned, goals, heading)
    goals = cadence.goals_for_sampling(on_the_way)
    return RootPlan(_planned(natural_windows, goals, model), goals, heading, cadence)
