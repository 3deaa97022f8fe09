"""Flow matching from text in any of the engine's spaces: predict `x_1` from `x_t`, weighted as a velocity."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor, nn

from motionwright.errors import InputError
from motionwright.networks.text_encoder import TextConfig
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
from .task import Losses, Network, Setting, Task, mixed_precision

_LATEST = 0.08
"""Errors are divided by (1 - t)^2, with 1 - t at least this."""
_PIN_WEIGHT = 0.8

FloorPath = Float[Tensor, "b frames 2"]


def _model(config: Config, device: torch.device) -> tuple[ModelSpec, MotionTransformer]:
    start, weights = read_model(model_file(config.start)) if config.start else (None, None)
    try:
        space = space_from((section_of(start.space) if start else {}) | config.space)
        text = TextConfig(**(asdict(start.text) if start else {}) | config.text)
        schedule = Schedule(**(asdict(start.schedule) if start else {}) | config.schedule)
        sizes: Table = {"features": space.features, "hints": space.hint_features}
        sizes["text_width"] = shared_encoder(text, device)([""])[0].shape[-1]
        shape = TransformerConfig(**(asdict(start.network) if start else {}) | config.network | sizes)
        if shape.heads < 1 or shape.width % (2 * shape.heads):
            raise InputError("network.width must be a multiple of twice network.heads.")
        network = MotionTransformer(shape)
        if weights:
            network.load_state_dict(weights.state_dict())
    except KeyError as error:
        raise InputError(f"space.name must be one of {', '.join(SPACES)}.") from error
    except (TypeError, RuntimeError) as error:
        raise InputError(f"The config does not describe a model that can be built: {error}") from error
    return ModelSpec(shape, space, text, schedule), network.to(device)


def compile_blocks(network: nn.Module) -> None:
    """Block by block, because the blocks of a kind share their compiled code."""
    from torch.fx.experimental import _config

    _config.use_duck_shape, torch._dynamo.config.recompile_limit = False, 32
    for name, module in network.named_modules():
        if isinstance(module, Block) and name != "refiner":
            module.compile(dynamic=True)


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
        spec, self.network = _model(config, setting.device)
        if config.data.pinned and not spec.space.hint_features:
            raise InputError(f"The {spec.space.name} space cannot be told of pins. Set data.pinned to 0.")
        encoder, space = shared_encoder(spec.text, setting.device), spec.space
        if isinstance(space, StandardisedSpace) and not config.start:
            sample = Stream(setting.clips, config.data, encoder, (config.seed, 0)).batches(space.raw)
            batches = (next(sample) for _ in range(config.data.batches))
            space = space.measured_on(torch.cat([batch.clean[batch.valid] for batch in batches]))
        self.spec, self.space = ModelSpec(spec.network, space, spec.text, spec.schedule), space
        self.stream = Stream(setting.clips, config.data, encoder, setting.seed)
        if config.train.compile:
            compile_blocks(self.network)

    def batches(self, first_step: int) -> Iterator[Batch]:
        return self.stream.batches(self.space.encode, first_step)

    def matrices(self) -> list[nn.Parameter]:
        return [p for name, p in self.network.named_parameters() if "streams" in name and p.ndim == 2]

    def noised(self, batch: Batch, t: Time) -> State:
        count, frames, _ = batch.clean.shape
        return self.space.path(self.space.source(count, frames, generator_of(self.device)), batch.clean, t)

    def inputs(self, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> Tensor:
        return self.space.network_input(
            x_t, t, batch.targets and self.space.hints(batch.targets, t, estimate)
        )

    def output(self, network: Network, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> Tensor:
        inputs = self.inputs(x_t, t, batch, estimate)
        with mixed_precision(self.device):
            return network(inputs, t, batch.text, batch.text_mask, batch.lengths).float()

    def predict(self, network: Network, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> State:
        return self.space.end_point(self.output(network, x_t, t, batch, estimate), x_t, t)

    def times(self, batch: Batch) -> Time:
        """Spread evenly over the batch by the golden ratio."""
        return (
            torch.rand((), device=self.device) + 0.618034 * torch.arange(len(batch.clean), device=self.device)
        ) % 1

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
