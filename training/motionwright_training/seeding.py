"""Random numbers that depend on where a run is, not on how it got there."""

import numpy as np
import torch


def reseed(*path: int) -> None:
    """Seeds torch on every device."""
    torch.manual_seed(int(np.random.SeedSequence(path).generate_state(1)[0]))


def generator_of(device: torch.device) -> torch.Generator:
    """A new generator, seeded from torch's own."""
    return torch.Generator(device).manual_seed(int(torch.randint(2**62, ())))
