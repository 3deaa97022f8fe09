"""All that a text model's checkpoint says besides its weights, and reading and writing it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from ..body.motion import check_fps
from ..body.skeleton import HUMAN, Skeleton
from ..errors import InputError, WeightsError
from ..networks.checkpoint import WEIGHTS, read_checkpoint, write_checkpoint
from ..networks.text_encoder import TextConfig
from ..networks.transformer import MotionTransformer, TransformerConfig
from ..spaces.registry import section_of, space_from
from ..spaces.space import Space
from .corrections import UNLISTED, Correction
from .schedule import Schedule

BUNDLED_MODELS = ("direct", "manifold")

_WINDOW_SECONDS = (2, 600)
"""The least and the most that a model's longest clip may last. A shorter one has no room for a lead-in."""


@dataclass(frozen=True)
class ModelSpec:
    """The defaults are what release 0.2.0 took for granted, so its checkpoints do not state them."""

    network: TransformerConfig
    space: Space
    text: TextConfig
    schedule: Schedule
    skeleton: Skeleton = HUMAN
    fps: float = 20
    longest_seconds: float = 10
    """The longest clip that it was trained on. Anything longer is made in windows."""
    corrections: tuple[Correction, ...] = UNLISTED

    def __post_init__(self) -> None:
        check_fps(self.fps)
        shortest, longest = _WINDOW_SECONDS
        if not shortest <= self.longest_seconds <= longest:
            raise InputError(f"A model's longest clip must last {shortest} to {longest} seconds.")
        if self.skeleton != HUMAN:
            raise InputError(
                f"Its skeleton of {len(self.skeleton)} joints is not the one that the motion spaces encode."
            )
        object.__setattr__(self, "corrections", tuple(map(Correction, self.corrections)))

    @classmethod
    def from_sections(cls, sections: Mapping[str, Any]) -> Self:
        stated = {
            name: sections[name] for name in ("fps", "longest_seconds", "corrections") if name in sections
        }
        if "skeleton" in sections:
            stated["skeleton"] = Skeleton(**sections["skeleton"])
        return cls(
            TransformerConfig(**sections["config"]),
            space_from(sections["space"]),
            TextConfig(**sections["text"]),
            Schedule(**sections["schedule"]),
            **stated,
        )

    def save(self, path: Path, weights: Mapping[str, Tensor], **more_sections: Any) -> None:
        write_checkpoint(
            path,
            weights,
            config=asdict(self.network),
            space=section_of(self.space),
            text=asdict(self.text),
            schedule=asdict(self.schedule),
            skeleton=asdict(self.skeleton),
            fps=self.fps,
            longest_seconds=self.longest_seconds,
            corrections=self.corrections,
            **more_sections,
        )


def model_file(model: str | Path) -> Path:
    """The checkpoint that a bundled model's name, or a path, stands for."""
    if model in BUNDLED_MODELS:
        return WEIGHTS / f"{model}.safetensors"
    if not Path(model).is_file():
        raise InputError(f"The model {str(model)!r} is neither {' nor '.join(BUNDLED_MODELS)} nor a file.")
    return Path(model)


def read_model(path: Path) -> tuple[ModelSpec, MotionTransformer]:
    """A checkpoint's spec, and its network in float32 on the CPU."""
    checkpoint = read_checkpoint(path)
    try:
        spec = ModelSpec.from_sections(checkpoint.sections)
    except (KeyError, TypeError, ValueError) as error:
        raise WeightsError(
            f"{path} is not a text-to-motion model that this release knows ({error})."
        ) from error
    with torch.device("meta"):
        network = MotionTransformer(spec.network)
    checkpoint.fill(network)
    return spec, network
