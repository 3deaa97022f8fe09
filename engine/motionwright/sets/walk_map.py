"""`WalkMap`: the floors of a region as a graph, and the most comfortable way over it for one character.

Places here are in the set's own axes, and in the character's metres.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from ..body.skeleton import UP, XZ
from ..body.smoothing import gaussian_smoothed
from .floors import Build, Floors, Solids
from .raster import Grid
from .tracks import Places, evenly_spaced, metres_along

Point = Float[np.ndarray, " 3"]
Costs = Float[np.ndarray, " floors"]
Links = Int[np.ndarray, "floors 8"]
"""Each floor's neighbours, or -1."""
Points = Float[np.ndarray, "n 3"]

STEEPEST_FLOOR = 1.1
"""The rise for each metre of a slope that can still be walked: a little over 45 degrees."""

_NEIGHBOURS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_SIDES = 4
"""The first of the neighbours, which share a side with a cell."""
_ELBOW_ROOM_METRES = 0.4
"""How much further from an obstacle than they must people like to keep."""
_CROWDING_COST = 2.5
"""What a metre that brushes an obstacle costs, beyond its length."""
_KERB_METRES = 0.1
"""A larger change of height between neighbours is a step."""
_KERB_ROOM_METRES = (0.2, 0.4)
"""Nearer to a step than the first, a foot may land on its edge. From the second on, it is out of mind."""
_STEP_COST = 4.0
"""Metres of detour that are worth each metre of steps saved."""
_HIGH_STEP_COST = 40.0
"""The same for what a step has beyond `_STAIR_METRES`: people go round a crate, not over it."""
_STAIR_METRES = 0.2
_SNAP_METRES = 0.75
"""How far beyond its own half width a body will edge through a tight spot, to leave it or to reach a place in it."""
_SNAP_COST = 5.0
"""For each such metre."""
_STOREY_METRES = 1.2
"""A floor that is further than this below a waypoint is not the one that was meant."""
_CHEST_SHARE = 0.68
"""Of the character's height."""
HIGHEST_REACH_SHARE = 1.35
"""The same for a hand over the head."""
_TOUCH_METRES = 0.15
"""Of the line to a pin, the end that may be inside whatever the hand touches."""
_CANDIDATES = 200
"""How many of the best places beside an end are tested for a straight line to it."""
_GRID_ERROR_CELLS = 1.5
"""How far the grid may misplace the edge of a floor."""
_TREES_KEPT = 8
_SMOOTHING_SPACING_METRES = 0.08
_SMOOTHING_RADII_METRES = (1.0,) * 8 + (0.5,) * 8 + (0.25,) * 4
"""Wide rounds take out the grid's own eight directions, and narrow ones round the corners."""
_LONGEST_NUDGE_METRES = 0.06
"""Under any obstacle's width, so that smoothing cannot carry a point across one."""
_COST_SLACK = 0.03
"""A nudge that adds less discomfort counts as adding none."""
_LAST_SMOOTHING_METRES = 0.14


@dataclass(frozen=True, eq=False)
class Target:
    point: Point
    """On the floor, unless it is `aloft`."""
    aloft: bool = False
    """Whether it is a point on the body, which need only be seen from a floor nearby."""
    reach: float = 0.0
    """How far short of it the body stops."""


class Passage(NamedTuple):
    places: Places
    arrives: bool
    """If not, the places end as near to the target as the body can get."""


