"""A text-to-motion model ready to run: its spec, network and text encoder on one device."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from ..body.motion import Motion
from ..networks.cuda_graphs import GraphedTransformer
from ..networks.device import fast_dtype
from ..networks.text_encoder import TextEncoder
from ..networks.transformer import MotionTransformer
from ..spaces.space import State
from .conversion import to_motions
from .corrections import Correction
from .spec import WEIGHTS, ModelSpec, model_file, read_model

_CLIPS_A_PASS = 4
"""Larger batches take more memory and are no faster."""
_CLIPS_A_CUDA_PASS = 32

shared_encoder = cache(TextEncoder)


class TextModel:
    def __init__(
        self,
        spec: ModelSpec,
        network: MotionTransformer,
        encoder: TextEncoder,
        dtype: torch.dtype | None = None,
    ) -> None:
        """Takes `network` over and moves it to the encoder's device. `dtype` is that of the block weights."""
        self.spec = spec
        self.space = spec.space
        self.schedule = spec.schedule
        self.fps = spec.fps
        self.encoder = encoder
        self.is_bundled = False
        """Whether its words and actions are those of the catalogue. A fine-tuned model may know others."""
        self.device = encoder.device
        network.to(self.device).eval().requires_grad_(False)
        network.cast_blocks(dtype or fast_dtype(self.device))
        is_cuda = self.device.type == "cuda"
        self.network: Callable[..., Tensor] = GraphedTransformer(network) if is_cuda else network
        self._clips_a_pass = _CLIPS_A_CUDA_PASS if is_cuda else _CLIPS_A_PASS

    @classmethod
    def load(cls, model: str | Path, device: torch.device, dtype: torch.dtype | None = None) -> Self:
        path = model_file(model)
        spec, network = read_model(path)
        loaded = cls(spec, network, shared_encoder(spec.text, device), dtype)
        loaded.is_bundled = path.parent == WEIGHTS
        return loaded

    def frames(self, seconds: float) -> int:
        """How many of the model's frames last this long; at least one."""
        return max(1, round(seconds * self.fps))

    def needs(self, correction: Correction) -> bool:
        return correction in self.spec.corrections

    def motions(self, x: State) -> list[Motion]:
        """The clips that a batch of states stands for."""
        return to_motions(self.space.decode(x.cpu()), self.fps)

    def predict(
        self, x_t: State, t: float, prompts: list[str], guidance: float, hints: Tensor | None
    ) -> State:
        """The clean motion `x_1`, with classifier-free guidance."""
        predictions = []
        for start in range(0, len(x_t), self._clips_a_pass):
            batch = slice(start, start + self._clips_a_pass)
            its_hints = None if hints is None else hints[batch]
            predictions.append(self._predict_batch(x_t[batch], t, prompts[batch], guidance, its_hints))
        return torch.cat(predictions)

    def _predict_batch(
        self, x_t: State, t: float, prompts: list[str], guidance: float, hints: Tensor | None
    ) -> State:
        times = torch.full((len(x_t),), t, device=self.device)
        inputs = self.space.network_input(x_t, times, hints)
        if guidance == 1 or not any(prompts):
            return self._end_points(inputs, x_t, times, prompts)

        # One pass serves both halves: every clip with its prompt, then every clip without.
        inputs, x_t, times = (torch.cat([value, value]) for value in (inputs, x_t, times))
        prompted, plain = self._end_points(inputs, x_t, times, prompts + [""] * len(prompts)).chunk(2)
        return self.space.nearest(torch.lerp(plain, prompted, guidance))

    def _end_points(self, inputs: Tensor, x_t: State, times: Tensor, prompts: list[str]) -> State:
        text, text_mask = self.encoder.one_by_one(prompts)
        lengths = torch.full((len(x_t),), x_t.shape[1], device=self.device)
        return self.space.end_point(self.network(inputs, times, text, text_mask, lengths), x_t, times)
