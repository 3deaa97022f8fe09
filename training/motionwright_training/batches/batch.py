"""What a network learns from in one pass."""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from motionwright.spaces.space import State
from motionwright.spaces.targets import Targets

from ..seeding import RandomTensors


class Batch(NamedTuple):
    clean: State
    lengths: Int[Tensor, " b"]
    text: Float[Tensor, "b words width"]
    text_mask: Bool[Tensor, "b words"]
    targets: Targets | None
    """The pins, in a run that has any."""
    repaired: Bool[Tensor, " b"]
    """As in `Plan`."""
    rng: RandomTensors
    """For all the noise that a task puts on this batch."""

    @property
    def valid(self) -> Bool[Tensor, "b frames"]:
        """False on padding."""
        return torch.arange(self.clean.shape[1], device=self.lengths.device) < self.lengths[:, None]

    def cut(self, rows: slice, frames: int) -> "Batch":
        """The first frames of some clips."""
        targets = Targets(*(field[rows, :frames] for field in self.targets)) if self.targets else None
        return self._replace(
            clean=self.clean[rows, :frames],
            lengths=self.lengths[rows],
            text=self.text[rows],
            text_mask=self.text_mask[rows],
            targets=targets,
            repaired=self.repaired[rows],
        )
