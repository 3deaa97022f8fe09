"""What a shot's directions say of where the body is and what it stands on, before any goals are made of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...body.floor import sole_heights
from ...body.motion import Motion
from ...body.skeleton import HORIZONTAL, OFFSETS, PELVIS, UP
from ...errors import InputError
from ...finishing.fitting import Body
from ...pins.pin import KeyPose, Pin
from ...pins.prop import Prop
from ...sets.scene import SetScene
from ...sets.set import Set
from ...sets.walk_map import Point
from ..directions import Direction
from ..paths import Route


class Placed(NamedTuple):
    frame: float
    """Infinite for the end of a curve that has none yet."""
    floor: Point
    """About where on the floor the body is then."""


def soles_of(pose: Motion) -> Point:
    """The point on the floor under a pose's first frame."""
    return pose.root[0] * HORIZONTAL + sole_heights(pose[:1]).min() * UP


def _placed_by(direction: Direction) -> list[Placed]:
    if isinstance(direction, Route) and direction.followed:
        points = np.asarray(direction.points)
        if direction.frames is not None:
            return list(map(Placed, direction.frames, points))
        return [Placed(direction.start, points[0]), Placed(direction.end or np.inf, points[-1])]
    if (
        isinstance(direction, KeyPose)
        and direction.placed
        and direction.pose.skeleton.mask(direction.joints)[PELVIS]
    ):
        return [
            Placed(direction.frame, soles_of(direction.pose)),
            Placed(direction.last, soles_of(direction.pose[-1:])),
        ]
    if isinstance(direction, Pin) and direction.position is not None and set("xz") <= set(direction.axes):
        # A point with a height is taken to be about as far over its floor as the hips are.
        first, last = np.atleast_2d(direction.position)[[0, -1]] - ("y" in direction.axes) * OFFSETS[PELVIS]
        if direction.joint == "pelvis" or direction.frame > 0:
            return [Placed(direction.frame, first), Placed(direction.last, last)]
    if isinstance(direction, Prop) and direction.frame > 0:
        return [Placed(direction.frame, np.asarray(direction.triangles)[0, 0] - OFFSETS[PELVIS])]
    return []


def placed_by(directions: Sequence[Direction]) -> list[Placed]:
    """The frames on which the directions take the body somewhere, in order."""
    return sorted(
        (placed for direction in directions for placed in _placed_by(direction)), key=lambda each: each.frame
    )


def has_heights(directions: Sequence[Direction]) -> bool:
    """Whether a route among them describes ramps or steps."""
    return any(isinstance(each, Route) and np.asarray(each.points)[:, 1].any() for each in directions)


def scene_of(directions: Sequence[Direction], body: Body, start: Point) -> SetScene | None:
    """The scene of the set among the directions, if there is one."""
    sets = [direction for direction in directions if isinstance(direction, Set)]
    if len(sets) > 1:
        raise InputError("There can be only one set. Put all the meshes in it.")
    return sets[0].scene_for(body, start) if sets else None
