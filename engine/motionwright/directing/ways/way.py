"""`Way`: a shot's goals and ground as the model is shown them, and as the solve is then given them.

The model moves on level ground with nothing in its way. Here the journey, the footsteps on stairs and the seat
become goals for it, and its take is lifted onto the real floor. Frames are at the output rate, lead-in included.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ...body.contacts import contacts_of
from ...body.motion import Motion
from ...body.skeleton import BODY_PARTS, UP, XZ
from ...finishing.fitting import Body
from ...pins.goals import Goals
from ...sampling.model import TextModel
from ...sets.footfalls import Shoe
from ...sets.footsteps import Footsteps
from ...sets.stepping import StepPlanner
from ...sets.tracks import Track, metres_along
from ...sets.walk_map import Point
from ...solve.scene import Scene
from ..acting.script import Script
from ..blocks import Block
from ..gait import Gait, gait_of
from ..gait_words import STANDING, WALKING, takes_a_seat
from ..paths import Route
from ..root_plan import starting_heading
from ..terrain import (
    climbing,
    floors_underfoot,
    lifts_for,
    on_level_ground,
    path_of_feet,
    raise_onto_ground,
    scene_under,
    simplest,
)
from .detours import blocked_on
from .frame_prompts import blocks_of, climbing_prompts, prompts_by_frame
from .journey import FreeWalk, Journey, Walker
from .leading import leading_pins, planted_foot
from .places import has_heights, scene_of
from .sitting import Sitting, hanging_feet
from .stops import stops_of, within_curves

CONTEXT = "The motion that is kept"
"""The name of goals that only tell the way where the body is. Neither the model nor the solve is given them."""

_BRISK_PACE = 1.6
"""Metres a second. What a faster gait meets beyond where this would get is found in its first take."""
_STRAIGHT_SHARE = 0.95
"""Of the ground that a gait covers, what lies straight ahead if it does not turn."""
_BESIDE_OWN_PINS_SECONDS = 0.3
"""The plan keeps this far from the user's pins on the same part."""


@dataclass(frozen=True, eq=False)
class Way:
    """The way of a shot on level ground, or on ground that is only known from a motion's own feet."""

    script: Script
    asked: Goals
    scene: Scene

    @property
    def blocks(self) -> list[Block]:
        """What the model is told."""
        return list(self.script.blocks)

    @property
    def goals(self) -> Goals:
        """For the solve."""
        return self.asked

    @property
    def level_goals(self) -> Goals:
        """For the model."""
        return on_level_ground(self.asked, self.scene)

    def corrected(self, take: Motion) -> "Way | None":
        """A way to sample again, if this take of it runs into something that nobody had foreseen."""
        return None

    def on_ground(self, take: Motion) -> tuple[Motion, Scene]:
        """The take lifted onto the floor, and the scene to solve it in."""
        return raise_onto_ground(take, self.scene), self.scene

    def still_asked(self, goals: Goals, lead: int) -> Goals:
        """Of goals that count from the end of the lead-in, those that are misses if they are not met."""
        return goals


@dataclass(frozen=True, eq=False)
class LoopWay(Way):
    """A loop in a set. It follows the floor, but no detour or flight of stairs would repeat."""

    def on_ground(self, take: Motion) -> tuple[Motion, Scene]:
        lifted = raise_onto_ground(take, self.scene)
        track = Track.through(path_of_feet(lifted.cycled(len(lifted) + 1)), self.scene, None)
        cycles = np.concatenate([track.points + cycle * np.asarray(lifted.stride) for cycle in range(-3, 4)])
        if blocked_on(track, self.scene).any():
            lifted = lifted.with_notes("The loop runs into the set. A loop does not go round obstacles.")
        return lifted, self.scene.along(cycles)


@dataclass(frozen=True, eq=False)
class Traveller:
    """Who goes the way."""

    body: Body
    start: Point
    fps: float
    model: TextModel


