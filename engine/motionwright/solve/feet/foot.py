"""One foot as a motion has it, with what is asked of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float

from ...body.motion import Motion
from ...body.skeleton import XZ
from ...pins.goals import Goals
from ..scene import Scene

_STEEPEST_RAMP = np.radians(25)
"""Anything steeper is the edge of a step, and the foot stays level on it."""


@dataclass(frozen=True)
class Foot:
    motion: Motion
    ankle_joint: int
    toe_joint: int
    heel_down: Bool[np.ndarray, " frames"]
    toe_down: Bool[np.ndarray, " frames"]
    goals: Goals
    """Those on its ankle and its toe."""
    scene: Scene
    heel_length: float
    """From under the ankle to the back of the shoe."""

    @property
    def is_down(self) -> Bool[np.ndarray, " frames"]:
        return self.heel_down | self.toe_down

    @property
    def ankle(self) -> Float[np.ndarray, "frames 3"]:
        return self.motion.positions[:, self.ankle_joint]

    @property
    def ankle_to_toe(self) -> Float[np.ndarray, "frames 3"]:
        """At rest."""
        return np.broadcast_to(self.motion.offsets[..., self.toe_joint, :], self.ankle.shape)

    @cached_property
    def slope(self) -> Float[np.ndarray, " frames"]:
        """The ground's angle along the foot."""
        under_ankle, under_toe = self.scene.height(
            self.motion.positions[:, [self.ankle_joint, self.toe_joint]]
        ).T
        rise = under_toe - under_ankle
        slope = np.arctan2(rise, np.linalg.norm(self.ankle_to_toe[:, XZ], axis=-1))
        return np.where(abs(slope) < _STEEPEST_RAMP, slope, 0)