class WalkMap:
    def __init__(self, grid: Grid, floors: Floors, solids: Solids, build: Build) -> None:
        self.grid = grid
        self._floors = floors
        self._solids = solids
        self._build = build
        self._snap_metres = build.half_width + _SNAP_METRES
        self._points = np.insert(grid.centres(floors.cell), 1, floors.height, axis=1)

        links = self._links()
        lengths = np.broadcast_to(grid.cell * np.linalg.norm(_NEIGHBOURS, axis=1), links.shape)
        by_length = _graph(links, lengths)
        rises = abs(floors.height[links] - floors.height[:, None])
        step_heights = np.where(rises > np.maximum(_KERB_METRES, STEEPEST_FLOOR * lengths), rises, 0)

        self._clearance = self._clearances(links, by_length)
        self._is_roomy = self._clearance >= build.half_width
        self._discomfort = self._discomforts(step_heights.any(1), by_length)

        climbing = _STEP_COST * step_heights + _HIGH_STEP_COST * (step_heights - _STAIR_METRES).clip(0)
        costs = lengths * (1 + self._discomfort[:, None]) + climbing
        roomy_links = np.where(self._is_roomy[:, None] & self._is_roomy[links], links, -1)
        self._graph = _graph(roomy_links, costs)
        self._tree_from = lru_cache(_TREES_KEPT)(self._tree)

    def _clearances(self, links: Links, by_length: sparse.csr_array) -> Float[np.ndarray, " floors"]:
        """How far each floor is from an obstacle or a drop, as far as that matters. Zero if it cannot be stood on."""
        is_floor = (links >= 0).any(1)
        at_edge = is_floor & (links[:, :_SIDES] < 0).any(1)
        to_edge = _metres_from(at_edge, by_length, self._build.half_width + _ELBOW_ROOM_METRES)
        return is_floor * (to_edge + self.grid.cell)  # What ends a floor lies somewhere in the next cell.

    def _discomforts(self, is_at_a_step: Bool[np.ndarray, " floors"], by_length: sparse.csr_array) -> Costs:
        """What a metre on each floor costs beyond its length, for being near an obstacle or the edge of a step."""
        crowding = (1 - (self._clearance - self._build.half_width) / _ELBOW_ROOM_METRES).clip(0)
        to_step = _metres_from(is_at_a_step, by_length, _KERB_ROOM_METRES[1])
        discomfort = _CROWDING_COST * crowding**2 + np.interp(to_step, _KERB_ROOM_METRES, (1, 0))
        return np.where(self._clearance > 0, discomfort, np.inf)

    def _links(self) -> Links:
        """Each floor's neighbours that are within a step, or -1. No link cuts a corner."""
        floors = self._floors
        columns, rows = self.grid.shape
        column, row = np.divmod(floors.cell, rows)
        inner = np.flatnonzero(
            floors.is_clear & (column > 0) & (column < columns - 1) & (row > 0) & (row < rows - 1)
        )
        links = np.full((len(floors.cell), len(_NEIGHBOURS)), -1, np.int32)
        for number, (across, along) in enumerate(_NEIGHBOURS):
            cells = floors.cell[inner] + across * rows + along
            links[inner, number] = floors.near(cells, floors.height[inner], self._build.climb)

        # A steep strip beside a gentle floor is only the rounded edge of a step.
        is_gentle = floors.is_clear & (np.hypot(*floors.slope.T) < STEEPEST_FLOOR)
        is_floor = floors.is_clear & (is_gentle | is_gentle[links[:, :_SIDES]].any(1))
        links[~(is_floor[links] & is_floor[:, None])] = -1
        is_inland = (links[:, :_SIDES] >= 0).all(1)
        diagonals = links[:, _SIDES:]
        diagonals[~(is_inland[diagonals] & is_inland[:, None])] = -1
        return links

    def _tree(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        """The cost of reaching each floor from this one, and the floor before it on the way."""
        return csgraph.dijkstra(self._graph, indices=start, return_predecessors=True)

    def _floors_at(self, points: Float[np.ndarray, "*b 3"]) -> Int[np.ndarray, "*b"]:
        return self._floors.near(self.grid.cells_at(points[..., XZ]), points[..., 1], self._build.climb)

    def _metres_to(self, point: Point) -> Float[np.ndarray, " floors"]:
        return np.hypot(self._points[:, 0] - point[0], self._points[:, 2] - point[2])

    def _lines(self, starts: Points, ends: Points) -> Float[np.ndarray, "n samples 3"]:
        """Points on the lines from each start to each end, close enough to visit every cell on the way."""
        shares = np.linspace(0, 1, 3 * int(self._snap_metres / self.grid.cell) + 2)[:, None]
        return starts[:, None] + shares * (ends - starts)[:, None]

    def _walks_to(self, floors: np.ndarray, point: Point) -> Bool[np.ndarray, " n"]:
        """Whether the floor from each of these to the point's place is nowhere tighter than it is there."""
        starts = self._points[floors]
        lines = self._lines(starts, np.where(UP > 0, starts, point))
        clearances = self._clearance[self._floors_at(lines)]
        slack = _GRID_ERROR_CELLS * self.grid.cell
        is_at_the_end = np.linalg.norm((lines - point)[..., XZ], axis=-1) < slack
        needed = np.minimum(clearances[:, -1:], self._build.half_width) - slack
        return ((clearances > needed.clip(0)) | is_at_the_end).all(1)

    def _sees(self, floors: np.ndarray, point: Point) -> Bool[np.ndarray, " n"]:
        """Whether nothing lies between the point and the chest of a body on each of these floors."""
        lines = self._lines(self._points[floors] + _CHEST_SHARE * self._build.height * UP, point[None])
        heights = lines[..., 1]
        slack = self.grid.cell / 2
        is_solid = self._solids.fill(self.grid.cells_at(lines[..., XZ]), heights - slack, heights + slack)
        return ~(is_solid & (np.linalg.norm(lines - point, axis=-1) > _TOUCH_METRES)).any(1)

    def _floors_around(self, point: Point, costs: Costs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The roomy floors near the point that can be reached, how far off each is, and how far below the point."""
        metres = self._metres_to(point)
        floors = np.flatnonzero(self._is_roomy & (metres < self._snap_metres) & np.isfinite(costs))
        return floors, metres[floors], point[1] - self._points[floors, 1]

    def _floor_beside(self, point: Point, costs: Costs, or_above: bool = False) -> int | None:
        """The nearest roomy floor from which a place on its own storey is walked to, or on the next one above."""
        floors, metres, below = self._floors_around(point, costs)
        storey = abs(below[below < _STOREY_METRES]).min(initial=np.inf) if or_above else 0
        is_on_its_storey = (below < _STOREY_METRES) & (abs(below) < storey + _STOREY_METRES)
        nearest = floors[is_on_its_storey][metres[is_on_its_storey].argsort(kind="stable")][:_CANDIDATES]
        return next(iter(nearest[self._walks_to(nearest, point)].tolist()), None)

    def _floor_under(self, target: Target, costs: Costs) -> int | None:
        """The roomy floor from which a point on the body is best met, given what it costs to get to each."""
        floors, metres, below = self._floors_around(target.point, costs)
        scores = costs[floors] + _SNAP_COST * abs(metres - target.reach)
        is_in_reach = (below > -self._build.climb) & (below < HIGHEST_REACH_SHARE * self._build.height)
        best = floors[is_in_reach][scores[is_in_reach].argsort(kind="stable")]
        return next(iter(best[self._sees(best, target.point)].tolist()), None)

    def _first_floor(self, start: Point) -> int | None:
        """Where a body that stands here joins the roomy floors. It may start in furniture, such as its chair."""
        costs = np.zeros(len(self._points))
        first = self._floor_beside(start, costs)
        chest = Target(start + _CHEST_SHARE * self._build.height * UP, aloft=True)
        return self._floor_under(chest, costs) if first is None else first

    def passage(self, start: Point, target: Target, or_above: bool = False) -> Passage:
        """The best way to the target or, if `or_above`, to whatever floor lies over it."""
        first = self._first_floor(start)
        if first is None:
            return Passage(start[None, XZ], arrives=False)
        costs, before = self._tree_from(first)
        last = (
            self._floor_under(target, costs)
            if target.aloft
            else self._floor_beside(target.point, costs, or_above)
        )
        arrives = last is not None
        if last is None:
            gaps = np.linalg.norm(self._points - target.point, axis=1) + self._discomfort / _CROWDING_COST
            last = int(np.where(np.isfinite(costs), gaps, np.inf).argmin())

        floors = [last]
        while floors[-1] != first:
            floors.append(before[floors[-1]])
        points = np.r_[[start], self._points[floors[::-1]]]
        if arrives and not target.reach:
            points = np.r_[points, [np.where(UP > 0, points[-1], target.point)]]
        return Passage(self._smoothed(points), arrives)

    def is_enclosed(self, start: Point) -> bool:
        """Whether all that can be reached from here is well inside the map, so that a larger one would not help."""
        first = self._first_floor(start)
        if first is None:
            return True
        costs, _before = self._tree_from(first)
        reached = self._points[np.isfinite(costs)][:, XZ]
        margin = self._build.half_width + 3 * self.grid.cell
        return bool(((reached > self.grid.corner + margin) & (reached < self.grid.far_corner - margin)).all())

    def _smoothed(self, points: Points) -> Places:
        """The line pulled straight and round, wherever that takes it no nearer to anything."""
        points = evenly_spaced(points, metres_along(points[:, XZ]), _SMOOTHING_SPACING_METRES)
        discomfort = self._discomfort[self._floors_at(points)]
        for radius in _SMOOTHING_RADII_METRES:
            nudges = gaussian_smoothed(points, radius / _SMOOTHING_SPACING_METRES) - points
            nudges /= (np.linalg.norm(nudges, axis=1, keepdims=True) / _LONGEST_NUDGE_METRES).clip(1)
            is_no_worse = self._discomfort[self._floors_at(points + nudges)] <= discomfort + _COST_SLACK
            share = ndimage.uniform_filter1d(ndimage.minimum_filter1d(is_no_worse.astype(float), 3), 3)
            points = points + share[:, None] * nudges
            floors = self._floors_at(points)
            points[:, 1] = np.where(floors >= 0, self._floors.height[floors], points[:, 1])
        return gaussian_smoothed(points[:, XZ], _LAST_SMOOTHING_METRES / _SMOOTHING_SPACING_METRES)


def _graph(links: Links, costs: Float[np.ndarray, "floors 8"]) -> sparse.csr_array:
    is_link = links >= 0
    starts = np.r_[0, is_link.sum(1).cumsum()].astype(np.int32)
    return sparse.csr_array((costs[is_link], links[is_link], starts), shape=(len(links), len(links)))


def _metres_from(sources: Bool[np.ndarray, " floors"], graph: sparse.csr_array, most: float) -> np.ndarray:
    """How far each floor is from the nearest source, up to `most`."""
    if not sources.any():
        return np.full(len(sources), most)
    return csgraph.dijkstra(graph, indices=np.flatnonzero(sources), min_only=True, limit=most).clip(max=most)
