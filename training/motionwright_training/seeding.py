"""Random numbers that depend on where a run is, not on how it got there."""

import numpy as np
import torch


def reseed(*path: int) -> None:
    """Seeds torch on every device."""
    torch.manual_seed(int(np.random.SeedSequence(path).generate_state(1)[0]))


def next_seed() -> int:
    """Drawn from torch's own generator, for another to follow it."""
    return int(torch.randint(2**62, ()))


def generator_of(device: torch.device) -> torch.Generator:
    return torch.Generator(device).manual_seed(next_seed())
