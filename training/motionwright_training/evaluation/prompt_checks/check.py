"""A prompt with the condition that its motion must meet, and the conditions that several checks share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from motionwright.body.motion import Motion

from ...geometry import Flags, Geometry, Y, onsets


@dataclass(frozen=True)
class Check:
    prompt: str
    seconds: float
    condition: Callable[[Geometry], object]

    def passes(self, motion: Motion) -> bool:
        return bool(self.condition(Geometry.of(motion)))


def often(flags: Flags) -> bool:
    """Whether a condition holds for longer than a limb takes to pass through a pose."""
    return bool(flags.mean() > 0.15)


def wrists_to_head(body: Geometry) -> Float[np.ndarray, "frames 2"]:
    return np.linalg.norm(body.wrists - body.head[:, None], axis=-1)


def foot_lifted(body: Geometry, side: int, height: float) -> Flags:
    """The frames in which this ankle is above the height, and the other clearly below it."""
    return (body.ankles[:, side, Y] > height) & (body.ankles[:, 1 - side, Y] < height - 0.05)


def ends_fallen(body: Geometry) -> bool:
    return bool(body.head[0, Y] > 1.2 and body.lying[-1])


def squat_count(body: Geometry) -> int:
    return onsets(body.pelvis[:, Y] < 0.68)
