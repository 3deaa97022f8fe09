"""`Survey`: a set as one build of character finds it, measured only where that character goes, and only once.

Places here are in the set's own axes, and in the character's metres.
"""

from collections import deque
from functools import lru_cache

import numpy as np
from jaxtyping import Float, Int

from ..body.skeleton import XZ
from .floors import Build, Floors, Solids, over_cracks, with_ground
from .geometry import Geometry
from .raster import Grid, Hits, Spans, rasterise
from .walk_map import Passage, Point, Target, WalkMap

_FINE_CELL_METRES = 0.02
"""Finds the edge of a tread to within a centimetre."""
_TILE_CELLS = 64
"""Along each side of a tile."""
_TILE_METRES = _TILE_CELLS * _FINE_CELL_METRES
_GRID_SHIFT_METRES = 0.00137
"""Keeps the cells' centres off the round numbers at which the seams between a set's meshes lie."""
_TILE_KEYS = 2**31
"""A tile's two numbers make one: the first times this, plus the second."""
_TILES_KEPT = 4096
"""Enough for a walk of a kilometre or two. A tile with one floor takes 120 KB."""

_MAP_CELL_METRES = 0.06
_CELLS_A_HALF_WIDTH = 12
"""A very broad character needs no finer map than this."""
_MOST_MAP_CELLS = 400_000
"""A region of more than 38 metres square gets larger cells, so that it takes no longer."""
_MAP_MARGINS_METRES = (3, 10, 40, 160)
"""How far beyond its two ends a way is looked for, on each try."""
_MAP_SNAP_METRES = 2.0
"""A map's edges are multiples of this, so that it still serves when a pin is moved a little."""
_BEYOND_THE_SET_METRES = 2.0
"""Room to walk round the outside of the set."""
_BROAD_METRES = 0.5
"""With a half width of more than this, those distances grow in proportion."""
_MAPS_KEPT = 6
_PASSAGES_KEPT = 256


def column_at(geometry: Geometry, scale: float, x: float, z: float) -> Float[np.ndarray, " n"]:
    """The heights of all the surfaces at one place."""
    grid = Grid(np.array([x, z]) - _FINE_CELL_METRES / 2 + _GRID_SHIFT_METRES, _FINE_CELL_METRES, (1, 1))
    hits, _spans = _rasterised(geometry, scale, grid)
    return hits.height


def _rasterised(geometry: Geometry, scale: float, grid: Grid) -> tuple[Hits, Spans]:
    return rasterise(geometry.over(grid.corner * scale, grid.far_corner * scale) / scale, grid)


