"""The trained models that repair asks for. They are handed in, since they load only when first used."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from jaxtyping import Bool

from ..body.motion import Motion
from ..progress import Progress

if TYPE_CHECKING:
    from .prior import PosePrior


class Inpainter(Protocol):
    """A text model's guesses at hidden rotations and at a NaN root, one for each seed, with no solve."""

    def __call__(
        self,
        motion: Motion,
        hidden: Bool[np.ndarray, "frames joints"],
        prompt: str,
        seeds: Sequence[int],
        progress: Progress,
        *,
        temperature: float | None,
    ) -> list[Motion]: ...


class Models(Protocol):
    """An `Engine` is one."""

    @property
    def pose_prior(self) -> "PosePrior": ...

    @property
    def inpaint(self) -> Inpainter: ...
