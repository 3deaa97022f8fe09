"""What a motion space must say for the one sampler and the one trainer to work in it.

Flow time runs from the source `x_0` at t = 0 to clean motion `x_1` at t = 1. A state is (b, frames, features).
To add a space, subclass `Space` and list it in `registry.py`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from .targets import Targets

State = Float[Tensor, "b frames features"]
Time = Float[Tensor, " b"]
JointPositions = Float[Tensor, "b frames joints 3"]


class Clips(NamedTuple):
    """A batch of clips on the model's skeleton at its frame rate, starting at the origin facing +Z."""

    root: Float[Tensor, "b frames 3"]
    rotations: Float[Tensor, "b frames joints 4"]
    """Local."""
    contacts: Float[Tensor, "b frames 4"] | None
    """1 where planted, 0 where not; None from spaces that do not model contacts."""


@dataclass(frozen=True)
class Space(ABC):
    """Its fields are stored in checkpoints. The geometry is Euclidean unless overridden."""

    name: ClassVar[str]
    features: ClassVar[int]
    hint_features: ClassVar[int] = 0
    flat: ClassVar[bool] = True
    """False for a space that overrides `log` and `exp`."""

    source_scale: float = 5.0

    @abstractmethod
    def encode(self, clips: Clips) -> State: ...

    @abstractmethod
    def decode(self, x: State) -> Clips | JointPositions:
        """The motion that a state stands for: bare positions if the space has no rotations to trust."""

    def source(self, count: int, frames: int, generator: torch.Generator) -> State:
        shape = (count, frames, self.features)
        return self.source_scale * torch.randn(shape, generator=generator, device=generator.device)

    def spread(self, t: Time) -> Float[Tensor, "b 1 1"]:
        """The deviation of `x_t` for unit data: sqrt(t^2 + s^2 (1 - t)^2)."""
        return (t**2 + (self.source_scale * (1 - t)) ** 2).sqrt()[:, None, None]

    def hints(self, targets: Targets, t: Time, estimate: Float[Tensor, "b frames 2"]) -> Tensor | None:
        """What the network is given of the pins, given an estimate of the root's path on the floor."""
        return None

    def network_input(self, x_t: State, t: Time, hints: Tensor | None) -> Tensor:
        """What the network reads. With `hints` at None, nothing is pinned."""
        return x_t / self.spread(t)

    def end_point(self, output: Tensor, x_t: State, t: Time) -> State:
        """The clean motion `x_1` that the network's output stands for."""
        return output

    def log(self, x: State, y: State) -> State:
        """The tangent at `x` that reaches `y` in unit time."""
        return y - x

    def exp(self, x: State, tangent: State) -> State:
        return x + tangent

    def nearest(self, x: State) -> State:
        """The point of the space nearest to `x`, which guidance may have pushed off it."""
        return x

    def path(self, x_0: State, x_1: State, t: Time) -> State:
        """x_t = Exp(x_0, t Log(x_0, x_1))."""
        return self.exp(x_0, t[:, None, None] * self.log(x_0, x_1))

    def step(self, x_t: State, x_1: State, t: float, later: float) -> State:
        """An Euler step along the velocity Log(x_t, x_1) / (1 - t)."""
        return self.exp(x_t, (later - t) / (1 - t) * self.log(x_t, x_1))
