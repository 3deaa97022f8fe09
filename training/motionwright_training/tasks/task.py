"""What the trainer needs to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from motionwright.errors import InputError
from motionwright.networks.device import fast_dtype

from ..config import Config
from ..corpus.clip import Clip

Losses = dict[str, Tensor]
"""Named terms, whose sum is minimised."""
Network = Callable[..., Any]
"""The task's network, a faster copy of it, or a wrapper that shares its gradients between processes."""


class Objective(NamedTuple):
    """A part of one step's loss that needs none of the others, so that a core can take it alone."""

    losses: Callable[[Network], Losses]
    weight: float = 1.0

    def weighted_losses(self, network: Network) -> Losses:
        return {name: self.weight * loss for name, loss in self.losses(network).items()}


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
    in_pieces: bool = False
    """Whether its objectives are small, and made to run side by side on a processor's cores."""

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

    def objectives(self, first_step: int) -> Iterator[list[Objective]]:
        """Those of each step, for ever."""
        for batch in self.batches(first_step):
            yield [Objective(partial(self.loss, batch=batch))]

    def working_copy(self) -> nn.Module:
        """What pieces go through: the network, or a copy with the same parameters in a faster number type."""
        return self.network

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


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """A context in which products are bfloat16, where the device has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled and fast_dtype(device) == torch.bfloat16)
