"""Pins as a network sees them: dense targets on the model's skeleton, with masks saying which count."""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float
from torch import Tensor


class Targets(NamedTuple):
    position: Float[Tensor, "b frames joints 3"]
    rotation: Float[Tensor, "b frames joints 4"]
    """In world axes."""
    heading: Float[Tensor, "b frames"]
    floor_mask: Bool[Tensor, "b frames joints"]
    """x and z."""
    height_mask: Bool[Tensor, "b frames joints"]
    rotation_mask: Bool[Tensor, "b frames joints"]
    heading_mask: Bool[Tensor, "b frames"]

    def to(self, device: torch.device) -> "Targets":
        return Targets(*(tensor.to(device) for tensor in self))
