"""The loaded text models and the device that runs them. torch is imported only when one is needed."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from .body.motion import Motion
from .body.proportions import Offsets
from .errors import Cancelled

if TYPE_CHECKING:
    import torch

    from .directing.window_sampler import WindowSampler
    from .sampling.model import TextModel

_MODELS_KEPT = 3
"""Both bundled ones and a fine-tune."""

_QUOTED_CHARACTERS = 160
"""Enough of a driver's error to search for. CUDA's run to several paragraphs."""

_NOTE_START = "The graphics card"

_OUT_OF_MEMORY = f"{_NOTE_START} ran out of memory, so the processor took over."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SamplingOptions:
    """How to sample. Settings at None are the model's own."""

    model: str | Path = "direct"
    steps: int | None = None
    guidance: float | None = None
    solver: str | None = None
    temperature: float | None = None
    pin_method: str = "told"


def _load(path: Path, _modified: int, device: torch.device) -> TextModel:
    """The model in the file. The time of its last change is there only for the cache to compare."""
    from .sampling.model import TextModel

    return TextModel.load(path, device)


class Models:
    def __init__(self, device_name: str) -> None:
        self._device_name = device_name
        self._device: torch.device | None = None
        self._gpu_failure: str | None = None
        self._load = lru_cache(_MODELS_KEPT)(_load)

    @property
    def device(self) -> torch.device:
        """The one that was asked for. With `auto` it becomes the processor once a graphics card has failed."""
        from .networks.device import CPU, choose_device

        if self._device is None:
            try:
                self._device = choose_device(self._device_name)
            except Exception as error:
                if self._device_name != "auto":
                    raise
                self._device = CPU
                self._gpu_failure = _failure_note(error)
        return self._device

    def text_model(self, name: str | Path, device: torch.device) -> TextModel:
        """The model, loaded again if its file has changed since the last time."""
        from .sampling.spec import model_file

        path = model_file(name)
        return self._load(path, path.stat().st_mtime_ns if path.exists() else 0, device)

    def _sampler(self, sampling: SamplingOptions, body: Offsets, device: torch.device) -> WindowSampler:
        from .directing.window_sampler import WindowSampler
        from .sampling import training_free

        model = self.text_model(sampling.model, device)
        schedule = model.schedule
        if sampling.pin_method == "training-free":
            schedule = replace(schedule, steps=training_free.STEPS)
        chosen = {
            name: value
            for name, value in asdict(sampling).items()
            if name in vars(schedule) and value is not None
        }
        return WindowSampler(model, replace(schedule, **chosen), sampling.pin_method, body)

    def run(
        self, job: Callable[[WindowSampler], list[Motion]], sampling: SamplingOptions, body: Offsets
    ) -> list[Motion]:
        """The job's motions. If a graphics card fails, they are made on the processor and say so."""
        from .networks.device import CPU, is_out_of_memory
        from .threads import one_blas_thread

        @one_blas_thread()
        def run_on(device: torch.device) -> list[Motion]:
            return job(self._sampler(sampling, body, device))

        device = self.device
        try:
            return _noted(run_on(device), self._gpu_failure)
        except Cancelled:
            raise
        except Exception as error:
            is_full = is_out_of_memory(error)
            if device == CPU or not (is_full or self._device_name == "auto"):
                raise
            note = _OUT_OF_MEMORY if is_full else _failure_note(error)

        # A card's faults surface as anything, wrong numbers included. If the request was at fault, it fails again.
        motions = run_on(CPU)
        _log.warning(note)
        if not is_full:  # Memory may be free by the next time.
            self._device = CPU
            self._gpu_failure = note
        return _noted(motions, note)


def _failure_note(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    cause = first_line[:_QUOTED_CHARACTERS] or type(error).__name__
    return f"{_NOTE_START} failed ({cause}), so the processor took over."


def _noted(motions: list[Motion], note: str | None) -> list[Motion]:
    return [motion.with_notes(note) for motion in motions] if note else motions


def gpu_notes(motion: Motion) -> list[str]:
    """Those of a motion's notes that say why it was not made on the graphics card."""
    return [note for note in motion.notes if note.startswith(_NOTE_START)]
