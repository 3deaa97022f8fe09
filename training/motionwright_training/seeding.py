"""Random numbers that depend on where a run is, not on how it got there or on which thread asks."""

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn import functional as F

_SLOW_NOISE_KNOTS = 5
"""Slow noise runs in straight lines through so many random values."""


def _seed(path: tuple[int, ...]) -> int:
    return int(np.random.SeedSequence(path).generate_state(1)[0])


def reseed(*path: int) -> None:
    """Seeds torch's own generators, on every device. Dropout and initial weights draw from those."""
    torch.manual_seed(_seed(path))


class RandomTensors:
    """Tensors on a device from a generator of their own, which the numbers in `path` seed."""

    def __init__(self, device: torch.device, *path: int) -> None:
        self.device = device
        self.generator = torch.Generator(device).manual_seed(_seed(path))

    def uniform(self, *shape: int) -> Float[Tensor, "..."]:
        """From 0 to 1."""
        return torch.rand(shape, generator=self.generator, device=self.device)

    def between(self, bounds: tuple[float, float], *shape: int) -> Float[Tensor, "..."]:
        low, high = bounds
        return low + (high - low) * self.uniform(*shape)

    def normal(self, *shape: int) -> Float[Tensor, "..."]:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def chance(self, odds: float, *shape: int) -> Bool[Tensor, "..."]:
        return self.uniform(*shape) < odds

    def below(self, limit: int, *shape: int) -> Int[Tensor, "..."]:
        """Whole numbers from 0 to `limit`, exclusive."""
        return torch.randint(limit, shape, generator=self.generator, device=self.device)

    def slow_noise(self, count: int, frames: int, channels: int) -> Float[Tensor, "count frames channels"]:
        knots = self.normal(count, channels, _SLOW_NOISE_KNOTS)
        return F.interpolate(knots, frames, mode="linear").mT
