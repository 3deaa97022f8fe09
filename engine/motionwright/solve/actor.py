"""`Actor`: one character as the solve is given it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body.motion import Motion
from ..body.placement import Placement
from ..body.volumes import Volumes
from ..pins.goals import Goals
from .extras import MakeConditions


@dataclass(frozen=True, eq=False)
class Planting:
    """How a body stands on the ground."""

    limb_clearance: Float[np.ndarray, "frames joints"]
    """How far above the ground a knee, elbow or wrist is kept."""
    toe_clearance: float = 0.0
    """How far above its rest height a swinging toe is kept."""
    toe_length: float | None = None
    """From the toe joint to the tip of the shoe, where it is known."""
    heel_length: float | None = None
    """From under the ankle to the back of the shoe, likewise."""
    deepest_lift: float = 0.0
    """From how far in the ground a trunk or a head is lifted out, besides what its own extra thickness needs."""


@dataclass(frozen=True, eq=False)
class Actor:
    """Its motion and goals are in its own space."""

    motion: Motion
    goals: Goals
    frozen: Bool[np.ndarray, "frames joints"]
    """Local rotations to leave alone. With the pelvis's, the root's position is left too."""
    planting: Planting | None
    """Without it the ground is ignored."""
    placement: Placement = field(default_factory=Placement)
    conditions: Sequence[MakeConditions] = ()
    volumes: Volumes | None = None
    """With them the arms are kept out of the body."""
    arm_spacing: float = 0.0
    """Radians by which hanging arms are swung out besides."""

    def cycled(self, start: int, stop: int) -> Self:
        """These frames of an actor whose motion is a loop."""
        assert self.motion.stride is not None
        frames = np.arange(start, stop)
        within = frames % len(self.motion)
        return replace(
            self,
            motion=self.motion.cycled(frames),
            goals=self.goals.cycled(len(self.motion), self.motion.stride, start, stop),
            frozen=self.frozen[within],
            planting=self.planting
            and replace(self.planting, limb_clearance=self.planting.limb_clearance[within]),
        )
