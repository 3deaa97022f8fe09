"""`Surroundings`: a shot's set and seats, and what they change in its blocks and directions before it is sampled."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from jaxtyping import Bool

from ...body.motion import Motion
from ...body.skeleton import XZ
from ...errors import InputError
from ...finishing.fitting import Body, fit_to_body
from ...sampling.model import TextModel
from ...sets.geometry import Mesh
from ...sets.seat import FRONT_EDGE_METRES, Seat
from ...sets.set import Set, as_set
from ...sets.tracks import Places, Track
from ...sets.walk_map import Point
from ...solve.scene import Scene
from ..acting.script import Script
from ..blocks import Block, own_lengths
from ..directions import Direction
from ..gait_words import on_the_level
from ..paths import Route, ground_of
from . import pacing
from .detours import cleared
from .frame_prompts import reworded
from .places import has_heights, placed_by, scene_of, soles_of
from .seating import SEATED_WITHIN_METRES, Seating
from .sitting import Sitting, place_on

_STAND_IN_HALF_WIDTH = 0.75 * FRONT_EDGE_METRES
"""Metres. Its corners stay clear of the legs, whichever way the seat faces."""
_STAND_IN_THICKNESS_METRES = 0.1
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (1, 5, 7, 3), (0, 2, 6, 4)]


def starting_point(directions: Sequence[Direction], after: Motion | None) -> Point:
    """About where on the floor the body starts."""
    if after is not None:
        return soles_of(after[-1:])
    at_first = [placed.floor for placed in placed_by(directions) if placed.frame == 0]
    seated = [each.place.standing for each in directions if isinstance(each, Sitting) and each.frame == 0]
    return [np.zeros(3), *at_first, *seated][-1]


def _stand_in(seat: Seat) -> Mesh:
    """A slab for a seat that is only a point, so that the character does not walk through it."""
    across = (-_STAND_IN_HALF_WIDTH, _STAND_IN_HALF_WIDTH)
    return np.asarray(seat.position) + list(
        product(across, (-_STAND_IN_THICKNESS_METRES, 0), across)
    ), _BOX_FACES


class Surroundings:
    def __init__(
        self, pins: Sequence[Direction], body: Body, after: Motion | None, fps: float, model: TextModel
    ) -> None:
        self.others = [pin for pin in pins if not isinstance(pin, Set | Seat)]
        """The directions that are neither."""
        self._body = body
        self._model = model
        self._sets = [pin for pin in pins if isinstance(pin, Set)]
        self._has_ground = bool(self._sets) or has_heights(pins)
        self._seats = [pin for pin in pins if isinstance(pin, Seat)]
        if sum(seat.frame is None for seat in self._seats) > 1:
            raise InputError("Only one seat can be left to the prompts. Give each of the others a `frame`.")

        self._after = after and fit_to_body(after[-1:], body.offsets)
        self._start = starting_point(self.others, self._after)
        in_order = sorted(self._seats, key=lambda seat: np.inf if seat.frame is None else seat.frame)
        self._seatings = [
            Seating(seat, body, self._start, self._after, self._scene, fps, model) for seat in in_order
        ]

    def _scene(self) -> Scene:
        """The set's, or that of the routes' heights. With neither, the seats become the set from now on."""
        if not (self._has_ground or self._sets):
            self._sets = [as_set([mesh for seat in self._seats for mesh in seat.meshes or [_stand_in(seat)]])]
        routes = [direction for direction in self.others if isinstance(direction, Route)]
        return scene_of(self._sets, self._body, self._start) or ground_of(routes)

    def _slowing_on(self, places: Places, start: float) -> float:
        """How many times longer than on open, level ground these places take to walk."""
        scene = self._scene()
        straight = Track.through(places, scene, start)
        track, goes_round, _stops_short = cleared(straight, scene)
        if not (len(track.steep_parts) or goes_round):
            return 1.0
        return max(
            pacing.easy_seconds(track, pacing.WALKING_PACE) * pacing.WALKING_PACE / straight.length, 1.0
        )

    def _with_time_for_its_distance(self, block: Block) -> Block:
        """A shot's first block. If its words give a distance and no time, it has the time that the set asks."""
        if not (self._sets and block.metres) or block.seconds or block.speed or block.degrees or self.others:
            return block
        heading = np.radians(block.bearing or 0) + (self._after.headings[0] if self._after else 0)
        ends = self._start[XZ] + np.array([(0, 0), (np.sin(heading), np.cos(heading))]) * block.metres
        slowing = self._slowing_on(ends, self._start[1])
        return (
            block if slowing == 1 else replace(block, seconds=slowing * own_lengths([block], self._model)[0])
        )

    def on_the_level(self, blocks: Sequence[Block]) -> list[Block]:
        """The blocks less any climb of their own, if the ground has heights of its own."""
        return [
            reworded(block, on_the_level(block.prompt)) if self._has_ground else block for block in blocks
        ]

    def blocks(self, read: Sequence[Block]) -> list[Block]:
        """The blocks on the level. Those with no length yet get the time that stairs and seats need."""
        first, *later = self.on_the_level(read)
        blocks = [self._with_time_for_its_distance(first), *later]
        for seating in self._seatings:
            blocks = seating.with_time(blocks, self.others)
        return blocks

    def _delayed(self, direction: Direction) -> Direction:
        if not (self._has_ground and isinstance(direction, Route) and direction.is_open_ended):
            return direction
        slowing = self._slowing_on(direction.course[:, XZ], direction.course[0, 1])
        return replace(direction, delay_metres=(slowing - 1) * direction.metres)

    def directions(self) -> list[Direction]:
        """All but the set and the seats. A curve with no end yet knows what its stairs and detours will cost."""
        return [self._delayed(direction) for direction in self.others]

    def is_seated(self, motion: Motion) -> Bool[np.ndarray, " frames"]:
        """The frames on which the motion sits on one of the seats."""
        sides = [side for seat in self._seats for side in (seat, *seat.other_sides)]
        hips = np.array([place_on(side, 0, self._body).hips for side in sides]).reshape(-1, 1, 3)
        return (np.linalg.norm(motion.root - hips, axis=-1) < SEATED_WITHIN_METRES).any(0)

    def furnished(self, script: Script, takes_the_seat: bool = True) -> Script:
        """The script with the set, and with the pins of each stay on a seat."""
        for seating in self._seatings if takes_the_seat else []:
            script = seating.seated(script)
        return script.with_directions([*script.directions, *self._sets]) if self._sets else script