class Survey:
    def __init__(self, geometry: Geometry, scale: float, build: Build, ground: float | None) -> None:
        """`scale` is the set's units to a metre. `ground` is a level on which to walk where the set has no floor."""
        self.build = build
        self._geometry = geometry
        self._scale = scale
        self._breadth = max(build.half_width / _BROAD_METRES, 1)
        self._ground = ground
        self._tile = lru_cache(_TILES_KEPT)(self._measured_tile)
        self._passage = lru_cache(_PASSAGES_KEPT)(self._searched)
        self._maps: deque[WalkMap] = deque(maxlen=_MAPS_KEPT)
        self._patch: tuple[np.ndarray, Floors] | None = None
        """The keys of the tiles that were last looked at, and their floors as one."""

    def _measured(self, grid: Grid) -> tuple[Floors, Solids]:
        hits, spans = _rasterised(self._geometry, self._scale, grid)
        hits = over_cracks(hits, spans, self.build.climb)
        if self._ground is not None:
            hits = with_ground(hits, grid, self._ground)
        solids = Solids(spans)
        return Floors.of(hits, solids, self.build), solids

    def _measured_tile(self, key: int) -> Floors:
        first, second = divmod(key + _TILE_KEYS // 2, _TILE_KEYS)
        corner = _TILE_METRES * np.array([first, second - _TILE_KEYS // 2]) + _GRID_SHIFT_METRES
        floors, _solids = self._measured(Grid(corner, _FINE_CELL_METRES, (_TILE_CELLS, _TILE_CELLS)))
        return floors

    def _tiles_with(self, keys: Int[np.ndarray, "*b"]) -> tuple[Int[np.ndarray, "*b"], Floors]:
        """The floors of tiles that include these, and the place of each of these among them."""
        if self._patch is not None:
            known, floors = self._patch
            slots = known.searchsorted(keys).clip(max=len(known) - 1)
            if (known[slots] == keys).all():
                return slots, floors
        wanted = np.unique(keys)
        if self._patch is not None and len(self._patch[0]) < 4 * len(wanted):
            wanted = np.union1d(wanted, self._patch[0])
        floors = Floors.joined([self._tile(key) for key in wanted.tolist()], _TILE_CELLS**2)
        self._patch = wanted, floors
        return wanted.searchsorted(keys), floors

    def floors_at(self, places: Float[np.ndarray, "*b 2"]) -> tuple[Floors, np.ndarray, np.ndarray]:
        """Floors that cover these places, each place's cell among them, and its offset from that cell's centre."""
        in_cells = (places - _GRID_SHIFT_METRES) / _FINE_CELL_METRES
        whole_cells = np.floor(in_cells)
        tiles, within = np.divmod(whole_cells.astype(np.int64), _TILE_CELLS)
        slots, floors = self._tiles_with(tiles[..., 0] * _TILE_KEYS + tiles[..., 1])
        cells = (slots * _TILE_CELLS + within[..., 0]) * _TILE_CELLS + within[..., 1]
        return floors, cells, (in_cells - whole_cells - 0.5) * _FINE_CELL_METRES

    def _map_over(self, low: Float[np.ndarray, " 2"], high: Float[np.ndarray, " 2"]) -> WalkMap:
        low = np.floor(low / _MAP_SNAP_METRES) * _MAP_SNAP_METRES + _GRID_SHIFT_METRES
        high = np.ceil(high / _MAP_SNAP_METRES) * _MAP_SNAP_METRES
        finest = max(_MAP_CELL_METRES, self.build.half_width / _CELLS_A_HALF_WIDTH)
        cell = max(finest, float(np.sqrt((high - low).prod() / _MOST_MAP_CELLS)))
        columns, rows = np.ceil((high - low) / cell).astype(int).tolist()
        for known in self._maps:
            if known.grid.shape == (columns, rows) and np.array_equal(known.grid.corner, low):
                return known
        grid = Grid(low, cell, (columns, rows))
        self._maps.append(WalkMap(grid, *self._measured(grid), self.build))
        return self._maps[-1]

    def passage(self, start: Point, target: Target, nearby: bool) -> Passage:
        """The best way to the target. If it is to be `nearby`, none that strays far from both ends is looked for."""
        return self._passage(tuple(start), tuple(target.point), target.aloft, target.reach, nearby)

    def _searched(self, origin: tuple, aim: tuple, aloft: bool, reach: float, nearby: bool) -> Passage:
        start = np.array(origin)
        target = Target(np.array(aim), aloft, reach)
        ends = np.array([start, target.point])[:, XZ]
        beyond = _BEYOND_THE_SET_METRES * self._breadth
        set_low = np.minimum(self._geometry.low[XZ] / self._scale, ends.min(0)) - beyond
        set_high = np.maximum(self._geometry.high[XZ] / self._scale, ends.max(0)) + beyond
        attempts = []
        for margin in _MAP_MARGINS_METRES:
            low = np.maximum(ends.min(0) - margin * self._breadth, set_low)
            high = np.minimum(ends.max(0) + margin * self._breadth, set_high)
            walk_map = self._map_over(low, high)
            attempts.append(walk_map.passage(start, target))
            covers_the_set = np.array_equal([low, high], [set_low, set_high])
            if attempts[-1].arrives or nearby or covers_the_set or walk_map.is_enclosed(start):
                break
        if not (attempts[-1].arrives or aloft or nearby):
            # A waypoint with no height of its own is at zero, which may be inside a hill or under a platform.
            attempts.append(walk_map.passage(start, target, or_above=True))
        return attempts[-1] if attempts[-1].arrives else attempts[0]
