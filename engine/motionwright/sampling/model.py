"""A text-to-motion model ready to run: its space, network, text encoder and default schedule."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from ..errors import InputError, WeightsError
from ..networks.checkpoint import WEIGHTS, read_checkpoint, write_checkpoint
from ..networks.cuda_graphs import GraphedTransformer
from ..networks.device import fast_dtype
from ..networks.text_encoder import TextConfig, TextEncoder
from ..networks.transformer import MotionTransformer, Stream, TransformerConfig
from ..spaces.registry import section_of, space_from
from ..spaces.space import Space, State
from .schedule import Schedule

BUNDLED_MODELS = ("direct", "manifold")

_CLIPS_A_PASS = {"cpu": 4, "cuda": 32}
"""Larger batches take more memory and are no faster."""

shared_encoder = cache(TextEncoder)


def model_file(model: str | Path) -> Path:
    if model in BUNDLED_MODELS:
        return WEIGHTS / f"{model}.safetensors"
    if not Path(model).is_file():
        raise InputError(f"The model {str(model)!r} is neither {' nor '.join(BUNDLED_MODELS)} nor a file.")
    return Path(model)


@dataclass(frozen=True)
class ModelSpec:
    """All that a checkpoint says of a text model besides its weights."""

    network: TransformerConfig
    space: Space
    text: TextConfig
    schedule: Schedule

    def save(self, path: Path, weights: Mapping[str, Tensor], **more: Any) -> None:
        # Leaving out defaults keeps a file readable by releases that lack a newer option.
        plain = asdict(TransformerConfig(features=0, hints=-1))
        config = {key: value for key, value in asdict(self.network).items() if value != plain[key]}
        sections = {
            "space": section_of(self.space),
            "text": asdict(self.text),
            "schedule": asdict(self.schedule),
        }
        write_checkpoint(path, weights, config=config, **sections, **more)


def read_model(path: Path) -> tuple[ModelSpec, MotionTransformer]:
    """The network comes in float32 on the CPU."""
    checkpoint = read_checkpoint(path)
    sections = checkpoint.sections
    try:
        spec = ModelSpec(
            TransformerConfig(**sections["config"]),
            space_from(sections["space"]),
            TextConfig(**sections["text"]),
            Schedule(**sections["schedule"]),
        )
        with torch.device("meta"):
            network = MotionTransformer(spec.network)
        checkpoint.fill(network)
    except (KeyError, TypeError, RuntimeError) as error:
        raise WeightsError(
            f"{path} is not a text-to-motion model that this release knows ({error})."
        ) from error
    return spec, network


class TextModel:
    def __init__(
        self,
        spec: ModelSpec,
        network: MotionTransformer,
        encoder: TextEncoder,
        dtype: torch.dtype | None = None,
    ) -> None:
        """Takes `network` over and moves it to the encoder's device. `dtype` is that of the block weights."""
        self.space, self.schedule = spec.space, spec.schedule
        self.encoder, self.device = encoder, encoder.device
        network.to(self.device).eval().requires_grad_(False)
        for stream in (module for module in network.modules() if isinstance(module, Stream)):
            for layer in (child for child in stream.children() if isinstance(child, nn.Linear)):
                layer.to(dtype or fast_dtype(self.device))
        self.network: Callable[..., Tensor] = (
            GraphedTransformer(network) if self.device.type == "cuda" else network
        )
        self._encoded = lru_cache(64)(lambda prompts: encoder(list(prompts)))

    @classmethod
    def load(cls, model: str | Path, device: torch.device, dtype: torch.dtype | None = None) -> Self:
        spec, network = read_model(model_file(model))
        return cls(spec, network, shared_encoder(spec.text, device), dtype)

    def predict(
        self, x_t: State, t: float, prompts: list[str], guidance: float, hints: Tensor | None
    ) -> State:
        """The clean motion `x_1`, with classifier-free guidance."""
        if len(x_t) > (size := _CLIPS_A_PASS.get(self.device.type, _CLIPS_A_PASS["cpu"])):
            parts = (slice(start, start + size) for start in range(0, len(x_t), size))
            return torch.cat(
                [
                    self.predict(x_t[p], t, prompts[p], guidance, None if hints is None else hints[p])
                    for p in parts
                ]
            )
        guided = guidance != 1 and any(prompts)
        now = torch.full((len(x_t),), t, device=self.device)
        inputs = self.space.network_input(x_t, now, hints)
        if guided:
            prompts = prompts + [""] * len(prompts)
            x_t, now, inputs = (torch.cat([value, value]) for value in (x_t, now, inputs))
        lengths = torch.full((len(x_t),), x_t.shape[1], device=self.device)
        output = self.network(inputs, now, *self._encoded(tuple(prompts)), lengths)
        x_1 = self.space.end_point(output, x_t, now)
        if not guided:
            return x_1
        prompted, plain = x_1.chunk(2)
        return self.space.nearest(torch.lerp(plain, prompted, guidance))
