"""Flow matching from text in any of the engine's spaces: predict `x_1` from `x_t`, weighted as a velocity."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from motionwright.errors import InputError
from motionwright.networks.text_encoder import TextConfig, TextEncoder
from motionwright.networks.transformer import Block, MotionTransformer, TransformerConfig
from motionwright.sampling.model import ModelSpec, model_file, read_model, shared_encoder
from motionwright.sampling.schedule import Schedule
from motionwright.spaces.registry import SPACES, section_of, space_from
from motionwright.spaces.space import State, Time
from motionwright.spaces.standardised import StandardisedSpace

from ..batches.motions import slow_noise
from ..batches.stream import Batch, Stream
from ..config import Config, Table
from ..seeding import generator_of
from .losses import PerFrame, frame_error, pin_error
from .task import Losses, Network, Setting, Task, building, mixed_precision

_LATEST = 0.08
"""Errors are divided by (1 - t)^2, with 1 - t at least this."""
_PIN_WEIGHT, _GOLDEN_RATIO = 0.8, 0.618034

FloorPath = Float[Tensor, "b frames 2"]


def _spec(config: Config, start: ModelSpec | None, device: torch.device) -> ModelSpec:
    """The config's tables, over those of the model that it starts from."""
    space = space_from((section_of(start.space) if start else {}) | config.space)
    text = TextConfig(**(asdict(start.text) if start else {}) | config.text)
    schedule = Schedule(**(asdict(start.schedule) if start else {}) | config.schedule)
    sizes: Table = {"features": space.features, "hints": space.hint_features}
    sizes["text_width"] = shared_encoder(text, device)([""])[0].shape[-1]
    shape = TransformerConfig(**(asdict(start.network) if start else {}) | config.network | sizes)
    if shape.heads < 1 or shape.width % (2 * shape.heads):
        raise InputError("network.width must be a multiple of twice network.heads.")
    return ModelSpec(shape, space, text, schedule)


def _model(config: Config, device: torch.device) -> tuple[ModelSpec, MotionTransformer]:
    start, weights = read_model(model_file(config.start)) if config.start else (None, None)
    if config.space.get("name", start and start.space.name) not in list(SPACES):
        raise InputError(f"space.name must be one of {', '.join(SPACES)}.")
    with building():
        spec = _spec(config, start, device)
        network = MotionTransformer(spec.network)
        if weights:
            network.load_state_dict(weights.state_dict())
    return spec, network.to(device)


def _measured(space: StandardisedSpace, setting: Setting, encoder: TextEncoder) -> StandardisedSpace:
    """With the moments of the first process's first chunk, so that all processes agree."""
    config = setting.config
    stream = Stream(setting.clips, config.data, encoder, (config.seed, 0))
    batches = islice(stream.batches(space.raw), config.data.batches)
    return space.measured_on(torch.cat([batch.clean[batch.valid] for batch in batches]))


def compile_blocks(network: nn.Module) -> None:
    """Block by block, because the blocks of a kind share their compiled code."""
    from torch.fx.experimental import _config

    _config.use_duck_shape = False
    torch._dynamo.config.recompile_limit = 32
    for name, module in network.named_modules():
        if isinstance(module, Block) and name != "refiner":
            module.compile(dynamic=True)


def _spread(batch: Batch) -> Time:
    """A number from 0 to 1 for each clip, spread evenly over the batch by the golden ratio."""
    device = batch.clean.device
    return (torch.rand((), device=device) + _GOLDEN_RATIO * torch.arange(len(batch.clean), device=device)) % 1


def weighted(errors: PerFrame, t: Time, batch: Batch) -> Tensor:
    return (errors * batch.valid / (1 - t[:, None]).clamp(min=_LATEST) ** 2).sum() / batch.lengths.sum()


def strayed_path(batch: Batch, t: Time) -> FloorPath:
    """The root's true path, as wrong as a sampler's estimate of it is at `t`."""
    count, frames, _ = batch.clean.shape
    stray = slow_noise(count, frames, 2, t.device) * (0.25 * (1 - t) ** 3 + 0.003)[:, None, None]
    return stray if batch.targets is None else stray + batch.targets.position[:, :, 0, ::2]


class FlowTask(Task):
    def __init__(self, setting: Setting) -> None:
        config, self.device = setting.config, setting.device
        self.spec, self.network = _model(config, self.device)
        self.space, encoder = self.spec.space, shared_encoder(self.spec.text, self.device)
        if config.data.pinned and not self.space.hint_features:
            raise InputError(f"The {self.space.name} space cannot be told of pins. Set data.pinned to 0.")
        if isinstance(self.space, StandardisedSpace) and not config.start:
            self.space = _measured(self.space, setting, encoder)
            self.spec = replace(self.spec, space=self.space)
        self.stream = Stream(setting.clips, config.data, encoder, setting.seed)
        self.grid = torch.tensor(self.spec.schedule.times, device=self.device)
        if config.train.compile:
            compile_blocks(self.network)

    def batches(self, first_step: int) -> Iterator[Batch]:
        return self.stream.batches(self.space.encode, first_step)

    def matrices(self) -> list[nn.Parameter]:
        return [p for name, p in self.network.named_parameters() if "streams" in name and p.ndim == 2]

    def frozen_copy(self) -> nn.Module:
        return copy.deepcopy(self.network).eval().requires_grad_(False)

    def noised(self, batch: Batch, t: Time) -> State:
        count, frames, _ = batch.clean.shape
        return self.space.path(self.space.source(count, frames, generator_of(self.device)), batch.clean, t)

    def inputs(self, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> Tensor:
        hints = self.space.hints(batch.targets, t, estimate) if batch.targets else None
        return self.space.network_input(x_t, t, hints)

    def output(self, network: Network, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> Tensor:
        inputs = self.inputs(x_t, t, batch, estimate)
        with mixed_precision(self.device):
            return network(inputs, t, batch.text, batch.text_mask, batch.lengths).float()

    def predict(self, network: Network, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> State:
        return self.space.end_point(self.output(network, x_t, t, batch, estimate), x_t, t)

    def times(self, batch: Batch) -> Time:
        return _spread(batch)

    def intervals(self, batch: Batch) -> Int[Tensor, " b"]:
        """One of the schedule's steps for each clip."""
        steps = self.spec.schedule.steps
        return (_spread(batch) * steps).long().clamp(max=steps - 1)

    def loss(self, network: Network, batch: Batch) -> Losses:
        t = self.times(batch)
        x_t = self.noised(batch, t)
        output = self.output(network, x_t, t, batch, strayed_path(batch, t))
        losses = {"flow": weighted(frame_error(self.space, output, batch.clean, x_t, t), t, batch)}
        if batch.targets:
            losses["pins"] = _PIN_WEIGHT * pin_error(output - batch.clean, batch.targets).mean()
        return losses

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        self.spec.save(path, weights)
