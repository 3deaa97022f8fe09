"""What a body is doing, read from its joint positions: the terms of rule-made captions and of prompt checks.

Lengths are in metres on the default body, whose head is at 1.53 and whose pelvis is at 0.97 when it stands.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from motionwright.body.arrays import unit
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES, HEAD, HIPS, KNEES, PELVIS, SHOULDERS, WRISTS, XZ

LEFT, RIGHT = range(2)
"""The places in a pair of joints."""
X, Y, Z = range(3)
"""To the left, up and ahead, for a body that faces +Z."""

_PATH_SAMPLE_SECONDS = 0.2
"""A path is measured between points this far apart, so that the sway of each step does not lengthen it."""
_OUTWARDS = np.array([[1, 1, 1], [-1, 1, 1]])
"""Mirrors the right one of a pair of vectors, so that X points away from the body for both."""

Flags = Bool[np.ndarray, " frames"]
Series = Float[np.ndarray, " frames"]
Vectors = Float[np.ndarray, "frames 3"]
Pair = Float[np.ndarray, "frames 2 3"]


def onsets(flags: Flags) -> int:
    """How often a condition starts to hold."""
    return int((flags[1:] & ~flags[:-1]).sum())


@dataclass(frozen=True)
class Geometry:
    """A clip's joint positions, and what can be read from them."""

    positions: Float[np.ndarray, "frames joints 3"]
    fps: float

    @classmethod
    def of(cls, motion: Motion) -> Self:
        return cls(motion.positions, motion.fps)

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, frames: slice) -> Self:
        return type(self)(self.positions[frames], self.fps)

    def frames_in(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)

    def first(self, seconds: float) -> Self:
        return self[: self.frames_in(seconds)]

    def last(self, seconds: float) -> Self:
        return self[-self.frames_in(seconds) :]

    @property
    def pelvis(self) -> Vectors:
        return self.positions[:, PELVIS]

    @property
    def head(self) -> Vectors:
        return self.positions[:, HEAD]

    @property
    def wrists(self) -> Pair:
        return self.positions[:, WRISTS]

    @property
    def ankles(self) -> Pair:
        return self.positions[:, ANKLES]

    @property
    def knees(self) -> Pair:
        return self.positions[:, KNEES]

    @property
    def travel(self) -> Float[np.ndarray, " 3"]:
        """From the pelvis's first place to its last."""
        return self.pelvis[-1] - self.pelvis[0]

    @cached_property
    def path(self) -> float:
        """Metres covered on the floor."""
        points = self.pelvis[:: self.frames_in(_PATH_SAMPLE_SECONDS), XZ]
        return float(np.linalg.norm(np.diff(points, axis=0), axis=-1).sum())

    @property
    def pace(self) -> float:
        """The mean speed along the path, in m/s."""
        return self.path * self.fps / len(self)

    @cached_property
    def heading(self) -> Series:
        """Radians by which the hips are turned to the left from +Z, counting whole turns."""
        across = self.positions[:, HIPS[LEFT]] - self.positions[:, HIPS[RIGHT]]
        return np.unwrap(np.arctan2(-across[:, Z], across[:, X]))

    @property
    def turn(self) -> float:
        """Degrees turned by the last frame; positive is to the left."""
        return float(np.degrees(self.heading[-1] - self.heading[0]))

    def own_axes(self, vectors: Float[np.ndarray, "frames n 3"]) -> Float[np.ndarray, "frames n 3"]:
        """The vectors' components to the body's left, up and ahead."""
        cos = np.cos(self.heading)[:, None]
        sin = np.sin(self.heading)[:, None]
        x, y, z = np.moveaxis(vectors, -1, 0)
        return np.stack([cos * x - sin * z, y, sin * x + cos * z], -1)

    @property
    def own_travel(self) -> Float[np.ndarray, " 3"]:
        """`travel` in the axes that the body starts with."""
        still_to_go = self.pelvis[-1] - self.pelvis
        return self.own_axes(still_to_go[:, None])[0, 0]

    @cached_property
    def hands(self) -> Pair:
        """Each wrist from its shoulder: outwards, up and ahead."""
        return self.own_axes(self.wrists - self.positions[:, SHOULDERS]) * _OUTWARDS

    @property
    def hand_gap(self) -> Series:
        """The distance between the wrists."""
        return np.linalg.norm(self.wrists[:, LEFT] - self.wrists[:, RIGHT], axis=-1)

    @property
    def hand_speed(self) -> Float[np.ndarray, "frames 2"]:
        """Each wrist's speed about its shoulder, in m/s."""
        return np.linalg.norm(np.gradient(self.hands, axis=0), axis=-1) * self.fps

    @property
    def clearance(self) -> Series:
        """The height of the lowest joint."""
        return self.positions[..., Y].min(1)

    @property
    def off_the_floor(self) -> Flags:
        return self.clearance > 0.06

    @property
    def airborne(self) -> Flags:
        """Higher than a running step lifts the body."""
        return self.clearance > 0.15

    @property
    def inverted(self) -> Flags:
        return self.head[:, Y] < self.pelvis[:, Y] - 0.3

    @property
    def lying(self) -> Flags:
        return (self.head[:, Y] < 0.45) & (self.pelvis[:, Y] < 0.4)

    @property
    def standing(self) -> Flags:
        return self.head[:, Y] > 1.35

    @property
    def tilt(self) -> Vectors:
        """The head from the pelvis: to the left, up and ahead."""
        return self.own_axes((self.head - self.pelvis)[:, None])[:, 0]

    @property
    def chest(self) -> Vectors:
        """The direction that the chest faces."""
        left = self.positions[:, SHOULDERS[LEFT]]
        right = self.positions[:, SHOULDERS[RIGHT]]
        along_the_spine = (left + right) / 2 - self.pelvis
        return unit(np.cross(left - right, along_the_spine))

    @property
    def seated(self) -> Flags:
        """Sitting on a chair."""
        pelvis = self.pelvis[:, Y]
        lower_knee = self.knees[..., Y].min(1)
        at_seat_height = (pelvis > 0.42) & (pelvis < 0.76)
        thighs_level = (lower_knee > pelvis - 0.27) & (lower_knee > 0.3)
        feet_ahead = self.own_axes(self.ankles - self.pelvis[:, None])[..., Z].mean(1) > 0.24
        return at_seat_height & thighs_level & feet_ahead

    @property
    def sitting_on_floor(self) -> Flags:
        return (self.pelvis[:, Y] < 0.28) & (self.head[:, Y] > 0.5)

    @property
    def kneeling(self) -> Flags:
        knee_down = self.knees[..., Y].min(1) < 0.15
        upright = self.tilt[:, Y] > 0.33
        return knee_down & upright & (self.pelvis[:, Y] > 0.28)

    @property
    def stays(self) -> bool:
        """Whether the pelvis keeps within half a metre of where it began."""
        from_start = self.pelvis - self.pelvis[0]
        return bool(np.linalg.norm(from_start[:, XZ], axis=-1).max() < 0.5)

    def hand_up(self, side: int, above: float = 0.0) -> bool:
        """Whether the wrist is this far above the shoulder for over a tenth of the clip."""
        return bool((self.hands[:, side, Y] > above).mean() > 0.1)

    def kicks(self, side: int) -> bool:
        """Whether this ankle rises to knee height, and clearly higher than the other."""
        highest = self.ankles[..., Y].max(0)
        return bool(highest[side] > max(0.45, highest[1 - side] + 0.1))