@dataclass(frozen=True, eq=False)
class PlannedWay(Way):
    """The way through a set, over a route's heights or to a seat."""

    traveller: Traveller
    frames: int
    is_new: bool = True
    """If not, it is part of a motion whose posture the model has been shown and has kept to."""
    leads_all: bool = False
    """Whether even the stretches that look clear are led."""
    free_walk: FreeWalk | None = None
    """What the model did after the last stop, if that ran into something."""
    climbing: frozenset[str] = frozenset()
    """The prompts that were seen to climb by themselves."""

    @cached_property
    def _sittings(self) -> list[Sitting]:
        return self.script.of_kind(Sitting)

    @cached_property
    def _curves(self) -> list[Route]:
        curves = [route for route in self.script.of_kind(Route) if route.is_followed_curve]
        return [replace(curve, end=self.frames - 1) if curve.end is None else curve for curve in curves]

    @cached_property
    def _prompts(self) -> np.ndarray:
        """The model's prompt on each frame, as far as it is known before the journey."""
        return prompts_by_frame(self.script, self.frames, self.climbing)

    def _gait_on(self, frames: range) -> list[Gait]:
        on_the_spot = Gait(np.zeros(2), 0.0, None)
        gaits = {
            prompt: gait_of(self.traveller.model, prompt)
            if prompt and not takes_a_seat(prompt)
            else on_the_spot
            for prompt in set(self._prompts[frames])
        }
        return [gaits[prompt] for prompt in self._prompts[frames]]

    def _as_if_standing(self) -> Goals:
        """The goals with the pelvis before its seat, from when it sits down to when it has got up."""
        goals = self.asked
        for sitting in self._sittings:
            standing = replace(sitting, frame=sitting.frames[0], until=sitting.frames[-1])
            standing = replace(
                standing, position=sitting.place.standing * (1, 0, 1) + sitting.place.hips[1] * UP
            )
            goals = Goals.joined([goals[~np.isin(goals.frame, sitting.frames)], Goals.of([standing])])
        return goals

    @cached_property
    def _journey(self) -> Journey:
        traveller = self.traveller
        goals = self._as_if_standing()
        stops = stops_of(goals, self._curves, self.frames, traveller.fps)
        starts_on_a_curve = any(curve.start == 0 for curve in self._curves)
        heading = None if starts_on_a_curve else starting_heading(goals, 0.0)
        start = traveller.start.copy()
        if stops and stops[0].frames[0] == 0 and not stops[0].target.reach:
            start[XZ] = stops[0].places[0]
        journey = Journey(Walker(self.scene, traveller.fps, self._gait_on), self.frames, start, heading)
        sits_at = [sitting.frames[0] for sitting in self._sittings]
        for stop, following in zip(stops, [*stops[1:], None], strict=False):
            is_seat = any(frame in stop.frames for frame in sits_at)
            journey.go_to(stop, following, self.leads_all or is_seat)
        if walk := self.free_walk or self._foreseen_walk(journey):
            journey.carry_on(walk)
        return journey

    def _foreseen_walk(self, journey: Journey) -> FreeWalk | None:
        """The walk after the last stop, if it is sure to go straight ahead and into something. It saves a take."""
        prompts = set(self._prompts[journey.frame + 1 :])
        if len(prompts) != 1 or not (self.script.blocks[-1].bearing == 0 or WALKING in prompts):
            return None
        if not journey.is_troubled(journey.straight_on(_BRISK_PACE)):
            return None
        (gait,) = self._gait_on(range(self.frames - 1, self.frames))
        walk = journey.straight_on(gait.speed)
        _sideways, forward = gait.velocity
        return walk if forward > _STRAIGHT_SHARE * gait.pace and journey.is_troubled(walk) else None

    def _near(self, rows: Bool[np.ndarray, " n"]) -> Bool[np.ndarray, " frames"]:
        """The frames on or beside those of these goals."""
        has_goal = np.zeros(self.frames, bool)
        has_goal[self._kept.frame[rows]] = True
        return ndimage.maximum_filter1d(
            has_goal, 2 * round(_BESIDE_OWN_PINS_SECONDS * self.traveller.fps) + 1
        )

    def _is_replaced(self, goals: Goals) -> Bool[np.ndarray, " n"]:
        """The pins along curves whose course or pace has changed."""
        curves = self._journey.changed_curves
        return within_curves(goals, curves) & np.isin(goals.label, [curve.name for curve in curves])

    @cached_property
    def _kept(self) -> Goals:
        """The user's goals, less those that could only be met by walking through the set."""
        is_dropped = self._is_replaced(self.asked)
        for stop in self._journey.unreached:
            is_dropped |= np.isin(self.asked.frame, stop.frames) & self.asked.fixes_xz
        return self.asked[~is_dropped]

    @cached_property
    def _track(self) -> Track:
        journey = self._journey
        return Track.through(journey.places[: journey.frame + 1], self.scene, self.traveller.start[1])

    @cached_property
    def _footsteps(self) -> Footsteps:
        journey = self._journey
        if not len(self._track.risers):
            return Footsteps.none(self.frames)
        planned = slice(journey.frame + 1)
        metres = metres_along(journey.places[planned])
        shoe = Shoe.of(self.traveller.body)
        planner = StepPlanner(
            self._track, metres, journey.headings[planned], self.traveller.fps, self.scene, shoe
        )
        steps = planner.planned(self.frames, *planted_foot(self.asked, journey, self.script.frames.start))
        legs = [BODY_PARTS["left_leg"], BODY_PARTS["right_leg"]]
        is_free = ~np.column_stack([self._near(np.isin(self._kept.joint, leg)) for leg in legs])
        for sitting in self._sittings:
            is_free[sitting.frames] = False
        return steps.only(is_free)

    @cached_property
    def _leading_pins(self) -> Goals:
        is_led = self._journey.is_led | self._footsteps.is_planned.any(1)
        is_placed = self._near(self._kept.on_pelvis & self._kept.fixes_xz)
        return leading_pins(
            self._journey, is_led, is_placed, self._near(self._kept.fixes_heading), self.traveller.fps
        )

    @cached_property
    def _reached_seats(self) -> list[Sitting]:
        unreached = [stop.frames for stop in self._journey.unreached]
        return [each for each in self._sittings if not any(each.frame in frames for frames in unreached)]

    @property
    def blocks(self) -> list[Block]:
        prompts = np.where(self._journey.is_waiting, STANDING, self._prompts)
        return blocks_of(prompts, self.script, self.traveller.fps)

    @property
    def goals(self) -> Goals:
        return Goals.joined([self._kept[self._kept.label != CONTEXT], self._footsteps.goals()])

    @property
    def level_goals(self) -> Goals:
        level = on_level_ground(self._kept, self.scene.along(self._track.points))
        floors = self._track.at(metres_along(self._journey.places))[level.frame, 1]
        has_no_place = level.fixes_height & ~level.fixes_xz
        level = replace(level, position=level.position - (has_no_place * floors)[:, None] * UP)
        hints = [self._leading_pins, self._footsteps.level_goals()]
        for sitting in self._reached_seats:
            on_its_floor = self._kept.position - sitting.place.standing * UP
            on_its_floor[np.isin(level.frame, sitting.seated)] -= sitting.beyond_a_chair
            is_there = np.isin(level.frame, sitting.frames)[:, None]
            level = replace(level, position=np.where(is_there, on_its_floor, level.position))
            hints.append(sitting.level_hints(self.traveller.body, self.traveller.fps))
        return Goals.joined([*hints, level[level.label != CONTEXT]])

    def corrected(self, take: Motion) -> Self | None:
        journey = self._journey
        walk = FreeWalk(path_of_feet(take), take.headings)
        climbs = climbing_prompts(take, self._prompts, self._kept)
        strays = journey.frame > 0 and journey.strays(walk.places)
        is_troubled = not climbs and journey.is_troubled(walk)
        if not (climbs or strays or is_troubled):
            return None
        return replace(self, leads_all=strays, free_walk=walk if is_troubled else None, climbing=climbs)

    def on_ground(self, take: Motion) -> tuple[Motion, Scene]:
        steps = self._footsteps
        scene, floor = scene_under(take, self.scene.along(self._track.points))
        floors = np.where(steps.is_planned, steps.floors, floors_underfoot(take, scene, floor))
        onto_seats = np.zeros_like(take.root)
        for sitting in self._reached_seats:
            floors[sitting.frames] = sitting.place.standing[1]
            onto_seats += sitting.shifts(take)
        contacts = np.where(steps.is_planned[..., None], steps.contacts, contacts_of(take).reshape(-1, 2, 2))
        contacts[hanging_feet(take, onto_seats)] = False
        lifts = lifts_for(floors, take.fps)
        take = climbing(take, lifts) if self.is_new else take
        lifted = replace(take.moved(shift=lifts[:, None] * UP + onto_seats), contacts=contacts.reshape(-1, 4))
        return lifted.with_notes(*self._journey.notes, *steps.notes), simplest(scene, lifted, floors)

    def still_asked(self, goals: Goals, lead: int) -> Goals:
        return goals[~self._is_replaced(goals.delayed(lead))]


def _delayed(script: Script, lead: int) -> Script:
    """The script's curves and sittings, on the frames of a motion that has this many more at its start."""
    curves = [
        replace(route, start=route.start + lead, end=None if route.end is None else route.end + lead)
        for route in script.of_kind(Route)
        if route.is_followed_curve
    ]
    sittings = [sitting.delayed(lead) for sitting in script.of_kind(Sitting)]
    return script.after_lead_in(lead).with_directions([*curves, *sittings])


def find_way(script: Script, goals: Goals, ground: Scene, traveller: Traveller, lead: int, loop: bool) -> Way:
    """The way to goals that count from a lead-in of this many frames. `ground` is the scene if there is no set."""
    in_set = scene_of(script.directions, traveller.body, traveller.start)
    if loop:
        return LoopWay(script, goals, in_set) if in_set else Way(script, goals, ground)
    if not (in_set or has_heights(script.directions)):
        return Way(script, goals, ground)
    if in_set:
        traveller = replace(traveller, start=np.asarray(in_set.ground)[0])
    return PlannedWay(_delayed(script, lead), goals, in_set or ground, traveller, lead + len(script.frames))
