"""What the trainer needs to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from motionwright.errors import InputError
from motionwright.networks.device import fast_dtype

from ..config import Config
from ..corpus.clip import Clip

Losses = dict[str, Tensor]
"""Named terms, whose sum is minimised."""
Network = Callable[..., Any]
"""The task's network, perhaps wrapped to share gradients between processes."""


@dataclass(frozen=True)
class Setting:
    """What a task is made for. `rank` counts the processes under `torchrun`."""

    config: Config
    clips: Sequence[Clip]
    device: torch.device
    rank: int = 0

    @property
    def seed(self) -> tuple[int, int]:
        return self.config.seed, self.rank


class Task(ABC):
    network: nn.Module

    @abstractmethod
    def __init__(self, setting: Setting) -> None: ...

    @abstractmethod
    def batches(self, first_step: int) -> Iterator[Any]:
        """Seeds torch before each batch, so that the step's own noise is also the same after a resume."""

    @abstractmethod
    def loss(self, network: Network, batch: Any) -> Losses: ...

    @abstractmethod
    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        """In the form that its users load."""

    def matrices(self) -> list[nn.Parameter]:
        """The hidden weight matrices, for Muon."""
        return []


@contextmanager
def building() -> Iterator[None]:
    """Around making a model from a config's free tables, which only the model's own constructors can check."""
    try:
        yield
    except (TypeError, RuntimeError, AssertionError) as error:
        raise InputError(f"The config does not describe a model that can be built: {error}") from error


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, fast_dtype(device) == torch.bfloat16)
