"""`Surroundings`: a shot's set and seat, and what they change in its blocks and directions before it is sampled."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...body.floor import sole_heights
from ...body.motion import Motion
from ...body.skeleton import HORIZONTAL, PELVIS, UP, XZ
from ...errors import InputError
from ...finishing.fitting import Body, fit_to_body
from ...pins.pin import KeyPose, Pin
from ...sampling.model import TextModel
from ...sets.geometry import Mesh
from ...sets.scene import SetScene
from ...sets.seat import FRONT_EDGE_METRES, Seat
from ...sets.set import Set, as_set
from ...sets.tracks import Track
from ...sets.walk_map import Point, Target
from ...solve.scene import Scene
from ..acting.script import Script
from ..blocks import Block, own_lengths
from ..directions import Direction
from ..gait import gait_of
from ..gait_words import gets_up, on_the_level
from ..paths import Route, ground_of
from . import pacing
from .detours import cleared
from .sitting import (
    GETTING_UP_SECONDS,
    SITTING_DOWN_SECONDS,
    Place,
    Sitting,
    Stay,
    place_on,
    sitting_on,
    stays_in,
    travels,
)

_SEATED_WITHIN_METRES = 0.2
_THERE_WITHIN_METRES = 0.25
_TURNING_ROUND_SECONDS = 1.3
"""What it takes to slow down before a seat and turn one's back to it."""
_SETTING_OFF_SECONDS = 0.4
_ENOUGH_SHARE = 0.6
"""Of the time that the way to a seat takes at ease, what will do."""
_LEAST_SITTING_SHARE = 0.6
"""Of the usual time to sit down or get up, what is kept when a block is short."""
_USUAL_SEAT_METRES = 0.45
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (1, 5, 7, 3), (0, 2, 6, 4)]


def reworded(block: Block, prompt: str) -> Block:
    """The block with other words for the model, which are not to be read again."""
    return block if prompt == block.prompt else replace(block, prompt=prompt, reading=prompt)


def soles_of(pose: Motion) -> Point:
    """The point on the floor under a pose's first frame."""
    return pose.root[0] * HORIZONTAL + sole_heights(pose[:1]).min() * UP


def _placed(direction: Direction) -> list[tuple[float, Point]]:
    """The frames on which a direction takes the body somewhere, each with that place. An open curve ends last."""
    if isinstance(direction, Route) and direction.followed:
        points = np.asarray(direction.points)
        if direction.frames is not None:
            return list(zip(direction.frames, points, strict=True))
        return [(direction.start, points[0]), (direction.end or np.inf, points[-1])]
    if (
        isinstance(direction, KeyPose)
        and direction.placed
        and direction.pose.skeleton.mask(direction.joints)[PELVIS]
    ):
        return [(direction.frame, soles_of(direction.pose)), (direction.last, soles_of(direction.pose[-1:]))]
    if isinstance(direction, Pin) and direction.position is not None and set("xz") <= set(direction.axes):
        place = np.atleast_2d(direction.position)[-1]
        if direction.joint == "pelvis" or direction.frame > 0:
            below = 0.9 * ("y" in direction.axes)
            return [(direction.frame, place - below * UP), (direction.last, place - below * UP)]
    return []


def starting_point(directions: Sequence[Direction], after: Motion | None) -> Point:
    """About where on the floor the body starts."""
    if after is not None:
        return soles_of(after[-1:])
    at_first = [place for direction in directions for frame, place in _placed(direction) if frame == 0]
    return at_first[-1] if at_first else np.zeros(3)


def _stand_in(seat: Seat) -> Mesh:
    """A box for a seat that is only a point, so that the character does not walk through it."""
    half = FRONT_EDGE_METRES * 0.75
    corners = [(x, y, z) for x in (-half, half) for y in (-_USUAL_SEAT_METRES / 4, 0) for z in (-half, half)]
    return np.asarray(seat.position) + corners, _BOX_FACES


