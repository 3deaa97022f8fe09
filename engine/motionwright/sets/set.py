"""`Set`: the meshes that stand around a character."""

from collections import deque
from copy import copy
from functools import lru_cache, partial
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body.skeleton import HEAD, LINEAGE, SHOULDERS, XZ
from ..finishing.fitting import Body
from .floors import Build
from .geometry import Geometry, Meshes, checked_meshes
from .scene import SetScene
from .survey import Survey, column_at
from .walk_map import Point

_SURVEYS_KEPT = 8
"""One for each build of character that uses the set."""
_SETS_KEPT = 2

_ARM_METRES = 0.075
"""From a shoulder joint to the outside of the hanging arm."""
_SKULL_METRES = 0.2
"""From the head's joint to its top, for a body with no skin."""
_USUAL_CLIMB_METRES = 0.3
"""Higher than any stair, and lower than a seat."""
_STAIR_UNITS = 0.22
"""A small character still takes stairs that were built for people."""
_HIGHEST_CLIMB_METRES = 0.62
"""Three quarters of a leg."""
_DROP_METRES = 1.0
"""A character that hovers over the set's floor by less than this is put down on it."""

_recent: deque[tuple[list[np.ndarray], "Set"]] = deque(maxlen=_SETS_KEPT)
"""Copies of the arrays that `as_set` was last given, each with the set that was made of them."""


def build_of(body: Body, scale: float = 1.0) -> Build:
    """The room that the body needs. `scale` is the set's units to one of its metres."""
    joints = LINEAGE @ body.offsets
    half_width = abs(joints[SHOULDERS, 0]).max() + _ARM_METRES
    height = joints[HEAD, 1] + _SKULL_METRES
    if body.volumes:
        half_width = max(half_width, body.volumes.half_width)
        height = body.volumes.height(joints)
    climb = np.clip(_STAIR_UNITS / scale, _USUAL_CLIMB_METRES, _HIGHEST_CLIMB_METRES)
    return Build(*np.round([half_width, height, climb], 2).tolist())


class Set:
    """Floors, stairs and obstacles, as meshes in the space of the pins: Y up, in metres.

    Each mesh is a pair of vertices and faces. What is learnt about a set is kept with it, so make one and reuse it.
    """

    def __init__(self, meshes: Meshes) -> None:
        self._geometry = Geometry(checked_meshes(meshes, "the set"), "the set")
        self._survey = lru_cache(_SURVEYS_KEPT)(partial(Survey, self._geometry))
        self._column_at = lru_cache(_SURVEYS_KEPT)(partial(column_at, self._geometry))
        self._T_set_engine = np.eye(4)

    def placed(self, T_set_engine: Float[np.ndarray, "4 4"]) -> Self:
        """The same set, for a character whose own space lies so in that of the meshes. Both have Y up."""
        placed = copy(self)
        placed._T_set_engine = T_set_engine
        return placed

    def _ground_beyond(self, scale: float, start: Point, climb: float) -> tuple[float, float | None]:
        """The floor under the start, and the level to walk on wherever the set has no floor, if there is one.

        A set that is only furniture stands on the character's own ground. One that it starts high up in stands on
        its own lowest level. Otherwise the set's floor is all that there is, and its holes are holes.
        """
        rises = self._column_at(scale, *start[XZ]) - start[1]
        underfoot = rises[(rises < climb) & (rises > -_DROP_METRES)]
        if not len(underfoot):
            return start[1], round(start[1], 4)
        floor = start[1] + underfoot.max()
        lowest = self._geometry.low[1] / scale
        stands_on_slab = underfoot.min() + start[1] - lowest < climb and floor - lowest < 2 * climb
        return floor, None if stands_on_slab else round(lowest, 4)

    def scene_for(self, body: Body, start: Point) -> SetScene:
        """The set as the scene of a body whose soles start at about this point."""
        scale = float(f"{np.linalg.norm(self._T_set_engine[:3, 1]):.5g}")
        T_survey_engine = np.diag([1 / scale] * 3 + [1]) @ self._T_set_engine
        build = build_of(body, scale)
        in_survey = T_survey_engine[:3, :3] @ start + T_survey_engine[:3, 3]
        floor, ground = self._ground_beyond(scale, in_survey, build.climb)
        on_floor = start + np.array([0, floor - in_survey[1], 0])
        survey = self._survey(scale, build, ground)
        return SetScene(on_floor[None], survey=survey, T_survey_engine=T_survey_engine)


def as_set(meshes: Set | Meshes) -> Set:
    """The set of these meshes. It is the one from last time, with all that is known of it, if they are unchanged."""
    if isinstance(meshes, Set):
        return meshes
    checked = checked_meshes(meshes, "the set")
    arrays = [array for mesh in checked for array in mesh]
    for known_arrays, known in _recent:
        if len(known_arrays) == len(arrays) and all(map(np.array_equal, known_arrays, arrays)):
            return known
    made = Set(checked)
    _recent.append(([array.copy() for array in arrays], made))
    return made
