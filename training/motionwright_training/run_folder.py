"""A run's folder: its model, and the state that it resumes from. Another run's files are never replaced."""

import logging
import pickle
import zlib
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import torch

from motionwright.errors import InputError
from motionwright.saving import whole_file

from .config import Config
from .config_files import validated
from .corpus.clip import Clip

FORMAT = 2
"""Format 1 has fewer settings, and no `seconds`."""

State = dict[str, Any]
"""The learner's state, the `seconds` spent, and the run's `identity`."""

log = logging.getLogger(__name__)


def _corpus_checksum(clips: Sequence[Clip]) -> int:
    """A checksum of the clips' names, spans and rotations. Stored runs hold it, so its formula must stay."""
    described = [(clip.name, clip.spans, zlib.crc32(clip.rotations.tobytes())) for clip in clips]
    return zlib.crc32(repr(described).encode())


def _deciding_settings(config: Config) -> dict[str, Any]:
    """The config's tables, with the settings that do not change what is learnt made alike."""
    train = replace(config.train, save_every=1, compile=False)
    data = replace(config.data, workers=0, piece_tokens=0)
    return asdict(replace(config, train=train, data=data))


def _with_defaults(identity: dict[str, Any]) -> dict[str, Any]:
    """A stored identity, with the settings that it is too old to have at their defaults."""
    tables = {field.name: identity[field.name] for field in fields(Config) if field.name in identity}
    return identity | _deciding_settings(validated(Config, tables))


class RunFolder:
    def __init__(self, path: Path, config: Config, clips: Sequence[Clip], processes: int) -> None:
        self.path = path
        self.config = config
        self.model_file = path / "model.safetensors"
        self.state_file = path / "state.pt"
        self.identity = {
            "processes": processes,
            "corpus": _corpus_checksum(clips),
            **_deciding_settings(config),
        }

    def _takes_read_differently(self, state: State) -> bool:
        """Whether this is an unfinished fine-tune from before a change in how takes are read.

        A fine-tune has no stored corpus: it reads its takes at every start, so its checksum cannot match then.
        """
        unfinished = state["step"] < self.config.train.steps
        return self.config.task == "finetune" and state["identity"]["format"] < FORMAT and unfinished

    def _check_same_run(self, state: State) -> None:
        if state["identity"]["format"] > FORMAT:
            raise InputError(f"{self.path} holds a run of a newer Motionwright. Upgrade to resume it.")
        stored = _with_defaults(state["identity"])
        differences = [name for name, value in self.identity.items() if stored[name] != value]
        if differences == ["corpus"] and self._takes_read_differently(state):
            log.warning("An earlier release began this run, so its takes cannot be checked against these.")
        elif differences:
            names = ", ".join(differences)
            raise InputError(f"{self.path} holds a run that differs in {names}. Choose another folder.")

    def read_state(self, device: torch.device) -> State | None:
        """The state at the last save, or None for a new run."""
        if not self.state_file.exists():
            if self.model_file.exists():
                raise InputError(f"{self.path} already holds a model. Choose another folder.")
            return None
        try:
            state = torch.load(self.state_file, device, weights_only=True)
            self._check_same_run(state)
        except (RuntimeError, EOFError, KeyError, pickle.UnpicklingError) as error:
            raise InputError(f"{self.state_file} is damaged. Start again in another folder.") from error
        return {"seconds": 0.0} | state

    def write_state(self, learner_state: State, seconds: float) -> None:
        state = {"identity": {"format": FORMAT, **self.identity}, "seconds": seconds, **learner_state}
        with whole_file(self.state_file, overwrite=True) as scratch:
            torch.save(state, scratch)
