"""`Seat`: where a character sits when its prompt says so, and how that place is found on a piece of furniture."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Self

import numpy as np
from jaxtyping import Bool, Float
from numpy.typing import ArrayLike

from ..body.skeleton import XZ
from ..errors import InputError
from ..pins.pin import check_frame, checked_numbers
from .geometry import Geometry, Mesh, Meshes, checked_meshes
from .raster import Grid, rasterise
from .tracks import Places

FRONT_EDGE_METRES = 0.24
"""From the sitter's place to the front of the seat. The knees are clear of it, and the thighs are on it."""

_BACK_METRES = 0.15
"""From the sitter's place to a backrest."""
_CELLS_ACROSS = 80
_STEEPEST_SEAT = 0.6
"""The rise for each metre."""
_SAME_SEAT_METRES = 0.05
"""How much a cushion or a dished seat differs in height."""
_LOWEST_SEAT_METRES = 0.08
"""A surface nearer to the bottom of the furniture is its foot."""
_BACKREST_METRES = 0.15
"""Whatever rises further than this over the seat is its back or an arm."""
_OFF_CENTRE_METRES = 0.06
"""Arms alone balance each other more nearly than this, and so say nothing of the way that a seat faces."""
_LONG_SIDE_RATIO = 1.4
"""Nobody sits on the end of a bench that is this much longer than it is wide."""
_ROUND_SHARE = 0.8
"""A seat whose smallest rectangle is this share of its largest has no sides. A square's is a half."""
_TRIED_DEGREES = 90


def _ahead(degrees: float) -> Float[np.ndarray, " 2"]:
    return np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


@dataclass(frozen=True, eq=False)
class Seat:
    """The character walks here and sits for each block that says so, and stays until one gets up or walks off."""

    position: ArrayLike
    """The point on the seat's surface that is under the sitter's hips."""
    heading: float | None = None
    """Degrees to the left of +Z that the sitter faces. Without it, the way that the character comes from."""
    frame: int | None = None
    """When it is to be seated, whatever the prompts say."""
    until: int | None = None
    """When it then begins to get up. Without it, it stays."""
    name: str = "The seat"
    meshes: Sequence[Mesh] = field(default=(), kw_only=True, repr=False)
    """The furniture, which the character walks round."""
    other_sides: Sequence["Seat"] = field(default=(), kw_only=True, repr=False)
    """Places on the same furniture that would do as well, as on a stool."""

    def __post_init__(self) -> None:
        points = checked_numbers(self.position, (3,), f"The position of {self.name}")
        if len(points) > 1:
            raise InputError(f"{self.name} must have one position.")
        object.__setattr__(self, "position", points[0])
        if self.heading is not None and not (isinstance(self.heading, Real) and np.isfinite(self.heading)):
            raise InputError(f"The heading of {self.name} must be a number of degrees, not {self.heading!r}.")
        for frame in (self.frame, self.until):
            check_frame(frame or 0, f"A frame of {self.name}")
        if self.until is not None and (self.frame is None or self.until < self.frame):
            raise InputError(f"{self.name} has an `until`, so it needs a `frame` that is no later.")

    @classmethod
    def of(
        cls, meshes: Meshes, frame: int | None = None, until: int | None = None, name: str = "The seat"
    ) -> Self:
        """The seat of a chair, sofa, stool, bench or box: its largest level top, facing away from any backrest."""
        checked = checked_meshes(meshes, name)
        places, heights, is_seat = _top_view(Geometry(checked, name), name)
        level = float(np.median(heights[is_seat]))
        surface = places[is_seat]
        is_back = heights > level + _BACKREST_METRES
        seats = [
            cls(np.insert(_sitting_place(surface, heading), 1, level), heading, frame, until, name)
            for heading in _headings(surface, places[is_back], heights[is_back] - level)
        ]
        return cls(
            seats[0].position, seats[0].heading, frame, until, name, meshes=checked, other_sides=seats[1:]
        )


def _top_view(
    geometry: Geometry, name: str
) -> tuple[Places, Float[np.ndarray, " n"], Bool[np.ndarray, " n"]]:
    """Places all over the furniture, its height at each, and which of them are the seat."""
    cell = max(float((geometry.high - geometry.low)[XZ].max()) / _CELLS_ACROSS, 1e-6)
    grid = Grid(geometry.low[XZ] - 0.99 * cell, cell, (_CELLS_ACROSS + 2, _CELLS_ACROSS + 2))
    hits, spans = rasterise(geometry.over(grid.corner, grid.far_corner), grid)
    tops = np.full(grid.size, -np.inf)
    np.maximum.at(tops, spans.cell, spans.top)

    is_level_top = (np.hypot(*hits.slope.T) < _STEEPEST_SEAT) & (
        hits.height > tops[hits.cell] - _SAME_SEAT_METRES
    )
    is_raised = hits.height > geometry.low[1] + _LOWEST_SEAT_METRES
    # A lone plank or cushion is all foot, and so all seat.
    is_candidate = is_level_top & (is_raised if (is_level_top & is_raised).any() else True)
    cells = np.unique(hits.cell[is_candidate])
    if not len(cells):
        raise InputError(
            f"{name} has no level top to sit on. Choose another, or mark the place with an empty."
        )
    levels = np.sort(tops[cells])
    nearby = levels.searchsorted(levels + _SAME_SEAT_METRES) - levels.searchsorted(levels - _SAME_SEAT_METRES)
    is_seat = np.zeros(grid.size, bool)
    is_seat[cells] = abs(tops[cells] - levels[nearby.argmax()]) <= _SAME_SEAT_METRES
    covered = np.flatnonzero(np.isfinite(tops))
    return grid.centres(covered), tops[covered], is_seat[covered]


def _headings(surface: Places, back: Places, back_heights: Float[np.ndarray, " n"]) -> list[float]:
    """The ways that a sitter may face, which are square to the smallest rectangle round the seat."""
    extents = np.array([np.ptp(surface @ _ahead(degrees)) for degrees in range(2 * _TRIED_DEGREES)])
    areas = extents[:_TRIED_DEGREES] * extents[_TRIED_DEGREES:]
    sides = [float(areas.argmin() + quarter * 90) for quarter in range(4)]
    if len(back):
        from_back = surface.mean(0) - np.average(back, axis=0, weights=back_heights**2)
        if np.linalg.norm(from_back) > _OFF_CENTRE_METRES:
            is_round = areas.min() > _ROUND_SHARE * areas.max()
            away = float(np.degrees(np.arctan2(*from_back)))
            return [away if is_round else max(sides, key=lambda degrees: from_back @ _ahead(degrees))]
    depths = extents[np.array(sides, int) % 180]
    return [
        side for side, depth in zip(sides, depths, strict=True) if depth <= _LONG_SIDE_RATIO * depths.min()
    ]


def _sitting_place(surface: Places, heading: float) -> Float[np.ndarray, " 2"]:
    """Midway across, and as far from the front as the thighs like and the seat allows."""
    ahead = _ahead(heading)
    middle = surface.mean(0)
    depths = (surface - middle) @ ahead
    furthest_back = min(depths.min() + _BACK_METRES, 0)
    return middle + max(depths.max() - FRONT_EDGE_METRES, furthest_back) * ahead
