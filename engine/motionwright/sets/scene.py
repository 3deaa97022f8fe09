"""`SetScene`: a set in one character's own space, as the ground of the solve and as what its way must avoid."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial import KDTree

from ..body.placement import Placement
from ..body.skeleton import UP, XZ
from ..solve.scene import Scene
from .survey import Survey
from .tracks import SPACING_METRES, Places, Track, evenly_spaced, metres_along
from .walk_map import STEEPEST_FLOOR, Passage, Point, Target

_STOREY_AXES = np.array([1, 0.3, 1])
"""Height counts for this little in finding the nearest point of a track: it only has to tell storeys apart."""
_BODY_MIDDLE_METRES = 0.4
"""About how far over their floor the points that are asked about are: feet, knees and hanging hands."""
_ONE_LEVEL_METRES = 0.15
"""A track whose heights differ by less is within a step of all its floor, so no nearest point is looked for."""
_GROUND_SPACING_METRES = 0.2
_STOREY_METRES = 4.0
"""How far below a point its floor may be."""
_START_WITHIN_METRES = 1.0
"""How far from where it was thought to be the floor under a walk's first place may lie."""
_MOST_PROBES_A_SIDE = 24
"""Across a body. Only a very broad one is probed more coarsely than the set is measured."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SetScene(Scene):
    """Its `ground` is points that the character walks over. The floor anywhere is the one within a step of them."""

    survey: Survey
    T_survey_engine: Float[np.ndarray, "4 4"] = field(default_factory=lambda: np.eye(4))

    def _to_survey(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b 3"]:
        return points @ self.T_survey_engine[:3, :3].T + self.T_survey_engine[:3, 3]

    def _to_engine(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b 3"]:
        return (points - self.T_survey_engine[:3, 3]) @ np.linalg.inv(self.T_survey_engine[:3, :3]).T

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(np.asarray(self.ground) * _STOREY_AXES)

    def _floor_near(self, points: Float[np.ndarray, "*b 3"], within: float) -> Float[np.ndarray, "*b"]:
        """The height of the floor that is this near to each point, or else the point's own."""
        in_survey = self._to_survey(points)
        floors, cells, offsets = self.survey.floors_at(in_survey[..., XZ])
        found = floors.near(cells, in_survey[..., 1], within)
        slopes = floors.slope[found].clip(-STEEPEST_FLOOR, STEEPEST_FLOOR)
        rises = floors.height[found] + (slopes * offsets).sum(-1) - in_survey[..., 1]
        return points[..., 1] + np.where(found >= 0, rises, 0)

    def _nearest_level(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b"]:
        _distances, nearest = self._tree.query(points * _STOREY_AXES)
        return np.asarray(self.ground)[nearest, 1]

    def height(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b"]:
        if not points.size:
            return points[..., 1]
        levels = np.asarray(self.ground)[:, 1]
        on_their_storey = points.copy()
        on_their_storey[..., 1] = levels.mean()
        if np.ptp(levels) > _ONE_LEVEL_METRES:
            level = self._nearest_level(points - _BODY_MIDDLE_METRES * UP)
            # A head may be nearer to a track on the storey above than to its own.
            is_overhead = level > points[..., 1] + self.survey.build.climb
            if is_overhead.any():
                level = np.where(is_overhead, self._nearest_level(points - _STOREY_METRES / 2 * UP), level)
            on_their_storey[..., 1] = level
        return self._floor_near(on_their_storey, self.survey.build.climb)

    def floor_along(self, places: Places, start: float | None = None) -> Float[np.ndarray, " n"]:
        """Without a `start` it sets off from the earliest of the nearest points of the `ground`."""
        points = np.insert(places, 1, 0, axis=1)
        if start is None:
            ground = np.asarray(self.ground)
            gaps = np.linalg.norm(ground[:, XZ] - places[0], axis=1)
            start = ground[(gaps < gaps.min() + 2 * _GROUND_SPACING_METRES).argmax(), 1]
        in_survey = self._to_survey(points)
        zero = in_survey[0, 1]
        floors, cells, _offsets = self.survey.floors_at(in_survey[:, XZ])
        level = floors.nearest_clear(cells[0], start + zero, _START_WITHIN_METRES)
        points[:, 1] = floors.followed(cells, level, self.survey.build.climb) - zero
        return self._floor_near(points, SPACING_METRES / 10)

    def floor_at(self, point: Point) -> Point:
        """The point, moved up or down to the nearest floor with room to stand, if there is any."""
        in_survey = self._to_survey(point)
        floors, cell, _offset = self.survey.floors_at(in_survey[XZ])
        return point + (floors.nearest_clear(int(cell), in_survey[1], np.inf) - in_survey[1]) * UP

    def floor_under(self, point: Point) -> float:
        return float(self._floor_near(point - _STOREY_METRES / 2 * UP, _STOREY_METRES / 2))

    def along(self, points: Float[np.ndarray, "n 3"]) -> Self:
        return replace(
            self, ground=evenly_spaced(points, metres_along(points[:, XZ]), _GROUND_SPACING_METRES)
        )

    def seen_from(self, placement: Placement) -> Self:
        if placement == Placement():
            return self
        origin, *axes = placement.to_scene(np.r_[np.zeros((1, 3)), np.eye(3)])
        T_scene_engine = np.r_[np.column_stack([*(axes - origin), origin]), [(0, 0, 0, 1)]]
        ground = placement.from_scene(np.asarray(self.ground))
        return replace(self, ground=ground, T_survey_engine=self.T_survey_engine @ T_scene_engine)

    def blocked(self, track: Track, half_width: float) -> Bool[np.ndarray, " n"]:
        """Where on the track a body of this width meets something, or has no floor under its middle.

        What is already beside it at the start is no obstacle, as long as the body gets no nearer to it.
        """
        count = min(int(half_width / SPACING_METRES), _MOST_PROBES_A_SIDE)
        sideways = np.linspace(-half_width, half_width, 2 * count + 1)
        headings = track.headings_at(track.metres)
        lefts = np.column_stack([np.cos(headings), np.zeros(len(headings)), -np.sin(headings)])
        across = self._to_survey(track.points[:, None] + sideways[:, None] * lefts[:, None])
        floors, cells, _offsets = self.survey.floors_at(across[..., XZ])
        found = floors.near(cells, across[..., 1], self.survey.build.climb)
        is_taken = (found >= 0) & ~floors.is_clear[found]
        room = np.where(is_taken, abs(sideways), np.inf).min(1)

        is_void = found[:, count] < 0
        # A crack between two boards is no hole.
        is_hole = is_void & np.r_[False, is_void[:-1]] & np.r_[is_void[1:], False]
        is_cliff = track.slopes_at(track.metres) > STEEPEST_FLOOR + self.survey.build.climb
        return (room < min(half_width, room[0] - SPACING_METRES / 2)) | is_hole | is_cliff

    def passage(self, start: Point, target: Target, nearby: bool = False) -> Passage:
        """The best way from a point on the floor to the target."""
        in_survey = replace(target, point=self._to_survey(target.point))
        places, arrives = self.survey.passage(self._to_survey(start), in_survey, nearby)
        return Passage(self._to_engine(np.insert(places, 1, 0, axis=1))[:, XZ], arrives)
