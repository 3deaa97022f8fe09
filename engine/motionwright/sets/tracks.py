"""`Track`: a line over the floor as closely and evenly spaced points, and the steps that lie along it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body.easing import runs
from ..body.skeleton import XZ
from ..solve.scene import Scene

Places = Float[np.ndarray, "n 2"]
"""Points on the floor, as x and z."""

SPACING_METRES = 0.02

_STEEPEST_SLOPE = 1.2
"""Ground that rises by more than this for each metre is the face of a step."""
_LOWEST_RISER_METRES = 0.05
"""A foot takes anything lower, such as a rug or a threshold, in its stride."""
_STEP_METRES = 0.7
_EASY_SLOPE = 0.28
"""About 16 degrees."""
_TANGENT_METRES = 0.15
"""A direction is taken over this far on each side."""


def metres_along(places: Places) -> Float[np.ndarray, " n"]:
    """How far each place is from the first, by way of all those between."""
    return np.r_[0, np.linalg.norm(np.diff(places, axis=0), axis=1).cumsum()]


def interpolated(at: np.ndarray, knots: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows of values on straight lines between those given at the knots."""
    return np.stack([np.interp(at, knots, values) for values in rows.T], -1)


def evenly_spaced(
    points: Float[np.ndarray, "n d"], metres: Float[np.ndarray, " n"], spacing: float
) -> np.ndarray:
    """At least two points, at most this far apart, from the first to the last of those at these distances."""
    return interpolated(np.linspace(0, metres[-1], int(metres[-1] / spacing) + 2), metres, points)


def step_faces(heights: Float[np.ndarray, " n"], spacing: float) -> list[slice]:
    """For each riser among evenly spaced heights: from the last sample before it, to the first one after it."""
    is_steep = abs(np.diff(heights)) > _STEEPEST_SLOPE * spacing
    return [
        run for run in runs(is_steep) if abs(heights[run.stop] - heights[run.start]) > _LOWEST_RISER_METRES
    ]


@dataclass(frozen=True, eq=False)
class Track:
    points: Float[np.ndarray, "n 3"]
    metres: Float[np.ndarray, " n"]
    """From the start, on the level."""

    @classmethod
    def through(cls, places: Places, scene: Scene, start: float | None) -> Self:
        """The straight lines through these places, on the floor that is at about the height `start` at the first."""
        metres = metres_along(places)
        even = evenly_spaced(places, metres, SPACING_METRES)
        points = np.insert(even, 1, scene.floor_along(even, start), axis=1)
        return cls(points, np.linspace(0, metres[-1], len(points)))

    @property
    def length(self) -> float:
        return float(self.metres[-1])

    @property
    def places(self) -> Places:
        return self.points[:, XZ]

    def at(self, metres: np.ndarray | float) -> Float[np.ndarray, "*b 3"]:
        return interpolated(np.asarray(metres), self.metres, self.points)

    def headings_at(self, metres: np.ndarray | float) -> Float[np.ndarray, "*b"]:
        """The way that it runs, in radians to the left of +Z."""
        metres = np.clip(metres, 0, self.length)
        ahead = self.at(metres + _TANGENT_METRES) - self.at(metres - _TANGENT_METRES)
        return np.arctan2(ahead[..., 0], ahead[..., 2])

    def slopes_at(self, metres: np.ndarray) -> Float[np.ndarray, "*b"]:
        """How steep it is over a step's length, up or down, as the rise for each metre."""
        heights = np.interp(
            [metres - _STEP_METRES / 2, metres + _STEP_METRES / 2], self.metres, self.points[:, 1]
        )
        return abs(heights[1] - heights[0]) / _STEP_METRES

    @cached_property
    def steep_parts(self) -> Float[np.ndarray, " n"]:
        """How far along it lies each step, and each point of a slope that nobody takes at full stride."""
        return np.r_[self.risers, self.metres[self.slopes_at(self.metres) > _EASY_SLOPE]]

    @cached_property
    def risers(self) -> Float[np.ndarray, " risers"]:
        """How far along it each step up or down is."""
        faces = step_faces(self.points[:, 1], SPACING_METRES)
        return np.array([(self.metres[face.start] + self.metres[face.stop]) / 2 for face in faces])
