"""What MotionSpaceFlow's own two forms share: standardised features that decode to joint positions."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import torch
from jaxtyping import Float
from torch import Tensor

from ..body.arrays import like
from ..errors import InputError
from .space import Clips, JointPositions, Space, State, Time

PREDICTIONS = ("x", "v")
_LEAST_DEVIATION = 1e-3
"""Keeps a feature that never changes from being divided by zero."""


@dataclass(frozen=True)
class StandardisedSpace(Space):
    prediction: str = "x"
    """Whether the network gives the clean motion, or the velocity x_1 - x_0."""
    mean: tuple[float, ...] = (0.0,)
    deviation: tuple[float, ...] = (1.0,)

    def __post_init__(self) -> None:
        if self.prediction not in PREDICTIONS:
            raise InputError(f"The prediction must be {' or '.join(PREDICTIONS)}, not {self.prediction!r}.")
        for name in ("mean", "deviation"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @abstractmethod
    def raw(self, clips: Clips) -> State:
        """The features in their own units."""

    @abstractmethod
    def positions(self, raw: State) -> JointPositions: ...

    @abstractmethod
    def moments(self, frames: Float[Tensor, "n features"]) -> tuple[Tensor, Tensor]:
        """The mean and deviation by which each feature is standardised."""

    def measured_on(self, frames: Float[Tensor, "n features"]) -> Self:
        mean, deviation = self.moments(frames)
        return replace(
            self, mean=tuple(mean.tolist()), deviation=tuple(deviation.clamp(min=_LEAST_DEVIATION).tolist())
        )

    def encode(self, clips: Clips) -> State:
        raw = self.raw(clips)
        return (raw - like(self.mean, raw)) / like(self.deviation, raw)

    def decode(self, x: State) -> JointPositions:
        return self.positions(x * like(self.deviation, x) + like(self.mean, x))

    def end_point(self, output: Tensor, x_t: State, t: Time) -> State:
        if self.prediction == "x":
            return output
        return torch.addcmul(x_t, (1 - t)[:, None, None], self.source_scale * output)
