"""`Seating`: when a shot's character goes to a seat, sits down and gets up, and from which side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...body.motion import Motion
from ...body.skeleton import HORIZONTAL, UP, XZ
from ...errors import InputError
from ...finishing.fitting import Body
from ...sampling.model import TextModel
from ...sets.scene import SetScene
from ...sets.seat import Seat
from ...sets.tracks import Track
from ...sets.walk_map import Point, Target
from ...solve.scene import Scene
from ..acting.script import Script
from ..blocks import Block, own_lengths
from ..directions import Direction
from ..gait import gait_of
from ..gait_words import gets_up, takes_a_seat
from . import pacing
from .places import Placed, placed_by
from .sitting import Place, Sitting, place_on, sitting_on

SEATED_WITHIN_METRES = 0.2

_SITTING_DOWN_SECONDS = 1.5
_GETTING_UP_SECONDS = 1.5
_QUICKEST_SITTING_SECONDS = 0.9
"""What is kept for sitting down in a block that must also hold the walk to the seat."""
_SETTLED_SECONDS = 0.6
"""The walk to a seat is hurried a little, if the body would else be seated for less than this."""
_THERE_WITHIN_METRES = 0.25
_FACING_WITHIN = np.radians(45)
_TURNING_ROUND_SECONDS = 1.3
"""What it takes to slow down before a seat and turn one's back to it."""
_SETTING_OFF_SECONDS = 0.4
_ENOUGH_SHARE = 0.6
"""Of the time that the way to a seat takes at ease, what will do."""
_LAP_METRES = 0.45
"""The way to a seat leads to where this point over its level can be seen from."""
_UNDER_THE_SEAT_METRES = 0.05
"""The floor before a seat is the first that is this far below its level."""


class Stay(NamedTuple):
    """The blocks that are spent on a seat."""

    blocks: range
    sits_down: bool
    """If not, the body is seated from the start."""
    is_left: bool = False
    """Whether a block follows that is not seated."""
    has_own_rise: bool = False
    """Whether that block is the getting up. Otherwise getting up ends the stay."""


class Approach(NamedTuple):
    place: Place
    walking_seconds: float
    turning_seconds: float

    @property
    def seconds(self) -> float:
        return self.walking_seconds + self.turning_seconds


