"""`Way`: a shot's goals and ground as the model is shown them, and as the solve is then given them.

The model moves on level ground with nothing in its way. Here the journey, the footsteps on stairs and the seat
become goals for it, and its take is lifted onto the real floor. Frames are at the output rate, lead-in included.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ...body import quaternions
from ...body.contacts import contacts_of
from ...body.easing import runs
from ...body.motion import Motion
from ...body.skeleton import BODY_PARTS, HIPS, UP, XZ
from ...finishing.fitting import Body
from ...pins.goals import Goals, axis_flags
from ...pins.pin import Pin
from ...sampling.model import TextModel
from ...sets.footfalls import Shoe
from ...sets.footsteps import Footsteps, StepPlanner
from ...sets.tracks import Track, metres_along
from ...sets.walk_map import Point
from ...solve.scene import Scene
from ..acting.script import Script
from ..blocks import Block
from ..gait import Gait, gait_of
from ..gait_words import SITTING_DOWN, STANDING, STANDING_UP, WALKING, gets_up, takes_a_seat, while_seated
from ..paths import Route
from ..root_plan import starting_heading
from ..terrain import (
    floors_underfoot,
    lifts_for,
    on_level_ground,
    path_of_feet,
    raise_onto_ground,
    scene_under,
    simplest,
)
from .detours import blocked_on
from .journey import Journey, Walker
from .sitting import Sitting
from .stops import stops_of, within_curves
from .surroundings import has_heights, reworded, scene_of

CONTEXT = "The motion that is kept"
"""The name of goals that only tell the way where the body is. Neither the model nor the solve is given them."""

_PIN_SECONDS = 0.5
"""A led stretch is shown to the model this often."""
_BESIDE_OWN_PINS_SECONDS = 0.3
"""The plan keeps this far from the user's pins on the same part."""
_SHORTEST_PROMPT_SECONDS = 0.4
_HANGING_METRES = 0.01
"""A body that a high seat lifts by more has its feet off the floor."""
_FLOATING_METRES = 0.15
_FLOATING_SECONDS = 1.0
"""Nothing but a climb keeps the whole body off the floor for this long."""


