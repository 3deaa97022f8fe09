"""Table tops and shelves: what a prop can be put on, and what a body cannot stand in."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ....body.skeleton import XZ
from .shape import Points, Vector

_CELL_METRES = 0.04
"""This and the other lengths are for a body of the usual size."""
_RADIUS_METRES = 2.0
"""How far around a place they are looked at."""
_HEIGHTS_METRES = (0.25, 1.5)
"""Above the ground. Anything lower is stepped on, and anything higher is passed under."""
_LEVEL = 0.95
"""The least cosine of a surface's slope."""
_LEVEL_METRES = 0.01
"""Heights that are this alike are one surface."""
_BODY_RADIUS_METRES = 0.2
"""How near the hips come to an edge."""
_FLOOR_RADIUS_METRES = 1.0
"""Within this of a thing there is floor to be seen, even if the thing is on a table."""
_FLOOR_SHARE = 0.35
"""At least this share of that is floor."""


def _heights_in(triangle: Float[np.ndarray, "3 3"], places: Float[np.ndarray, "*b 2"]) -> np.ndarray:
    """The triangle's height over each place, or minus infinity beside it."""
    edges = triangle[1:] - triangle[0]
    shares = (places - triangle[0, XZ]) @ np.linalg.inv(edges[:, XZ])
    is_inside = (shares >= -1e-6).all(-1) & (shares.sum(-1) <= 1 + 1e-6)
    return np.where(is_inside, triangle[0, 1] + shares @ edges[:, 1], -np.inf)


def _level_ones(triangles: Float[np.ndarray, "n 3 3"], lowest: float, highest: float) -> np.ndarray:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    is_level = abs(normals[:, 1]) > _LEVEL * np.linalg.norm(normals, axis=1)
    return triangles[is_level & (triangles[:, 0, 1] > lowest) & (triangles[:, 0, 1] < highest)]


@dataclass(frozen=True, eq=False)
class Surfaces:
    """The highest surface over each cell of a square of floor. It is minus infinity where there is none."""

    places: Float[np.ndarray, "cells cells 2"]
    heights: Float[np.ndarray, "cells cells"]
    size: float
    """Of the body, where 1 is usual."""

    @classmethod
    def around(cls, triangles: Float[np.ndarray, "n 3 3"], ground: Vector, size: float) -> Self:
        """Those near a point on the ground."""
        lowest, highest = ground[1] + np.array(_HEIGHTS_METRES) * (1, size)
        return cls.of(_level_ones(triangles, lowest, highest), ground, size)

    @classmethod
    def of(cls, level_triangles: Float[np.ndarray, "n 3 3"], middle: Vector, size: float) -> Self:
        steps = size * np.arange(-_RADIUS_METRES, _RADIUS_METRES + _CELL_METRES / 2, _CELL_METRES)
        places = np.stack(np.meshgrid(steps, steps, indexing="ij"), -1) + middle[XZ]
        surfaces = cls(places, np.full(places.shape[:2], -np.inf), size)
        surfaces._draw(level_triangles)
        return surfaces

    @property
    def _cell(self) -> float:
        return _CELL_METRES * self.size

    def _draw(self, triangles: Float[np.ndarray, "n 3 3"]) -> None:
        corners = (triangles[..., XZ] - self.places[0, 0]) / self._cell
        starts = np.ceil(corners.min(1)).astype(int).clip(0)
        stops = np.floor(corners.max(1)).astype(int).clip(None, len(self.heights) - 1) + 1
        covers_a_cell = (stops > starts).all(1)
        for triangle, start, stop in zip(
            *(each[covers_a_cell] for each in (triangles, starts, stops)), strict=True
        ):
            cells = (slice(start[0], stop[0]), slice(start[1], stop[1]))
            self.heights[cells] = np.maximum(self.heights[cells], _heights_in(triangle, self.places[cells]))

    def _at(self, values: np.ndarray, points: np.ndarray) -> np.ndarray:
        cells = np.rint((points[..., XZ] - self.places[0, 0]) / self._cell).astype(int)
        return values[tuple(np.moveaxis(cells.clip(0, len(values) - 1), -1, 0))]

    def tops_under(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b"]:
        is_within = (abs(points[..., XZ] - self.places.mean((0, 1))) < _RADIUS_METRES * self.size).all(-1)
        return np.where(is_within, self._at(self.heights, points), -np.inf)

    def block(self, points: Float[np.ndarray, "*b 3"]) -> Bool[np.ndarray, "*b"]:
        """Whether a body that stands at each point would be in one."""
        is_free = ~np.isfinite(self.heights)
        if is_free.all():
            return np.zeros(points.shape[:-1], bool)
        return self._at(ndimage.distance_transform_edt(is_free) * _CELL_METRES, points) < _BODY_RADIUS_METRES

    def spots(self, radius: float) -> Points:
        """The points on them that have level room all round for a base of this radius."""
        size = 2 * int(np.ceil(radius / self._cell)) + 3
        lowest = ndimage.minimum_filter(self.heights, size)
        has_room = np.isfinite(lowest) & (
            ndimage.maximum_filter(self.heights, size) <= lowest + _LEVEL_METRES
        )
        return np.insert(self.places[has_room], 1, self.heights[has_room], axis=1)


def floor_around(triangles: Float[np.ndarray, "n 3 3"], base: Vector, size: float, otherwise: float) -> float:
    """The height of the floor from which a thing whose underside is at `base` is reached."""
    surfaces = Surfaces.of(_level_ones(triangles, -np.inf, base[1] + _LEVEL_METRES), base, size)
    is_near = np.linalg.norm(surfaces.places - base[XZ], axis=-1) < _FLOOR_RADIUS_METRES * size
    floor = np.quantile(surfaces.heights[is_near], _FLOOR_SHARE, method="lower")
    return float(floor) if np.isfinite(floor) else otherwise
