"""The loaded text models and the device that runs them. torch is imported only when one is needed."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from .body.motion import Motion
from .body.proportions import Offsets
from .errors import MotionwrightError

if TYPE_CHECKING:
    import torch

    from .directing.window_sampler import WindowSampler
    from .sampling.model import TextModel

_MODELS_KEPT = 3
"""Both bundled ones and a fine-tune."""
_OUT_OF_MEMORY = "The graphics card ran out of memory, so this was made on the processor."
_FAILED = "The graphics card failed ({}), so this was made on the processor."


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
    from .sampling.model import TextModel

    return TextModel.load(path, device)


class Models:
    def __init__(self, device_name: str) -> None:
        self._device_name = device_name
        self._load = lru_cache(_MODELS_KEPT)(_load)

    @cached_property
    def device(self) -> torch.device:
        from .networks.device import choose_device

        return choose_device(self._device_name)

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

        job = one_blas_thread()(job)
        device = self.device
        try:
            return job(self._sampler(sampling, body, device))
        except MotionwrightError:
            raise
        except Exception as error:
            is_full = isinstance(error, RuntimeError) and is_out_of_memory(error)
            if device == CPU or not (is_full or self._device_name == "auto"):
                raise
            note = _OUT_OF_MEMORY if is_full else _FAILED.format(error)
        logging.getLogger(__name__).warning(note)
        return [motion.with_notes(note) for motion in job(self._sampler(sampling, body, CPU))]