@dataclass(frozen=True, eq=False)
class Way:
    """The way of a shot on level ground, or on ground that is only known from a motion's own feet."""

    script: Script
    asked: Goals
    """The user's goals, less those that the way could not or does not follow."""
    scene: Scene
    notes: tuple[str, ...] = field(default=(), kw_only=True)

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
    leads_all: bool = False
    """Whether even the stretches that look clear are led."""
    free_take: Motion | None = None
    """What the model did after the last stop, when left to itself."""
    climbing_prompts: frozenset[str] = frozenset()
    """Those that were seen to climb by themselves."""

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
        prompts = np.full(self.frames, self.script.blocks[0].prompt, object)
        for frames, block in self.script.spans:
            prompts[frames] = WALKING if block.prompt in self.climbing_prompts else block.prompt
        for sitting in self._sittings:
            seated = range(sitting.frame, sitting.last + 1)
            prompts[sitting.approach] = WALKING
            prompts[sitting.sitting_down] = [
                prompt if takes_a_seat(prompt) else SITTING_DOWN for prompt in prompts[sitting.sitting_down]
            ]
            prompts[seated] = [
                prompt if gets_up(prompt) else while_seated(prompt) for prompt in prompts[seated]
            ]
            prompts[sitting.getting_up] = STANDING_UP
        return prompts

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
        if self.free_take is not None:
            journey.carry_on(path_of_feet(self.free_take), self.free_take.headings)
        return journey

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

    def _first_side(self) -> int:
        """The foot that is behind at the start, if poses are given there, or else the left."""
        hips = self.asked[(self.asked.frame < self.script.frames.start) & np.isin(self.asked.joint, HIPS)][
            -2:
        ]
        if len(hips) < 2:
            return 0
        thighs = quaternions.rotate(hips.rotation, -UP)[:, XZ]
        heading = self._journey.headings[self.script.frames.start]
        return int((thighs @ (np.sin(heading), np.cos(heading))).argmin())

    @cached_property
    def _footsteps(self) -> Footsteps:
        journey = self._journey
        if not len(self._track.risers):
            return Footsteps.none(self.frames)
        metres = metres_along(journey.places[: journey.frame + 1])
        planner = StepPlanner(
            self._track, metres, self.traveller.fps, self.scene, Shoe.of(self.traveller.body)
        )
        steps = planner.planned(self.frames, self._first_side(), journey.headings[: journey.frame + 1])
        legs = [BODY_PARTS["left_leg"], BODY_PARTS["right_leg"]]
        is_free = ~np.column_stack([self._near(np.isin(self._kept.joint, leg)) for leg in legs])
        for sitting in self._sittings:
            is_free[sitting.frames] = False
        return steps.only(is_free)

    def _pinned_frames(self, led: slice) -> list[int]:
        count = int((led.stop - led.start) / self.traveller.fps / _PIN_SECONDS) + 2
        return np.unique(np.linspace(led.start, led.stop - 1, count).round().astype(int)).tolist()

    @cached_property
    def _leading_pins(self) -> Goals:
        """The pins of the pelvis that lead the model along the journey."""
        journey = self._journey
        is_led = journey.is_led | self._footsteps.is_planned.any(1)
        is_led[journey.frame + 1 :] = False
        frames = np.array(
            [frame for run in runs(is_led) for frame in self._pinned_frames(run) if frame > 0], int
        )
        if not len(frames):
            return Goals.none()
        is_placed = self._near(self._kept.on_pelvis & self._kept.fixes_xz)[frames, None]
        is_turned = self._near(self._kept.fixes_heading)[frames, None]
        pins = Goals.of([Pin("pelvis", 0, np.zeros((len(frames), 3)), until=len(frames) - 1)])
        pins = replace(
            pins,
            frame=frames,
            position=np.insert(journey.places[frames], 1, 0, axis=1),
            position_axes=~is_placed & axis_flags("xz"),
            rotation=quaternions.yaw(journey.headings[frames]),
            rotation_axes=~is_turned & axis_flags("y"),
        )
        return pins[~(is_placed & is_turned)[:, 0]]

    @cached_property
    def _seat_lifts(self) -> Float[np.ndarray, " frames"]:
        return np.sum(
            [np.zeros(self.frames), *(sitting.lifts(self.frames) for sitting in self._reached_seats)], 0
        )

    @cached_property
    def _reached_seats(self) -> list[Sitting]:
        unreached = [stop.frames for stop in self._journey.unreached]
        return [each for each in self._sittings if not any(each.frame in frames for frames in unreached)]

    @property
    def blocks(self) -> list[Block]:
        prompts = np.where(self._journey.is_waiting, STANDING, self._prompts)
        fps = self.traveller.fps
        blocks: list[Block] = []
        for frames, block in self.script.spans:
            pieces = [(prompt, len(list(run)) / fps) for prompt, run in groupby(prompts[frames])]
            lasting = [piece for piece in pieces if piece[1] >= _SHORTEST_PROMPT_SECONDS] or pieces[:1]
            stretch = len(frames) / fps / sum(seconds for _, seconds in lasting)
            for number, (prompt, seconds) in enumerate(lasting):
                piece = replace(
                    reworded(block, prompt), seconds=seconds * stretch, abrupt=block.abrupt and not number
                )
                blocks.append(piece)
        is_unchanged = [block.prompt for block in blocks] == [block.prompt for _, block in self.script.spans]
        return list(self.script.blocks) if is_unchanged else blocks

    @property
    def goals(self) -> Goals:
        return Goals.joined([self._kept[self._kept.label != CONTEXT], self._footsteps.goals()])

    @property
    def level_goals(self) -> Goals:
        level = on_level_ground(self._kept, self.scene.along(self._track.points))
        hints = [self._leading_pins, self._footsteps.level_goals()]
        for sitting in self._reached_seats:
            is_there = np.isin(level.frame, sitting.frames)
            below = sitting.place.standing[1] + self._seat_lifts[level.frame]
            on_its_floor = self._kept.position - below[:, None] * UP
            level = replace(level, position=np.where(is_there[:, None], on_its_floor, level.position))
            hints.append(sitting.level_hints(self.traveller.body))
        return Goals.joined([*hints, level[level.label != CONTEXT]])

    def _climbs_in(self, take: Motion) -> frozenset[str]:
        """The prompts that walk the take up or down stairs of their own."""
        is_floating = take.positions[..., 1].min(1) > _FLOATING_METRES
        lasting = [run for run in runs(is_floating) if run.stop - run.start > _FLOATING_SECONDS * take.fps]
        prompts = {prompt for run in lasting for prompt in self._prompts[run] if prompt}
        return frozenset(prompt for prompt in prompts if gait_of(self.traveller.model, prompt).climbs)

    def corrected(self, take: Motion) -> Self | None:
        strays = self._journey.frame > 0 and self._journey.strays(path_of_feet(take))
        climbs = self._climbs_in(take)
        again = replace(self, leads_all=strays, free_take=take, climbing_prompts=climbs)
        if strays or climbs:
            return again
        has_free_end = self._journey.frame < self.frames - 1
        return again if has_free_end and again._journey.frame > self._journey.frame else None

    def on_ground(self, take: Motion) -> tuple[Motion, Scene]:
        steps = self._footsteps
        scene, floor = scene_under(take, self.scene.along(self._track.points))
        floors = np.where(steps.is_planned, steps.floors, floors_underfoot(take, scene, floor))
        for sitting in self._reached_seats:
            floors[sitting.frames] = sitting.place.standing[1]
        contacts = np.where(steps.is_planned[..., None], steps.contacts, contacts_of(take).reshape(-1, 2, 2))
        contacts[self._seat_lifts > _HANGING_METRES] = False
        lifts = lifts_for(floors, take.fps) + self._seat_lifts
        lifted = replace(take.moved(shift=lifts[:, None] * UP), contacts=contacts.reshape(-1, 4))
        return lifted.with_notes(*self._journey.notes), scene if abs(
            floors
        ).max() > _HANGING_METRES else simplest(scene, lifted)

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
