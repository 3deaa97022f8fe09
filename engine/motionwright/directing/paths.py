"""Routes along the floor, and the ramps and steps that their heights describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.interpolate import Akima1DInterpolator

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS
from ..errors import InputError
from ..pins.pin import Pin, check_frame, checked_numbers
from ..solve.feet import Floor, level_floor
from .terrain import floor_through

MAX_METRES = 30_000
_STEP_METRES, _ON_A_ROUTE_METRES = 0.5, 0.6
_SPACING_METRES, _PIN_SECONDS, _FAR_APART_METRES = 0.02, 0.75, 0.02


@dataclass(frozen=True, eq=False)
class Route:
    """Points on the floor, (x, z) or (x, height, z), for the pelvis to pass over.

    With `frames` they are waypoints, reached from where the character stands. Without, they are a smooth curve
    that the character starts on and follows at an even pace from `start` to `end`, by default the whole clip.
    """

    points: ArrayLike
    frames: Sequence[int] | None = None
    headings: Sequence[float | None] | None = None
    """Degrees to the left of +Z at each point. Where there is none, the prompt decides."""
    start: int = 0
    end: int | None = None
    name: str = "The route"
    point_names: Sequence[str] | None = None
    """What to call each waypoint if it is missed."""
    followed: bool = True
    """If not, it only gives the floor its heights."""

    def __post_init__(self) -> None:
        points = checked_numbers(self.points, (2, 3), f"The points of {self.name}")
        object.__setattr__(self, "points", points if points.shape[1] == 3 else np.insert(points, 1, 0, 1))
        for field in ("frames", "headings", "point_names"):
            if getattr(self, field) is not None and len(getattr(self, field)) != len(points):
                raise InputError(f"{self.name} has {len(points)} points, so it needs as many {field}.")
        for frame in [self.start, self.end or 0, *(() if self.frames is None else self.frames)]:
            check_frame(frame, f"A frame of {self.name}")
        if self.end is not None and self.end <= self.start:
            raise InputError(f"{self.name} must end after frame {self.start}, where it starts.")
        if self.metres > MAX_METRES or (self.frames is None and self.metres < _FAR_APART_METRES):
            raise InputError(f"{self.name} must be between 2 cm and {MAX_METRES // 1000} km long.")

    @cached_property
    def _distances(self) -> Float[np.ndarray, " points"]:
        """Along the floor. An upright riser counts as a millimetre."""
        gaps = np.linalg.norm(np.diff(np.asarray(self.points)[:, ::2], axis=0), axis=1)
        return np.r_[0, gaps.clip(1e-3).cumsum()]

    @property
    def is_open_ended(self) -> bool:
        return self.followed and self.frames is None and self.end is None

    @property
    def metres(self) -> float:
        return float(self._distances[-1])

    @cached_property
    def _curve(self) -> tuple[Float[np.ndarray, "samples 3"], Float[np.ndarray, " samples"], np.ndarray]:
        """Close points, their distance along the curve, and their distance along the given points.

        The course is smooth; heights go in straight lines, so that steps keep their edges.
        """
        points, knots = np.asarray(self.points), self._distances
        if len(points) == 1:
            return points, knots, knots
        along = np.linspace(0, knots[-1], int(knots[-1] / _SPACING_METRES) + 2)
        apart = np.r_[True, np.diff(knots) > 2e-3]
        apart[-1] |= apart.sum() == 1
        if apart.sum() > 2:
            course = Akima1DInterpolator(knots[apart], points[apart, ::2], method="makima")(
                along, extrapolate=True
            )
        else:
            course = np.column_stack([np.interp(along, knots, values) for values in points.T[::2]])
        lengths = np.r_[0, np.linalg.norm(np.diff(course, axis=0), axis=1).cumsum()]
        return np.insert(course, 1, np.interp(along, knots, points[:, 1]), 1), lengths, along

    @property
    def first_step(self) -> Float[np.ndarray, " 3"]:
        curve = self._curve[0]
        return curve[min(round(_STEP_METRES / _SPACING_METRES), len(curve) - 1)] - curve[0]

    def bears(self, pose: Motion) -> bool:
        """Whether the pose's first frame stands on it."""
        soles = (pose.positions[0] - pose.rest_positions)[CONTACT_JOINTS, 1]
        place = np.array([pose.root[0, 0], soles.min(), pose.root[0, 2]])
        return bool((np.linalg.norm(self._curve[0] - place, axis=1) < _ON_A_ROUTE_METRES).any())

    def _pin(self, frame: int, point: np.ndarray, degrees: float | None, name: str) -> Pin:
        facing = None if degrees is None else quaternions.yaw(np.radians(degrees))
        return Pin("pelvis", int(frame), point, facing, axes="xz", rotation_axes="y", name=name)

    def pins(self, frames: int, fps: float) -> list[Pin]:
        """A curve is pinned about once a step, which leaves the hips their sway."""
        if not self.followed:
            return []
        headings = [None] * len(self._distances) if self.headings is None else list(self.headings)
        if self.frames is not None:
            names = self.point_names or [f"{self.name}, point {n + 1}," for n in range(len(headings))]
            return list(map(self._pin, self.frames, np.asarray(self.points), headings, names))
        end = frames - 1 if self.end is None else self.end
        if not 0 <= self.start < end < frames:
            raise InputError(
                f"{self.name} runs from frame {self.start} to {end}, which does not fit the clip's {frames} frames."
            )
        at = np.unique(np.linspace(self.start, end, int((end - self.start) / fps / _PIN_SECONDS) + 2).round())
        curve, lengths, along = self._curve
        reached = (at - self.start) / (end - self.start) * lengths[-1]
        places = np.column_stack([np.interp(reached, lengths, values) for values in curve.T])
        given = [n for n, degrees in enumerate(headings) if degrees is not None]
        facing = [None] * len(at)
        if given:
            turns = np.unwrap(np.array(headings, float)[given], period=360)
            facing = list(np.interp(np.interp(reached, lengths, along), self._distances[given], turns))
        return [
            self._pin(frame, place, degrees, self.name)
            for frame, place, degrees in zip(at, places, facing, strict=True)
        ]


def floor_of(routes: Sequence[Route]) -> Floor:
    """The floor is as high as the nearest point of any route. Waypoints rise from where the character stands."""
    if not any(np.asarray(route.points)[:, 1].any() for route in routes):
        return level_floor
    curves = [
        route
        if route.frames is None or 0 in route.frames
        else Route(np.r_[[(0, 0, 0)], route.points], [0, *route.frames])
        for route in routes
    ]
    return floor_through(np.concatenate([route._curve[0] for route in curves]))
