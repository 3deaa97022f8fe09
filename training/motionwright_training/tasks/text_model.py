"""The text-to-motion model that a run trains: its config's tables, over those of the model that it starts from."""

import copy
from dataclasses import asdict, replace
from typing import Any

import torch
from torch import nn

from motionwright.errors import InputError
from motionwright.networks.device import fast_dtype
from motionwright.networks.text_encoder import TextConfig, download_encoder
from motionwright.networks.transformer import MotionTransformer, TransformerConfig
from motionwright.networks.transformer_block import TransformerBlock
from motionwright.sampling.corrections import Correction
from motionwright.sampling.model import shared_encoder
from motionwright.sampling.schedule import Schedule
from motionwright.sampling.spec import ModelSpec, model_file, read_model
from motionwright.spaces.registry import SPACES, section_of, space_from

from ..config import Config, Model, Table
from ..corpus.clip import fps_of
from .task import Setting, building

_MOST_COMPILED_FORMS = 32
"""Blocks differ in their streams and in whether they learn, which comes to more forms than torch's default allows."""


def _over(inherited: Any | None, table: Table) -> Table:
    """A config's table over the fields of the start's dataclass, if there is one."""
    return (asdict(inherited) if inherited else {}) | table


def _spec(config: Config, start: ModelSpec | None, device: torch.device) -> ModelSpec:
    space_table = (section_of(start.space) if start else {}) | config.space
    if space_table.get("name") not in list(SPACES):
        raise InputError(
            f"space.name must be one of {', '.join(SPACES)}. Set it, or give a model with --start."
        )
    space = space_from(space_table)

    text = TextConfig(**_over(start and start.text, config.text))
    if "encoder" in config.text:
        download_encoder(text)
    features, _mask = shared_encoder(text, device)([""])

    sizes = {"features": space.features, "hints": space.hint_features, "text_width": features.shape[-1]}
    network = TransformerConfig(**_over(start and start.network, config.network | sizes))
    if network.heads < 1 or network.width % (2 * network.heads):
        raise InputError("network.width must be a multiple of twice network.heads.")

    schedule = Schedule(**_over(start and start.schedule, config.schedule))
    if start:
        return replace(start, network=network, space=space, text=text, schedule=schedule)
    return ModelSpec(network, space, text, schedule)


def _with_model_settings(spec: ModelSpec, model: Model) -> ModelSpec:
    for name in model.corrections or ():
        if name not in list(Correction):
            raise InputError(
                f"There is no correction {name!r}. The corrections are: {', '.join(Correction)}."
            )
    return replace(spec, **{name: value for name, value in asdict(model).items() if value is not None})


def _at_corpus_rate(spec: ModelSpec, setting: Setting) -> ModelSpec:
    """Plain training can teach a model a new frame rate. The other tasks rely on what it already does."""
    fps = fps_of(setting.clips)
    if setting.config.task != "flow" and fps != spec.fps:
        raise InputError(
            f"The model {setting.config.start} runs at {spec.fps:g} fps, and the corpus is at {fps:g}. "
            f"Build the corpus with --fps {spec.fps:g}."
        )
    return replace(spec, fps=fps)


def initial_model(setting: Setting) -> tuple[ModelSpec, MotionTransformer]:
    """The model before its first step, on the run's device."""
    config = setting.config
    start_spec, start_network = read_model(model_file(config.start)) if config.start else (None, None)
    with building():
        spec = _spec(config, start_spec, setting.device)
        network = MotionTransformer(spec.network)
        if start_network:
            network.load_state_dict(start_network.state_dict())
    spec = _at_corpus_rate(_with_model_settings(spec, config.model), setting)
    return spec, network.to(setting.device)


def fast_copy(network: MotionTransformer, device: torch.device) -> MotionTransformer:
    """A copy whose blocks' matrices are in the number type that the device multiplies fastest."""
    network = copy.deepcopy(network)
    network.cast_blocks(fast_dtype(device))
    return network


def compile_blocks(network: nn.Module) -> None:
    """Block by block, because the blocks of a kind share their compiled code."""
    from torch.fx.experimental import _config

    _config.use_duck_shape = False
    torch._dynamo.config.recompile_limit = _MOST_COMPILED_FORMS
    for name, module in network.named_modules():
        if isinstance(module, TransformerBlock) and name != "refiner":
            module.compile(dynamic=True)
