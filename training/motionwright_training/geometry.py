"""What a body is doing, read from its joint positions. The vocabulary of captions and prompt checks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float

from motionwright.body.arrays import unit
from motionwright.body.skeleton import ANKLES, FPS, HIPS, KNEES, SHOULDERS, WRISTS, joint_index

LEFT, RIGHT = 0, 1
X, Y, Z = range(3)

Flags = Bool[np.ndarray, " frames"]
Series = Float[np.ndarray, " frames"]
Pair = Float[np.ndarray, "frames 2 3"]


def onsets(flags: Flags) -> int:
    """How often a condition starts to hold."""
    return int((flags[1:] & ~flags[:-1]).sum())


@dataclass(frozen=True)
class Body:
    """A clip at the model's frame rate. Lengths are in metres."""

    positions: Float[np.ndarray, "frames 22 3"]

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, frames: slice) -> "Body":
        return Body(self.positions[frames])

    @property
    def pelvis(self) -> Float[np.ndarray, "frames 3"]:
        return self.positions[:, 0]

    @property
    def head(self) -> Float[np.ndarray, "frames 3"]:
        return self.positions[:, joint_index("head")]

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
        return self.pelvis[-1] - self.pelvis[0]

    @cached_property
    def path(self) -> float:
        """Metres covered on the floor, sampled five times a second so that sway does not count."""
        return float(np.linalg.norm(np.diff(self.pelvis[::4, ::2], axis=0), axis=-1).sum())

    @property
    def pace(self) -> float:
        return self.path * FPS / len(self)

    @cached_property
    def heading(self) -> Series:
        across = self.positions[:, HIPS[LEFT]] - self.positions[:, HIPS[RIGHT]]
        return np.unwrap(np.arctan2(-across[:, Z], across[:, X]))

    @property
    def turn(self) -> float:
        """Degrees turned by the last frame; positive is to the left."""
        return float(np.degrees(self.heading[-1] - self.heading[0]))

    def own_axes(self, vectors: Float[np.ndarray, "frames n 3"]) -> Float[np.ndarray, "frames n 3"]:
        """To the body's left, up and ahead."""
        cos, sin = np.cos(self.heading)[:, None], np.sin(self.heading)[:, None]
        x, y, z = np.moveaxis(vectors, -1, 0)
        return np.stack([cos * x - sin * z, y, sin * x + cos * z], -1)

    @property
    def own_travel(self) -> Float[np.ndarray, " 3"]:
        """In the axes that the body starts with."""
        return self.own_axes((self.pelvis[-1] - self.pelvis)[:, None])[0, 0]

    @cached_property
    def hands(self) -> Pair:
        """Each wrist from its shoulder: outwards, up and ahead."""
        return self.own_axes(self.wrists - self.positions[:, SHOULDERS]) * [[1, 1, 1], [-1, 1, 1]]

    @property
    def hand_gap(self) -> Series:
        return np.linalg.norm(self.wrists[:, LEFT] - self.wrists[:, RIGHT], axis=-1)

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
    def tilt(self) -> Float[np.ndarray, "frames 3"]:
        """The head from the pelvis: to the left, up and ahead."""
        return self.own_axes((self.head - self.pelvis)[:, None])[:, 0]

    @property
    def chest(self) -> Float[np.ndarray, "frames 3"]:
        """The direction that the chest faces."""
        left, right = (self.positions[:, shoulder] for shoulder in SHOULDERS)
        return unit(np.cross(left - right, (left + right) / 2 - self.pelvis))

    @property
    def seated(self) -> Flags:
        """At a chair's height, with level thighs, and the feet out from under the pelvis."""
        height, knees = self.pelvis[:, Y], self.knees[..., Y].min(1)
        feet_ahead = self.own_axes(self.ankles - self.pelvis[:, None])[..., Z].mean(1)
        return (
            (height > 0.42) & (height < 0.76) & (knees > height - 0.27) & (knees > 0.3) & (feet_ahead > 0.24)
        )

    @property
    def on_floor(self) -> Flags:
        """Sitting on it."""
        return (self.pelvis[:, Y] < 0.28) & (self.head[:, Y] > 0.5)

    @property
    def kneeling(self) -> Flags:
        return (self.knees[..., Y].min(1) < 0.15) & (self.pelvis[:, Y] > 0.28) & (self.tilt[:, Y] > 0.33)

    @property
    def hand_speed(self) -> Float[np.ndarray, "frames 2"]:
        """From the shoulder, in m/s."""
        return np.linalg.norm(np.gradient(self.hands, axis=0), axis=-1) * FPS

    @property
    def stays(self) -> bool:
        """The pelvis keeps within half a metre of where it began."""
        return bool(np.linalg.norm((self.pelvis - self.pelvis[0])[:, ::2], axis=-1).max() < 0.5)

    def hand_up(self, side: int, above: float = 0.0) -> bool:
        """For over a tenth of the clip the wrist is this far above the shoulder."""
        return bool((self.hands[:, side, Y] > above).mean() > 0.1)

    def kicks(self, side: int) -> bool:
        highest = self.ankles[..., Y].max(0)
        return bool(highest[side] > max(0.45, highest[1 - side] + 0.1))