def has_heights(directions: Sequence[Direction]) -> bool:
    return any(isinstance(each, Route) and np.asarray(each.points)[:, 1].any() for each in directions)


def scene_of(directions: Sequence[Direction], body: Body, start: Point) -> SetScene | None:
    """The scene of the set among the directions, if there is one."""
    sets = [direction for direction in directions if isinstance(direction, Set)]
    if len(sets) > 1:
        raise InputError("There can be only one set. Put all the meshes in it.")
    return sets[0].scene_for(body, start) if sets else None


class Surroundings:
    def __init__(
        self, pins: Sequence[Direction], body: Body, after: Motion | None, fps: float, model: TextModel
    ) -> None:
        self._body = body
        self._after = after and fit_to_body(after[-1:], body.offsets)
        self._fps = fps
        self._model = model
        self.others = [pin for pin in pins if not isinstance(pin, Set | Seat)]
        self._seats = [pin for pin in pins if isinstance(pin, Seat)]
        self._sets = [pin for pin in pins if isinstance(pin, Set)]
        self._has_ground = bool(self._sets) or has_heights(pins)
        if sum(seat.frame is None for seat in self._seats) > 1:
            raise InputError("Only one seat can be left to the prompts. Give each of the others a `frame`.")
        self._start = starting_point(self.others, self._after)

    @cached_property
    def _scene(self) -> Scene:
        return scene_of(self._sets, self._body, self._start) or ground_of(
            [route for route in self.others if isinstance(route, Route)]
        )

    def _furnish(self) -> None:
        """With no set, the seats are all that there is to walk round."""
        if not self._has_ground and not self._sets:
            self._sets = [as_set([mesh for seat in self._seats for mesh in seat.meshes or [_stand_in(seat)]])]

    def _way_to(self, place: Place, start: Point) -> tuple[Track, bool]:
        """The track to the floor before a seat, and whether it gets there."""
        scene = self._scene
        straight = Track.through(np.array([start[XZ], place.standing[XZ]]), scene, start[1])
        if not isinstance(scene, SetScene) or straight.length < _THERE_WITHIN_METRES:
            return straight, True
        places, arrives = scene.passage(
            straight.points[0], Target(place.standing + _USUAL_SEAT_METRES * UP, True)
        )
        return Track.through(places, scene, start[1]), arrives

    def _place(self, seat: Seat, start: Point) -> tuple[Place, float]:
        """The side of the seat that is best reached from here, and the seconds that it takes to be ready to sit."""
        towards = start - np.asarray(seat.position)
        from_the_start = float(np.degrees(np.arctan2(towards[0], towards[2])))
        places = [
            place_on(side, from_the_start if side.heading is None else side.heading, self._body)
            for side in (seat, *seat.other_sides)
        ]
        places.sort(key=lambda place: float(np.linalg.norm((place.standing - start)[XZ])))
        ways = ((place, *self._way_to(place, start)) for place in places)
        place, track, _arrives = next((way for way in ways if way[-1]), None) or (
            places[0],
            *self._way_to(places[0], start),
        )
        place = place._replace(standing=place.standing * HORIZONTAL + track.points[-1, 1] * UP)
        if track.length < _THERE_WITHIN_METRES:
            return place, 0.0 if np.cos(place.heading) > 0.7 else _TURNING_ROUND_SECONDS
        return place, _SETTING_OFF_SECONDS + pacing.easy_seconds(
            track, pacing.WALKING_PACE
        ) + _TURNING_ROUND_SECONDS

    def _last_place(self, directions: Sequence[Direction], before: float) -> tuple[float, Point]:
        """The last frame before this one on which the body's place is known, and that place."""
        known = [
            (frame, place) for each in directions for frame, place in _placed(each) if 0 < frame <= before
        ]
        return max(known, key=lambda entry: entry[0], default=(0, self._start))

    def _seated_side(self, seat: Seat) -> Place | None:
        """The place on the seat at which the motion that is continued sits, if it does."""
        if self._after is None:
            return None
        sides = [
            place_on(
                side,
                np.degrees(self._after.headings[0]) if side.heading is None else side.heading,
                self._body,
            )
            for side in (seat, *seat.other_sides)
        ]
        place = max(sides, key=lambda side: np.cos(side.heading - self._after.headings[0]))
        return place if np.linalg.norm(place.hips - self._after.root[0]) < _SEATED_WITHIN_METRES else None

    def _stays(self, seat: Seat, blocks: Sequence[Block]) -> list[Stay]:
        starts_seated = (
            gets_up(blocks[0].prompt) if self._after is None else self._seated_side(seat) is not None
        )
        return stays_in(blocks, starts_seated, self._model)

    def blocks(self, read: Sequence[Block]) -> list[Block]:
        """The blocks less any climb of their own. Those with no length yet get the time that a seat needs."""
        blocks = [
            reworded(block, on_the_level(block.prompt)) if self._has_ground else block for block in read
        ]
        for seat in (seat for seat in self._seats if seat.frame is None):
            for stay in (stay for stay in self._stays(seat, blocks) if stay.blocks):
                self._furnish()
                self._make_time(blocks, stay, seat)
        return blocks

    def _make_time(self, blocks: list[Block], stay: Stay, seat: Seat) -> None:
        def lengthen(number: int, seconds: float) -> None:
            (own,) = own_lengths([blocks[number]], self._model)
            blocks[number] = replace(blocks[number], seconds=own + seconds)

        is_open = [block.seconds is None for block in blocks]
        first = stay.blocks[0]
        if stay.sits_down:
            last_frame, start = self._last_place(self.others, np.inf)
            _place, seconds = self._place(seat, start)
            walks = [number for number in range(first) if travels(blocks[number], self._model)]
            walk = blocks[first - 1]
            is_free_walk = first - 1 in walks and not (walk.metres or walk.speed or walk.footsteps)
            if walks == [first - 1] and is_free_walk and is_open[first - 1] and not last_frame:
                pace = max(gait_of(self._model, walk.prompt).pace, pacing.WALKING_PACE / 2)
                turning = min(seconds, _TURNING_ROUND_SECONDS)
                on_the_way = (seconds - turning) * pacing.WALKING_PACE / pace
                blocks[first - 1] = replace(walk, seconds=max(on_the_way + turning, _SETTING_OFF_SECONDS))
            elif is_open[first] and (not is_free_walk or np.isinf(last_frame)):
                lengthen(first, seconds)
        if stay.is_left and not stay.has_own_rise and is_open[stay.blocks[-1]]:
            lengthen(stay.blocks[-1], GETTING_UP_SECONDS)

    def directions(self) -> list[Direction]:
        """All but the set and the seats. A curve with no end yet knows what its stairs and detours will cost."""
        return [
            self._delayed(each)
            if self._has_ground and isinstance(each, Route) and each.is_open_ended
            else each
            for each in self.others
        ]

    def _delayed(self, curve: Route) -> Route:
        track = cleared(Track.through(curve.course[:, XZ], self._scene, curve.course[0, 1]), self._scene)
        if not (len(track.track.steep_parts) or track.goes_round):
            return curve
        metres = pacing.easy_seconds(track.track, pacing.WALKING_PACE) * pacing.WALKING_PACE
        return replace(curve, delay_metres=max(metres - curve.metres, 0))

    def is_seated(self, motion: Motion) -> np.ndarray:
        """The frames on which the motion sits on one of the seats."""
        sides = [side for seat in self._seats for side in (seat, *seat.other_sides)]
        hips = np.array([place_on(side, 0, self._body).hips for side in sides]).reshape(-1, 1, 3)
        return (np.linalg.norm(motion.root - hips, axis=-1) < _SEATED_WITHIN_METRES).any(0)

    def furnished(self, script: Script, takes_the_seat: bool = True) -> Script:
        """The script with the set, and with the pins of each stay on a seat."""
        if not (self._sets or self._seats):
            return script
        directions = list(script.directions)
        for seat in sorted(
            self._seats if takes_the_seat else [],
            key=lambda seat: np.inf if seat.frame is None else seat.frame,
        ):
            if seat.frame is None:
                blocks = [block for _, block in script.spans]
                for stay in self._stays(seat, blocks):
                    self._furnish()
                    directions += _with_standing(
                        self._sitting_of(stay, seat, script.with_directions(directions))
                    )
            else:
                self._furnish()
                directions += _with_standing(
                    self._timed_sitting(seat, seat.frame, script.with_directions(directions))
                )
        return script.with_directions([*directions, *self._sets])

    def _frames(self, seconds: float) -> int:
        return round(seconds * self._fps)

    def _timed_sitting(self, seat: Seat, frame: int, script: Script) -> Sitting:
        clip = script.frames
        last = clip[-1] if seat.until is None else seat.until
        if frame not in clip or last not in clip:
            raise InputError(
                f"{seat.name} lies outside the clip's {len(clip)} frames. Move it, or lengthen the clip."
            )
        down = max(frame - self._frames(SITTING_DOWN_SECONDS), clip.start)
        known, start = self._last_place(script.directions, down)
        place, seconds = self._place(seat, start)
        approach = range(max(down - self._frames(seconds), int(known), clip.start), down)
        if travels(script.spans[script.span_at(down - 1)][1], self._model):
            approach = range(0)
        getting_up = range(last + 1, min(last + 1 + self._frames(GETTING_UP_SECONDS), clip.stop))
        return sitting_on(place, seat.name, approach, range(down, frame), range(frame, last + 1), getting_up)

    def _sitting_of(self, stay: Stay, seat: Seat, script: Script) -> Sitting:
        edges = [frames.start for frames, _ in script.spans] + [script.frames.stop]
        first = edges[stay.blocks.start]
        stop = edges[stay.blocks.stop]
        getting_up = range(stop, stop)
        if stay.has_own_rise or (stay.is_left and not stay.blocks):
            stop += not stay.blocks
            getting_up = range(
                stop, min(stop + self._frames(GETTING_UP_SECONDS), edges[stay.blocks.stop + 1])
            )
        elif stay.is_left:
            getting_up = range(max(stop - self._frames(GETTING_UP_SECONDS), (first + stop) // 2 + 1), stop)
        if not stay.sits_down:
            place = self._seated_side(seat) or self._place(seat, self._start)[0]
            if self._after is not None:
                place = place._replace(
                    standing=self._place(seat, place.standing * HORIZONTAL + self._start * UP)[0].standing
                )
            return sitting_on(
                place, seat.name, range(0), range(0), range(first, getting_up.start), getting_up
            )

        known, start = self._last_place(script.directions, first)
        place, seconds = self._place(seat, start)
        walked = sum(
            len(range(max(frames.start, int(known)), frames.stop))
            for frames, block in script.spans[: stay.blocks.start]
            if travels(block, self._model)
        )
        lacking = self._frames(seconds) - walked if walked < _ENOUGH_SHARE * self._frames(seconds) else 0
        latest = getting_up.start - 1 - self._frames(_LEAST_SITTING_SHARE * SITTING_DOWN_SECONDS)
        down = max(min(first + lacking, latest), first)
        seated = range(min(down + self._frames(SITTING_DOWN_SECONDS), getting_up.start - 1), getting_up.start)
        return sitting_on(place, seat.name, range(first, down), range(down, seated.start), seated, getting_up)


def _with_standing(sitting: Sitting) -> list[Direction]:
    return [sitting, *sitting.standing_pins()]
