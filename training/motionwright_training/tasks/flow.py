"""Flow matching from text in any of the engine's spaces: predict `x_1` from `x_t`, weighted as a velocity."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from motionwright.body.skeleton import PELVIS, XZ
from motionwright.errors import InputError
from motionwright.networks.device import fast_dtype
from motionwright.networks.transformer import MotionTransformer
from motionwright.sampling.model import shared_encoder
from motionwright.spaces.space import State, Time
from motionwright.spaces.standardised import StandardisedSpace

from ..batches.batch import Batch
from ..batches.source import BatchSource, Piece
from ..losses.registry import loss_for
from ..losses.space_loss import PerFrame
from .task import Losses, Network, Objective, Setting, Task, mixed_precision
from .text_model import compile_blocks, fast_copy, initial_model

_SHORTEST_REMAINING_TIME = 0.08
"""Errors are divided by (1 - t)^2, with 1 - t at least this, or the last times would drown the rest."""
_GOLDEN_RATIO = 0.618034
"""Its multiples fill the range from 0 to 1 evenly, however many are taken."""
_FIRST_PATH_ERROR = 0.25
_LAST_PATH_ERROR = 0.003
"""In metres: how wrong a sampler's estimate of the root's path is, at the start of the flow and at its end."""

FloorPath = Float[Tensor, "b frames 2"]
"""An estimate of the root's x and z, from which a space may tell its network of pins."""


def _evenly_spread(batch: Batch) -> Float[Tensor, " b"]:
    """A random number from 0 to 1 for each clip, which together cover the range."""
    rows = torch.arange(len(batch.clean), device=batch.clean.device)
    return (batch.rng.uniform() + _GOLDEN_RATIO * rows) % 1


def velocity_weighted(errors: PerFrame, t: Time, batch: Batch) -> Tensor:
    """The mean over the batch's frames of errors in `x_1`, as errors in the velocity."""
    remaining = (1 - t[:, None]).clamp(min=_SHORTEST_REMAINING_TIME)
    return (errors * batch.valid / remaining**2).sum() / batch.lengths.sum()


def noisy_path(batch: Batch, t: Time) -> FloorPath:
    """The root's true path, as wrong as a sampler's estimate of it is at `t`."""
    count, frames, _ = batch.clean.shape
    deviation = _FIRST_PATH_ERROR * (1 - t) ** 3 + _LAST_PATH_ERROR
    noise = batch.rng.slow_noise(count, frames, 2) * deviation[:, None, None]
    if batch.targets is None:
        return noise
    return batch.targets.position[:, :, PELVIS, XZ] + noise


class FlowTask(Task):
    network: MotionTransformer

    def __init__(self, setting: Setting) -> None:
        self.config = config = setting.config
        self.device = setting.device
        self.in_pieces = self.device.type == "cpu" and config.data.piece_tokens > 0
        self.spec, self.network = initial_model(setting)
        if config.data.pinned and not self.spec.space.hint_features:
            raise InputError(f"The {self.spec.space.name} space takes no pins. Set data.pinned to 0.")
        if isinstance(self.spec.space, StandardisedSpace) and not config.start:
            self.spec = replace(self.spec, space=self._measured(self.spec.space, setting))
        self.space = self.spec.space
        self.space_loss = loss_for(self.space, config.loss)
        self.source = self._batch_source(setting)
        self.schedule_times = torch.tensor(self.spec.schedule.times, device=self.device)
        self._compile_if_asked(self.network)

    def _batch_source(self, setting: Setting) -> BatchSource:
        encoder = shared_encoder(self.spec.text, self.device)
        return BatchSource(setting.clips, self.config.data, encoder, self.spec.longest_seconds, setting.seed)

    def _measured(self, space: StandardisedSpace, setting: Setting) -> StandardisedSpace:
        """The space with the moments of the first process's first chunk, so that all processes agree."""
        source = self._batch_source(replace(setting, rank=0))
        batches = islice(source.batches(space.raw), self.config.data.batches)
        return space.measured_on(torch.cat([batch.clean[batch.valid] for batch in batches]))

    def _compile_if_asked(self, network: nn.Module) -> None:
        if self.config.train.compile and not self.in_pieces:
            compile_blocks(network)

    def batches(self, first_step: int) -> Iterator[Batch]:
        return self.source.batches(self.space.encode, first_step)

    def _piece_loss(self, piece: Piece, network: Network) -> Losses:
        return self.loss(network, piece())

    def objectives(self, first_step: int) -> Iterator[list[Objective]]:
        if not self.in_pieces:
            return super().objectives(first_step)
        return (
            [Objective(partial(self._piece_loss, piece), 1 / len(pieces)) for piece in pieces]
            for pieces in self.source.pieces(self.space.encode, first_step)
        )

    def working_copy(self) -> nn.Module:
        if fast_dtype(self.device) == torch.float32:
            return self.network
        return fast_copy(self.network, self.device)

    def frozen_copy(self) -> nn.Module:
        """The network as it is now, for its predictions alone."""
        frozen = fast_copy(self.network, self.device).eval().requires_grad_(False)
        self._compile_if_asked(frozen)
        return frozen

    def matrices(self) -> list[nn.Parameter]:
        parameters = self.network.named_parameters()
        return [parameter for name, parameter in parameters if "streams" in name and parameter.ndim == 2]

    def source_noise(self, batch: Batch) -> State:
        """An `x_0` for each clip."""
        count, frames, _ = batch.clean.shape
        return self.space.source(count, frames, batch.rng.generator)

    def noised(self, batch: Batch, t: Time) -> State:
        """An `x_t` for each clip."""
        return self.space.path(self.source_noise(batch), batch.clean, t)

    def output(self, network: Network, x_t: State, t: Time, batch: Batch, path: FloorPath) -> Tensor:
        """What the network says of `x_t`, given the batch's captions and pins."""
        hints = self.space.hints(batch.targets, t, path) if batch.targets else None
        inputs = self.space.network_input(x_t, t, hints)
        # Pieces go through a copy that is already cast, which spares casting every matrix on every pass.
        with mixed_precision(self.device, enabled=not self.in_pieces):
            return network(inputs, t, batch.text, batch.text_mask, batch.lengths).float()

    def predict(self, network: Network, x_t: State, t: Time, batch: Batch, path: FloorPath) -> State:
        """The clean motion that the network's output stands for."""
        return self.space.end_point(self.output(network, x_t, t, batch, path), x_t, t)

    def times(self, batch: Batch) -> Time:
        """The flow time at which each clip is learnt."""
        flow = self.config.flow
        return flow.latest_time * _evenly_spread(batch) ** flow.time_power

    def intervals(self, batch: Batch) -> Int[Tensor, " b"]:
        """One of the schedule's steps for each clip."""
        steps = self.spec.schedule.steps
        return (_evenly_spread(batch) * steps).long().clamp(max=steps - 1)

    def loss(self, network: Network, batch: Batch) -> Losses:
        t = self.times(batch)
        x_t = self.noised(batch, t)
        output = self.output(network, x_t, t, batch, noisy_path(batch, t))
        errors = self.space_loss.frame_error(self.space, output, batch.clean, x_t, t)
        losses = {"flow": velocity_weighted(errors, t, batch)}
        if batch.targets:
            guess = self.space.end_point(output, x_t, t)
            misses = self.space_loss.pin_error(self.space, guess, batch.clean, batch.targets)
            losses["pins"] = self.config.flow.pin_weight * misses.mean()
        return losses

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        self.spec.save(path, weights, loss=asdict(self.space_loss))
