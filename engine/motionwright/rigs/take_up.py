"""Which way is up in a take.

The file is believed: its format, or its rest pose. A body that lies along another axis is swimming or asleep.
Only one that plainly stands or walks on another axis's floor overrules the file, and the user is told.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import unit
from ..body.skeleton import ANKLES, ELBOWS, HIPS, KNEES, OFFSETS, PARENTS, SHOULDERS, TOES, UP, WRISTS
from ..wire.takes import Up
from .matrices import Vector, X, Y, Z, degrees_between, perpendicular

Points = Float[np.ndarray, "frames joints 3"]
"""The body's joints in a file's own axes and units, with NaN for those that it lacks."""

AXES: dict[Up, Vector] = {"y": Y, "z": Z, "-y": -Y, "-z": -Z, "x": X, "-x": -X}

_SAMPLES = 200
"""So many frames, spread over the take, are enough to judge it."""

_UPRIGHT_DEGREES = 40
"""The line from ankles to shoulders leans less than this in any walk, run or crouch."""

_SOMETIMES = 0.15
"""A body that is upright along the stated axis for this share of the take bears the file out."""

_MOSTLY = 0.6
"""Another axis comes into question if the body is upright along it for this share."""

_FEET_NEAR_ZERO_METRES = 0.2
"""Standing feet are this near a file's zero, whatever the performer's size."""

_LYING_METRES = (-0.08, 0.15)
"""The lowest joint of a body that lies on the floor stays within these heights."""

_LYING_HIPS_METRES = 0.04
"""Its hips are higher than this. Hips at zero are only a file's origin."""

_STEADY_METRES = 0.15
"""The lowest joint of someone who stands or walks keeps its height within this."""

_WALK_METRES = 1.0
"""Upright travel over this distance is a walk. Nobody lying down goes so far sideways or upwards."""

_PLANTED_SHARE_OF_PACE = 0.5
"""A planted ankle moves at less than this share of the hips' speed, even in a run."""

_ERECT_DEGREES = 10
"""Someone who stands leans less than this, and someone doing push-ups leans more from the floor."""

_POINTED_TOES_DEGREES = 40
"""From ankle to toe, a foot that is stood on is further than this from pointing straight down."""


@dataclass(frozen=True)
class StatedUp:
    """What a file says about its up axis."""

    axis: Up | None
    """None if the format leaves it open."""
    certain: bool
    """False where the axis is only the habit of the tools that write the format."""
    usual: Up | None = None
    """The format's habit, if the rest pose states another axis. Falling back on it is no guess."""


Y_UP = StatedUp("y", certain=True)
USUALLY_Y_UP = StatedUp("y", certain=False)
UNSTATED_UP = StatedUp(None, certain=False)


@dataclass(frozen=True, eq=False)
class _Stance:
    """A take at human size, seen with one axis up."""

    points: Points
    up: Vector
    plants_feet: bool

    @property
    def leans(self) -> Float[np.ndarray, " frames"]:
        return degrees_between(_rise(self.points), self.up)

    @property
    def upright_share(self) -> float:
        return float(np.mean(self.leans < _UPRIGHT_DEGREES))

    @property
    def lowest(self) -> Float[np.ndarray, " 3"]:
        """The height of the lowest joint: a low, the middle and a high one of its values over the take."""
        return np.percentile(np.nanmin(self.points @ self.up, axis=1), (10, 50, 90))

    @property
    def lies_on_floor(self) -> bool:
        low, _, high = self.lowest
        hips = np.median(self.points[:, HIPS] @ self.up)
        return bool(_LYING_METRES[0] < low and high < _LYING_METRES[1] and hips > _LYING_HIPS_METRES)

    @property
    def is_underground(self) -> bool:
        _, middle, _ = self.lowest
        return bool(middle < -_FEET_NEAR_ZERO_METRES)

    @property
    def is_steady(self) -> bool:
        low, middle, _ = self.lowest
        return bool(middle - low < _STEADY_METRES)

    @property
    def stands_on_zero(self) -> bool:
        """Someone who walks may climb from there."""
        low, _, _ = self.lowest
        return bool(abs(low) < _FEET_NEAR_ZERO_METRES) and (self.is_steady or self.walks)

    @property
    def walks(self) -> bool:
        """Whether it goes some way on its feet, and does not fall or glide."""
        path = perpendicular(self.points[:, HIPS].mean(1), self.up)
        return self.plants_feet and bool(np.linalg.norm(np.ptp(path, axis=0)) > _WALK_METRES)

    @property
    def is_erect(self) -> bool:
        feet = self.points[:, TOES] - self.points[:, ANKLES]
        pointed = degrees_between(feet, -self.up) < _POINTED_TOES_DEGREES
        return bool(np.median(self.leans) < _ERECT_DEGREES and pointed.mean() < _MOSTLY)


