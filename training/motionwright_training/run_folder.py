"""A run's folder: its model, and the state that it resumes from. Another run's files are never replaced."""

import pickle
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from motionwright.errors import InputError
from motionwright.saving import whole_file

from .config import Config
from .corpus.clip import Clip

FORMAT = 1


def _identity(config: Config, clips: Sequence[Clip], processes: int) -> dict[str, Any]:
    """All that decides a run's result."""
    train, data = replace(config.train, save_every=1, compile=False), replace(config.data, workers=0)
    corpus = [(clip.name, clip.spans, zlib.crc32(clip.rotations.tobytes())) for clip in clips]
    settings = asdict(replace(config, train=train, data=data))
    return {"format": FORMAT, "processes": processes, "corpus": zlib.crc32(repr(corpus).encode()), **settings}


class RunFolder:
    def __init__(self, path: Path, config: Config, clips: Sequence[Clip], processes: int) -> None:
        self.path, self.model_file, self.state_file = path, path / "model.safetensors", path / "state.pt"
        self.identity = _identity(config, clips, processes)

    def read_state(self, device: torch.device) -> dict[str, Any] | None:
        """None for a new run."""
        if not self.state_file.exists():
            if self.model_file.exists():
                raise InputError(f"{self.path} already holds a model. Choose another folder.")
            return None
        try:
            state = torch.load(self.state_file, device, weights_only=True)
            earlier = state["identity"]
        except (RuntimeError, EOFError, KeyError, pickle.UnpicklingError) as error:
            raise InputError(f"{self.state_file} is damaged. Start again in another folder.") from error
        if changed := [key for key, value in self.identity.items() if earlier.get(key) != value]:
            raise InputError(
                f"{self.path} holds a run that differs in {', '.join(changed)}. Choose another folder."
            )
        return state

    def write_state(self, state: dict[str, Any]) -> None:
        with whole_file(self.state_file, overwrite=True) as scratch:
            torch.save({"identity": self.identity, **state}, scratch)
