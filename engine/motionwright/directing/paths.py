"""Routes along the floor, and the ramps and steps that their heights describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.interpolate import Akima1DInterpolator

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS, XZ
from ..errors import InputError
from ..pins.pin import Pin, check_frame, checked_numbers
from ..sets.tracks import interpolated
from ..solve.scene import LEVEL_GROUND, Scene

MAX_METRES = 30_000

_SPACING_METRES = 0.02
"""How far apart the samples of a curve lie, and so the shortest curve."""
_RISER_METRES = 1e-3
"""What the way between two points above each other counts as."""
_STEP_METRES = 0.5
"""A curve's first direction is taken over this much of it."""
_ON_A_ROUTE_METRES = 0.6
_PIN_SECONDS = 0.75
"""A curve is pinned about once a step, which leaves the hips their sway."""


class _Curve(NamedTuple):
    """A route as closely spaced samples."""

    points: Float[np.ndarray, "samples 3"]
    along_curve: Float[np.ndarray, " samples"]
    """Metres from the start."""
    along_lines: Float[np.ndarray, " samples"]
    """The same along the straight lines between the route's own points."""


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
    ease_in: float = 0.0
    """Seconds over which a curve's pace rises from rest."""
    ease_out: float = 0.0
    """Seconds over which it falls to rest."""
    end_paces: tuple[float, float] = (0.0, 0.0)
    """The shares of its full pace that it eases in from and out to, where those are not rest."""
    delay_metres: float = 0.0
    """What stairs and detours add to the time that a curve takes, as metres of level walking."""

    def __post_init__(self) -> None:
        points = checked_numbers(self.points, (2, 3), f"The points of {self.name}")
        if points.shape[1] == 2:
            points = np.insert(points, 1, values=0, axis=1)
        object.__setattr__(self, "points", points)
        for field in ("frames", "headings", "point_names"):
            if getattr(self, field) is not None and len(getattr(self, field)) != len(points):
                raise InputError(f"{self.name} has {len(points)} points, so it needs as many {field}.")
        for frame in [self.start, self.end or 0, *(() if self.frames is None else self.frames)]:
            check_frame(frame, f"A frame of {self.name}")
        if self.end is not None and self.end <= self.start:
            raise InputError(f"{self.name} must end after frame {self.start}, where it starts.")
        if not (self.ease_in >= 0 and self.ease_out >= 0):
            raise InputError(f"{self.name} must ease in and out over 0 seconds or more.")
        if self.metres > MAX_METRES or (self.frames is None and self.metres < _SPACING_METRES):
            raise InputError(f"{self.name} must be between 2 cm and {MAX_METRES // 1000} km long.")

    @cached_property
    def _distances(self) -> Float[np.ndarray, " points"]:
        """Each point's distance from the first, along the floor."""
        gaps = np.linalg.norm(np.diff(np.asarray(self.points)[:, XZ], axis=0), axis=1)
        return np.r_[0, gaps.clip(_RISER_METRES).cumsum()]

    @property
    def is_followed_curve(self) -> bool:
        return self.followed and self.frames is None

    @property
    def is_open_ended(self) -> bool:
        return self.is_followed_curve and self.end is None

    @property
    def metres(self) -> float:
        return float(self._distances[-1])

    @cached_property
    def _curve(self) -> _Curve:
        """The course is smooth; heights go in straight lines, so that steps keep their edges."""
        points = np.asarray(self.points)
        knots = self._distances
        if len(points) == 1:
            return _Curve(points, knots, knots)
        along_lines = np.linspace(0, knots[-1], int(knots[-1] / _SPACING_METRES) + 2)
        samples = interpolated(along_lines, knots, points)
        is_no_riser = np.r_[True, np.diff(knots) > 2 * _RISER_METRES]
        if is_no_riser.sum() > 2:
            spline = Akima1DInterpolator(knots[is_no_riser], points[is_no_riser, XZ], method="makima")
            samples[:, XZ] = spline(along_lines, extrapolate=True)
        along_curve = np.r_[0, np.linalg.norm(np.diff(samples[:, XZ], axis=0), axis=1).cumsum()]
        return _Curve(samples, along_curve, along_lines)

    @property
    def course(self) -> Float[np.ndarray, "samples 3"]:
        """Close points along it."""
        return self._curve.points

    @property
    def first_step(self) -> Float[np.ndarray, " 3"]:
        points = self._curve.points
        return points[min(round(_STEP_METRES / _SPACING_METRES), len(points) - 1)] - points[0]

    @property
    def ground(self) -> Float[np.ndarray, "samples 3"]:
        """Close points on the ground under it. Waypoints rise from where the character stands."""
        if self.frames is None or 0 in self.frames:
            return self._curve.points
        return Route(np.r_[[(0, 0, 0)], self.points], [0, *self.frames])._curve.points

    def bears(self, pose: Motion) -> bool:
        """Whether the pose's first frame stands on it."""
        x, _, z = pose.root[0]
        lower_sole = (pose.positions[0] - pose.rest_positions)[CONTACT_JOINTS, 1].min()
        return bool(
            (np.linalg.norm(self._curve.points - (x, lower_sole, z), axis=1) < _ON_A_ROUTE_METRES).any()
        )

    def pins(self, frames: int, fps: float, loop: bool = False) -> list[Pin]:
        """The pins of the pelvis that make a clip of `frames` follow it."""
        if not self.followed:
            return []
        if self.frames is None:
            return self._curve_pins(frames, fps, loop)
        count = len(self.frames)
        headings = [None] * count if self.headings is None else self.headings
        names = self.point_names or [f"{self.name}, point {number + 1}," for number in range(count)]
        return list(map(_pelvis_pin, self.frames, np.asarray(self.points), headings, names))

    def _curve_pins(self, frames: int, fps: float, loop: bool) -> list[Pin]:
        end = frames - 1 if self.end is None else self.end
        if not 0 <= self.start < end < frames:
            raise InputError(
                f"{self.name} runs from frame {self.start} to {end}, which does not fit the clip's {frames} frames."
            )
        count = int((end - self.start) / fps / _PIN_SECONDS) + 2
        # A pin halfway through each ease shows the model that the body is at rest at that end.
        easing = np.clip(
            [self.start + self.ease_in * fps / 2, end - self.ease_out * fps / 2], self.start, end
        )
        pinned_frames = np.unique(np.r_[np.linspace(self.start, end, count), easing].round())
        # A loop reaches the end of a curve that fills it on the first frame of its next cycle.
        fills_a_loop = loop and (self.start, end) == (0, frames - 1)
        duration = frames if fills_a_loop else end - self.start
        curve = self._curve
        shares = self._shares_covered(duration, fps)[pinned_frames.astype(int) - self.start]
        metres = shares * curve.along_curve[-1]
        places = interpolated(metres, curve.along_curve, curve.points)
        headings = self._headings_at(np.interp(metres, curve.along_curve, curve.along_lines))
        return list(map(_pelvis_pin, pinned_frames, places, headings, [self.name] * len(places)))

    def _shares_covered(self, steps: int, fps: float) -> Float[np.ndarray, " steps+1"]:
        """How much of a curve lies behind the character on each frame, if it takes this many steps of a frame."""
        seconds = (np.arange(steps) + 0.5) / fps
        paces = np.ones(steps)
        first_pace, last_pace = self.end_paces
        if self.ease_in:
            paces = np.minimum(paces, np.interp(seconds, (0, self.ease_in), (first_pace, 1)))
        if self.ease_out:
            paces = np.minimum(paces, np.interp(seconds[::-1], (0, self.ease_out), (last_pace, 1)))
        return np.r_[0, paces.cumsum()] / paces.sum()

    def _headings_at(self, metres: Float[np.ndarray, " n"]) -> list[float | None]:
        """The headings between those that are given, this far along the lines between the points."""
        degrees = np.array([] if self.headings is None else self.headings, float)
        given = np.flatnonzero(np.isfinite(degrees))
        if not len(given):
            return [None] * len(metres)
        return list(np.interp(metres, self._distances[given], np.unwrap(degrees[given], period=360)))


def _pelvis_pin(frame: int, place: np.ndarray, degrees: float | None, name: str) -> Pin:
    facing = None if degrees is None else quaternions.yaw(np.radians(degrees))
    return Pin("pelvis", int(frame), place, facing, axes="xz", rotation_axes="y", name=name)


def ground_of(routes: Sequence[Route]) -> Scene:
    """The scene whose ground is as high as the nearest point of any route."""
    if not any(np.asarray(route.points)[:, 1].any() for route in routes):
        return LEVEL_GROUND
    return Scene(np.concatenate([route.ground for route in routes]))