def _rise(points: Points) -> Float[np.ndarray, "frames 3"]:
    """From between the ankles to between the shoulders."""
    return points[:, SHOULDERS].mean(1) - points[:, ANKLES].mean(1)


def _plants_feet(points: Points) -> bool:
    """Whether an ankle often keeps far stiller than the hips."""
    steps = np.linalg.norm(np.diff(points[:, HIPS + ANKLES], axis=0), axis=-1)
    hip_steps, ankle_steps = np.split(steps, 2, axis=1)
    planted = ankle_steps.min(1) < _PLANTED_SHARE_OF_PACE * hip_steps.mean(1)
    return bool(planted.sum() > _SOMETIMES * len(planted))


def size_of(points: Points) -> float:
    """The file's units to a metre of the default body, by the legs, or by the arms where it has no legs."""
    for lower_joints in (KNEES + ANKLES, ELBOWS + WRISTS):
        bones = points[:, lower_joints] - points[:, np.take(PARENTS, lower_joints)]
        sizes = np.linalg.norm(bones, axis=-1) / np.linalg.norm(OFFSETS[lower_joints], axis=-1)
        if np.isfinite(sizes).any():
            return float(np.nanmedian(sizes))
    return 1.0


def to_y_up(up: Up) -> Float[np.ndarray, " 4"]:
    """The turn from a file's axes to the engine's. It keeps X where it can."""
    if up == "-y":
        return quaternions.exp(np.pi * X)
    return quaternions.between(AXES[up], UP)


def nearest_axis(pose: Float[np.ndarray, "joints 3"]) -> Up:
    """The axis along which this pose stands."""
    rise = unit(_rise(pose[None])[0])
    return max(AXES, key=lambda name: float(AXES[name] @ rise))


def _overrules(other: _Stance, stated: _Stance, certain: bool) -> bool:
    """Whether a body that is upright along the other axis stands, rather than lies, flies or swims."""
    if stated.lies_on_floor:
        return other.stands_on_zero and other.is_erect
    if stated.is_underground and not other.is_underground and other.is_steady:
        return True
    return not certain or other.stands_on_zero or (other.is_steady and other.walks)


def _stances(points: Points) -> dict[Up, _Stance]:
    """The take with each axis up; nothing if no frame shows its trunk and legs."""
    whole = points[np.isfinite(points[:, SHOULDERS + HIPS + KNEES + ANKLES]).all((1, 2))]
    size = size_of(whole)
    if not len(whole) or not size > 0:
        return {}
    sample = whole[:: 1 + len(whole) // _SAMPLES] / size
    plants_feet = _plants_feet(whole)
    return {name: _Stance(sample, axis, plants_feet) for name, axis in AXES.items()}


def _shown_axis(stances: dict[Up, _Stance], stated: StatedUp) -> Up:
    """The axis that a take shows, where it is not upright along a stated one."""
    best = min(stances, key=lambda name: stances[name].leans.mean())
    if not stated.axis:
        return "y" if stances["y"].lies_on_floor and not stances[best].stands_on_zero else best
    if stances[best].upright_share < _MOSTLY:
        return stated.axis
    return best if _overrules(stances[best], stances[stated.axis], stated.certain) else stated.axis


def find_up(points: Points, stated: StatedUp, choice: Up) -> tuple[Up, tuple[str, ...]]:
    """The take's up axis, and a note if that is a guess."""
    if choice != "auto":
        return choice, ()
    stances = _stances(points)
    if not stances or (stated.axis and stances[stated.axis].upright_share >= _SOMETIMES):
        return stated.axis or "y", ()
    axis = _shown_axis(stances, stated)
    if axis == stated.usual or (axis == stated.axis and stated.certain):
        return axis, ()
    if stated.axis and stated.certain:
        reason = f"The file has {stated.axis.upper()} up, but the body stands along {axis.upper()}"
    else:
        reason = "The file does not say which way is up"
    return axis, (f"{reason}, so {axis.upper()} was taken as up. If that is wrong, set Up Axis.",)
