"""What every part of `Engine` stands on: its device and its models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..models import Models

if TYPE_CHECKING:
    import torch

    from ..repair.prior import PosePrior
    from ..sampling.model import TextModel


class Loading:
    def __init__(self, device: str = "auto", pose_model: str | Path | None = None) -> None:
        self._models = Models(device)
        self._pose_model = pose_model

    @property
    def device(self) -> torch.device:
        return self._models.device

    def model(self, name: str | Path = "direct") -> TextModel:
        """A bundled text model by name, or a checkpoint by its path."""
        return self._models.text_model(name, self.device)

    @property
    def pose_prior(self) -> PosePrior:
        from ..repair.prior import load_prior

        return load_prior(self._pose_model)