@dataclass(frozen=True)
class Seating:
    seat: Seat
    body: Body
    start: Point
    after: Motion | None
    """The pose that the shot continues from."""
    scene: Callable[[], Scene]
    """Called only if the seat is used."""
    fps: float
    model: TextModel

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.fps)

    def _travels(self, block: Block) -> bool:
        return (
            bool(block.prompt)
            and not takes_a_seat(block.prompt)
            and gait_of(self.model, block.prompt).speed > 0
        )

    def _places(self, heading: float) -> list[Place]:
        """Each side of the seat. One that faces no way of its own gets this heading."""
        sides = (self.seat, *self.seat.other_sides)
        return [
            place_on(side, heading if side.heading is None else np.radians(side.heading), self.body)
            for side in sides
        ]

    def _taken_place(self) -> Place | None:
        """The place on the seat in which the continued motion ends, if it does."""
        if self.after is None:
            return None
        heading = float(self.after.headings[0])
        place = max(self._places(heading), key=lambda side: np.cos(side.heading - heading))
        is_there = np.linalg.norm(place.hips - self.after.root[0]) < SEATED_WITHIN_METRES
        return (
            self._walk_to(place, place.standing * HORIZONTAL + self.start * UP)[0].place if is_there else None
        )

    def _walk_to(self, place: Place, start: Point) -> tuple[Approach, bool]:
        """The approach to one side of the seat, and whether there is a way."""
        scene = self.scene()
        track = Track.through(np.array([start[XZ], place.standing[XZ]]), scene, start[1])
        arrives = True
        if isinstance(scene, SetScene) and track.length > _THERE_WITHIN_METRES:
            places, arrives = scene.passage(start, Target(place.standing + _LAP_METRES * UP, aloft=True))
            track = Track.through(places, scene, start[1])
        floor = scene.floor_under(place.standing - _UNDER_THE_SEAT_METRES * UP)
        place = place._replace(standing=place.standing * HORIZONTAL + floor * UP)
        if track.length > _THERE_WITHIN_METRES:
            seconds = _SETTING_OFF_SECONDS + pacing.easy_seconds(track, pacing.WALKING_PACE)
            return Approach(place, seconds, _TURNING_ROUND_SECONDS), arrives
        heading = 0.0 if self.after is None else self.after.headings[0]
        must_turn = np.cos(place.heading - heading) < np.cos(_FACING_WITHIN)
        return Approach(place, 0.0, must_turn * _TURNING_ROUND_SECONDS), arrives

    def _approach(self, start: Point) -> Approach:
        """The approach to the nearest side that can be reached, or else to the nearest."""
        x, _, z = start - np.asarray(self.seat.position)
        places = sorted(
            self._places(np.arctan2(x, z)), key=lambda place: np.linalg.norm((place.standing - start)[XZ])
        )
        for place in places:
            approach, arrives = self._walk_to(place, start)
            if arrives:
                return approach
        return self._walk_to(places[0], start)[0]

    def _last_placed(self, directions: Sequence[Direction], until: float) -> Placed:
        known = [placed for placed in placed_by(directions) if 0 < placed.frame <= until]
        return known[-1] if known else Placed(0, self.start)

    def _stays(self, blocks: Sequence[Block]) -> list[Stay]:
        starts_seated = gets_up(blocks[0].prompt) if self.after is None else self._taken_place() is not None
        stays = []
        stay = Stay(range(0), sits_down=False) if starts_seated else None
        for number, block in enumerate(blocks):
            if stay is None:
                stay = (
                    Stay(range(number, number + 1), sits_down=True)
                    if takes_a_seat(block.description)
                    else None
                )
            elif gets_up(block.prompt) or self._travels(block):
                stays.append(stay._replace(is_left=True, has_own_rise=gets_up(block.prompt)))
                stay = None
            else:
                stay = stay._replace(blocks=range(stay.blocks.start, number + 1))
        return stays if stay is None else [*stays, stay]

    def with_time(self, read: Sequence[Block], directions: Sequence[Direction]) -> list[Block]:
        """The blocks, where those with no length yet have what it takes to reach the seat and to leave it."""
        blocks = list(read)
        extra_seconds = np.zeros(len(blocks))
        for stay in self._stays(read) if self.seat.frame is None else []:
            if stay.is_left and not stay.has_own_rise:
                extra_seconds[stay.blocks[-1] if stay.blocks else 0] += _GETTING_UP_SECONDS
            if not stay.sits_down:
                continue
            first = stay.blocks[0]
            known = self._last_placed(directions, np.inf)
            approach = self._approach(known.floor)
            walks = [number for number in range(first) if self._travels(read[number])]
            walk = read[first - 1]
            is_free_walk = first - 1 in walks and not (walk.metres or walk.speed or walk.footsteps)
            if is_free_walk and len(walks) == 1 and walk.seconds is None and not known.frame:
                slowness = pacing.WALKING_PACE / gait_of(self.model, walk.prompt).pace
                seconds = approach.walking_seconds * slowness + approach.turning_seconds
                blocks[first - 1] = replace(walk, seconds=max(seconds, _SETTING_OFF_SECONDS))
            elif not is_free_walk or np.isinf(known.frame):
                extra_seconds[first] += approach.seconds
        return [
            replace(block, seconds=own_lengths([block], self.model)[0] + extra)
            if extra and not block.seconds
            else block
            for block, extra in zip(blocks, extra_seconds.tolist(), strict=True)
        ]

    def _on_its_frames(self, frame: int, script: Script) -> Sitting:
        """The sitting of a seat that has frames of its own."""
        clip = script.frames
        last = clip[-1] if self.seat.until is None else self.seat.until
        if frame not in clip or last not in clip:
            raise InputError(
                f"{self.seat.name} lies outside the clip's {len(clip)} frames. Move it, or lengthen the clip."
            )
        down = max(frame - self._frames(_SITTING_DOWN_SECONDS), clip.start)
        known = self._last_placed(script.directions, down)
        approach = self._approach(known.floor)
        walking = range(max(down - self._frames(approach.seconds), int(known.frame), clip.start), down)
        if self._travels(script.spans[script.span_at(down - 1)][1]):
            walking = range(0)
        getting_up = range(last + 1, min(last + 1 + self._frames(_GETTING_UP_SECONDS), clip.stop))
        return sitting_on(
            approach.place, self.seat.name, walking, range(down, frame), range(frame, last + 1), getting_up
        )

    def _getting_up(self, stay: Stay, edges: list[int]) -> range:
        first = edges[stay.blocks.start]
        stop = edges[stay.blocks.stop]
        frames = self._frames(_GETTING_UP_SECONDS)
        if not stay.is_left:
            return range(stop, stop)
        if stay.has_own_rise or not stay.blocks:
            stop = max(stop, first + 1)
            return range(stop, min(stop + frames, edges[stay.blocks.stop + 1]))
        return range(max(stop - frames, (first + stop) // 2 + 1), stop)

    def _during(self, stay: Stay, script: Script) -> Sitting:
        """The sitting of a stay. Its first block holds whatever of the way to the seat the earlier ones cannot."""
        edges = [frames.start for frames, _ in script.spans] + [script.frames.stop]
        first = edges[stay.blocks.start]
        getting_up = self._getting_up(stay, edges)
        if not stay.sits_down:
            place = self._taken_place() or self._approach(self.start).place
            return sitting_on(
                place, self.seat.name, range(0), range(0), range(first, getting_up.start), getting_up
            )

        known = self._last_placed(script.directions, first)
        approach = self._approach(known.floor)
        needed = self._frames(approach.seconds)
        walked = sum(
            len(range(max(frames.start, int(known.frame)), frames.stop))
            for frames, block in script.spans[: stay.blocks.start]
            if self._travels(block)
        )
        lacking = needed - walked if walked < _ENOUGH_SHARE * needed else 0
        last = getting_up.start - 1
        in_good_time = last - self._frames(_SITTING_DOWN_SECONDS + _SETTLED_SECONDS)
        hurried = max(in_good_time, first + round(_ENOUGH_SHARE * lacking))
        latest = min(last, edges[stay.blocks.start + 1]) - self._frames(_QUICKEST_SITTING_SECONDS)
        down = max(min(first + lacking, hurried, latest), first)
        seated = range(min(down + self._frames(_SITTING_DOWN_SECONDS), last), last + 1)
        return sitting_on(
            approach.place, self.seat.name, range(first, down), range(down, seated.start), seated, getting_up
        )

    def seated(self, script: Script) -> Script:
        """The script with the pins of each time that the seat is sat on."""
        if self.seat.frame is not None:
            return _with_pins_of(self._on_its_frames(self.seat.frame, script), script)
        for stay in self._stays([block for _, block in script.spans]):
            script = _with_pins_of(self._during(stay, script), script)
        return script


def _with_pins_of(sitting: Sitting, script: Script) -> Script:
    return script.with_directions([*script.directions, sitting, *sitting.standing_pins()])
