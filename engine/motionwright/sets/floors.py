"""The surfaces over a grid, as one character can use them: which it can stand on, and what is in its way."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int

from .raster import Grid, Hits, Spans, each_between

_CELL_KEYS = 2.0**17
"""A cell and a height make one number that sorts by both: the cell times this, plus the height."""
_HIGHEST_METRES = _CELL_KEYS / 4
"""Heights are clipped to this, so that they stay among their own cell's keys."""
_SAME_LEVEL_METRES = 0.02
_LEVEL_SPAN_METRES = 0.004
"""A span that is thinner is a piece of a level surface."""


@dataclass(frozen=True)
class Build:
    """What of a character decides where it can go, in its own metres."""

    half_width: float
    height: float
    climb: float
    """The highest step that it takes. Anything higher is an obstacle."""


def _keys(cells: Int[np.ndarray, "*b"], heights: np.ndarray | float) -> Float[np.ndarray, "*b"]:
    return cells * _CELL_KEYS + np.minimum(np.maximum(heights, -_HIGHEST_METRES), _HIGHEST_METRES)


class Solids:
    """The heights that are filled in each cell."""

    def __init__(self, spans: Spans) -> None:
        bottoms = _keys(spans.cell, spans.bottom)
        order = bottoms.argsort()
        self._bottoms = bottoms[order]
        self._tops_so_far = np.maximum.accumulate(np.r_[-np.inf, _keys(spans.cell, spans.top)[order]])

    def fill(self, cells: np.ndarray, low: np.ndarray, high: np.ndarray) -> Bool[np.ndarray, "*b"]:
        """Whether anything lies between these heights in each cell."""
        starting_below = self._bottoms.searchsorted(_keys(cells, high))
        return self._tops_so_far[starting_below] > _keys(cells, low)


@dataclass(frozen=True, eq=False)
class Floors:
    """Every surface on each cell's centre line, by cell and then from the lowest up. A *floor* is one's index.

    The last entry stands for no floor at all, so that an index of -1 can be looked up like any other.
    """

    keys: Float[np.ndarray, " floors"]
    cell: Int[np.ndarray, " floors"]
    height: Float[np.ndarray, " floors"]
    slope: Float[np.ndarray, "floors 2"]
    is_clear: Bool[np.ndarray, " floors"]
    """Whether the character has room to stand there."""

    @classmethod
    def of(cls, hits: Hits, solids: Solids, build: Build) -> Self:
        keys = _keys(hits.cell, hits.height)
        order = keys.argsort(kind="stable")
        keys = keys[order]
        cell, height, slope = (column[order] for column in hits)
        is_covered = np.diff(keys, append=np.inf) < build.height
        is_blocked = solids.fill(cell, height + build.climb, height + build.height)
        return cls(
            np.r_[keys, np.inf],
            np.r_[cell, -1].astype(np.int32),
            np.r_[height, np.nan],
            np.r_[slope, [(0, 0)]].astype(np.float32),
            np.r_[~is_covered & ~is_blocked, False],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self], cells_each: int) -> Self:
        """The floors of several grids of one size, whose cells are numbered on from one to the next."""
        first_cells = np.arange(len(parts)) * cells_each
        shifts = np.r_[np.repeat(first_cells, [len(part.keys) - 1 for part in parts]), 0]
        columns = {
            field.name: np.concatenate(
                [*(getattr(part, field.name)[:-1] for part in parts), getattr(parts[0], field.name)[-1:]]
            )
            for field in fields(cls)
        }
        columns["keys"] += shifts * _CELL_KEYS
        columns["cell"] = columns["cell"] + shifts
        return cls(**columns)

    def near(self, cells: np.ndarray, heights: np.ndarray, within: float) -> Int[np.ndarray, "*b"]:
        """In each cell, the highest floor that is this near to the height given, or -1."""
        floors = self.keys.searchsorted(_keys(cells, heights + within)) - 1
        is_found = (self.cell[floors] == cells) & (self.height[floors] > heights - within)
        return np.where(is_found, floors, -1)

    def nearest_clear(self, cell: int, height: float, within: float) -> float:
        """The height of the cell's floor with room to stand that is nearest to this one, if any is so near."""
        first, stop = self.keys.searchsorted(
            _keys(np.array(cell), np.array([height - within, height + within]))
        )
        levels = self.height[first:stop][self.is_clear[first:stop]]
        return float(levels[abs(levels - height).argmin()]) if len(levels) else height

    def followed(self, cells: Int[np.ndarray, " n"], start: float, climb: float) -> Float[np.ndarray, " n"]:
        """The heights of a walk through these cells. Where there is no floor within a step, it stays level."""
        # Most walks stay within a step of where they start, and need not be taken a cell at a time.
        around_start = self.near(cells, np.full(len(cells), start), climb)
        guess = self.height[around_start]
        if around_start.min() >= 0 and np.array_equal(
            self.near(cells[1:], guess[:-1], climb), around_start[1:]
        ):
            return guess

        firsts = self.keys.searchsorted(_keys(cells, -np.inf))
        stops = self.keys.searchsorted(_keys(cells, np.inf))
        _rows, floors = each_between(firsts, stops - 1, len(self.keys))
        levels = self.height[floors].tolist()
        heights = []
        height = start
        for first, stop in pairwise([0, *(stops - firsts).cumsum().tolist()]):
            highest = bisect_left(levels, height + climb, first, stop) - 1
            if highest >= first and levels[highest] > height - climb:
                height = levels[highest]
            heights.append(height)
        return np.array(heights)


def with_ground(hits: Hits, grid: Grid, level: float) -> Hits:
    """The hits with a level ground added, in every cell that has no surface as low."""
    lacks_ground = np.ones(grid.size, bool)
    lacks_ground[hits.cell[hits.height < level + _SAME_LEVEL_METRES]] = False
    cells = np.flatnonzero(lacks_ground)
    return _with_level_hits(hits, cells, np.full(len(cells), level))


def over_cracks(hits: Hits, spans: Spans, climb: float) -> Hits:
    """The hits with one added wherever a centre line falls between two boards, or through a grating."""
    is_level = spans.top - spans.bottom < _LEVEL_SPAN_METRES
    boards = _keys(spans.cell[is_level], spans.top[is_level])
    known = np.r_[np.sort(_keys(hits.cell, hits.height)), np.inf]
    is_missed = known[known.searchsorted(boards - climb)] > boards + climb
    cells = spans.cell[is_level][is_missed]
    heights = spans.top[is_level][is_missed]
    _distinct, firsts = np.unique(boards[is_missed].round(2), return_index=True)
    return _with_level_hits(hits, cells[firsts], heights[firsts])


def _with_level_hits(hits: Hits, cells: np.ndarray, heights: np.ndarray) -> Hits:
    return Hits(
        np.r_[hits.cell, cells], np.r_[hits.height, heights], np.r_[hits.slope, np.zeros((len(cells), 2))]
    )
