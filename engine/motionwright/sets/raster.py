"""Triangles as columns over a grid: where each column's centre line meets them, and what heights they fill in it.

Each triangle is cut along the lines through the cells' centres. A cut is a straight segment, which gives the exact
height at each centre that it passes and a range of heights in each cell. Cutting along both x and z finds walls
of no thickness, whichever way they run.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..body.arrays import cross

Triangles = Float[np.ndarray, "triangles 3 3"]

_UPRIGHT_CELLS = 1e-9
"""A cut that is shorter than this along the floor is vertical."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Square cells on the floor, numbered along z first."""

    corner: Float[np.ndarray, " 2"]
    """The lowest x and z."""
    cell: float
    shape: tuple[int, int]

    @property
    def far_corner(self) -> Float[np.ndarray, " 2"]:
        return self.corner + self.cell * np.array(self.shape)

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def cells_at(self, places: Float[np.ndarray, "*b 2"]) -> Int[np.ndarray, "*b"]:
        """The cell of each x and z, or -1 outside the grid."""
        steps = np.floor((places - self.corner) / self.cell).astype(int)
        is_inside = ((steps >= 0) & (steps < self.shape)).all(-1)
        return np.where(is_inside, steps[..., 0] * self.shape[1] + steps[..., 1], -1)

    def centres(self, cells: Int[np.ndarray, " n"]) -> Float[np.ndarray, "n 2"]:
        return self.corner + self.cell * (np.column_stack(np.divmod(cells, self.shape[1])) + 0.5)


class Hits(NamedTuple):
    """Where the centre lines meet surfaces, in no order."""

    cell: Int[np.ndarray, " hits"]
    height: Float[np.ndarray, " hits"]
    slope: Float[np.ndarray, "hits 2"]
    """The rise for each metre along x and z."""


class Spans(NamedTuple):
    """The ranges of height that surfaces fill, in no order."""

    cell: Int[np.ndarray, " spans"]
    bottom: Float[np.ndarray, " spans"]
    top: Float[np.ndarray, " spans"]


class _Pieces(NamedTuple):
    """The parts of the cuts that lie in one cell each."""

    triangle: Int[np.ndarray, " pieces"]
    line: Int[np.ndarray, " pieces"]
    step: Int[np.ndarray, " pieces"]
    """The cell along the line."""
    bottom: Float[np.ndarray, " pieces"]
    top: Float[np.ndarray, " pieces"]
    at_centre: Float[np.ndarray, " pieces"]
    """The height, or NaN if the piece does not pass the centre."""


def each_between(first: np.ndarray, last: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each whole number from a `first` to its `last` that is an index below `count`: its row, and itself."""
    first = first.clip(0, count).astype(int)
    lengths = (last.clip(-1, count - 1).astype(int) - first + 1).clip(0)
    rows = np.repeat(np.arange(len(first)), lengths)
    return rows, np.arange(len(rows)) + np.repeat(first - (lengths.cumsum() - lengths), lengths)


def _on_edge(start: np.ndarray, end: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Where edges cross their lines. Arrays have a row for across, one for along and one for the height."""
    share = (line - start[0]) / (end[0] - start[0])
    return start[1:] + share * (end[1:] - start[1:])


def _pieces(triangles: Triangles, grid: Grid, axis: int) -> _Pieces:
    """The cuts along the lines on which x (for an `axis` of 0) or z (for 1) is constant."""
    other = 1 - axis
    across = (triangles[..., 2 * axis].T.astype(float, order="C") - grid.corner[axis]) / grid.cell - 0.5
    triangle, line = each_between(np.ceil(across.min(0)), np.ceil(across.max(0)) - 1, grid.shape[axis])

    # The corners in order across the lines. One end of a cut is on the edge from the first to the last.
    crossed = triangles.take(triangle, axis=0).astype(float)
    along = (crossed[..., 2 * other].T - grid.corner[other]) / grid.cell
    corners = np.stack([across[:, triangle], along, crossed[..., 1].T])
    first, middle, last = np.take_along_axis(corners, corners[:1].argsort(1), 1).swapaxes(0, 1)
    is_before_middle = line < middle[0]
    one_end = _on_edge(first, last, line)
    other_end = _on_edge(
        np.where(is_before_middle, first, middle), np.where(is_before_middle, middle, last), line
    )
    is_in_order = one_end[0] <= other_end[0]
    start, start_height = np.where(is_in_order, one_end, other_end)
    end, end_height = np.where(is_in_order, other_end, one_end)

    cut, step = each_between(np.floor(start), np.floor(end), grid.shape[other])
    into_cut = step - start[cut]
    length = (end - start)[cut]
    base = start_height[cut]
    rise = (end_height - start_height)[cut]

    def height_after(cells: float) -> np.ndarray:
        return base + rise * ((into_cut + cells) / length.clip(_UPRIGHT_CELLS)).clip(0, 1)

    entering = height_after(0)
    leaving = height_after(1)
    passes_centre = (into_cut + 0.5 >= 0) & (into_cut + 0.5 < length)
    return _Pieces(
        triangle[cut],
        line[cut],
        step,
        np.minimum(entering, leaving),
        np.maximum(entering, leaving),
        np.where(passes_centre, height_after(0.5), np.nan),
    )


def _slopes(triangles: Triangles) -> Float[np.ndarray, "triangles 2"]:
    normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(-normals[:, ::2] / normals[:, 1:2], nan=0, posinf=1e6, neginf=-1e6)


def rasterise(triangles: Triangles, grid: Grid) -> tuple[Hits, Spans]:
    along_z = _pieces(triangles, grid, 0)
    along_x = _pieces(triangles, grid, 1)
    cells = along_z.line * grid.shape[1] + along_z.step
    is_hit = np.isfinite(along_z.at_centre)
    hit_triangles = triangles.take(along_z.triangle[is_hit], axis=0)
    hits = Hits(cells[is_hit], along_z.at_centre[is_hit], _slopes(hit_triangles))
    spans = Spans(
        np.r_[cells, along_x.step * grid.shape[1] + along_x.line],
        np.r_[along_z.bottom, along_x.bottom],
        np.r_[along_z.top, along_x.top],
    )
    return hits, spans
