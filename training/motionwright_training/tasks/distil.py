"""Distilling guidance and steps into the same network, by straightening the flow between the student's times.

The guided teacher crosses one of the student's intervals in several steps. The student learns the clean motion
whose single Euler step lands in the same place, from the interval's start and from points along that line.
So the student is still a flow, and any other number of steps remains a way to integrate it.
"""

import copy

import torch
from torch import Tensor

from motionwright.errors import InputError
from motionwright.spaces import direct_features as layout
from motionwright.spaces.direct import DirectSpace
from motionwright.spaces.space import State, Time

from ..batches.stream import Batch
from .flow import FloorPath, FlowTask, compile_blocks, strayed_path, weighted
from .losses import foot_error, frame_error, pin_error
from .task import Losses, Network, Setting, mixed_precision

_COLD = 0.3
"""Repair samples from a source near zero, to get the likeliest motion. There the target is the true clip."""


def _stepped(x_t: State, x_1: State, t: Time, later: Time) -> State:
    return torch.lerp(x_t, x_1, ((later - t) / (1 - t))[:, None, None])


def _either(first: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return torch.where(first[:, None, None], a, b)


class DistilTask(FlowTask):
    def __init__(self, setting: Setting) -> None:
        if not setting.config.start:
            raise InputError("Distillation needs a teacher. Give it with --start.")
        super().__init__(setting)
        if not isinstance(self.space, DirectSpace):
            raise InputError(f"Only direct models can be distilled, not {self.space.name} ones.")
        self.settings, self.teacher = (
            setting.config.distil,
            copy.deepcopy(self.network).eval().requires_grad_(False),
        )
        self.grid = torch.tensor(self.spec.schedule.times, device=self.device)
        self.no_text, _ = self.stream.encoder([""])
        if setting.config.train.compile:
            compile_blocks(self.teacher)

    def _guided(self, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> State:
        text, mask, tokens = (
            torch.zeros_like(batch.text),
            torch.zeros_like(batch.text_mask),
            self.no_text.shape[1],
        )
        text[:, :tokens], mask[:, :tokens] = self.no_text, True
        inputs = self.inputs(x_t, t, batch, estimate)
        pairs = (
            (inputs, inputs),
            (t, t),
            (batch.text, text),
            (batch.text_mask, mask),
            (batch.lengths, batch.lengths),
        )
        with mixed_precision(self.device):
            prompted, plain = self.teacher(*map(torch.cat, pairs)).chunk(2)
        return _either(
            t < self.settings.guided_until, torch.lerp(plain, prompted, self.settings.guidance), prompted
        )

    def _starts(self, batch: Batch, interval: Tensor, cold: Tensor) -> tuple[State, FloorPath]:
        """States at the start of each clip's interval, and the estimates of the root's path that go with them."""
        t = self.grid[interval]
        x_t, estimate = self.noised(batch, t), strayed_path(batch, t)
        own, own_estimate = self.noised(batch, 0 * t), estimate
        own = _either(cold, _COLD * torch.rand_like(t)[:, None, None] * own, own)
        x_t, chosen = _either(cold, own, x_t), cold | (torch.rand_like(t) < self.settings.own_states)
        for step in range(len(self.grid) - 2):
            now, later = self.grid[step] + 0 * t, self.grid[step + 1] + 0 * t
            x_1 = self.predict(self.network, own, now, batch, own_estimate)
            own, own_estimate = _stepped(own, x_1, now, later), layout.floor_path(x_1)
            arrived = chosen & (interval == step + 1)
            x_t, estimate = _either(arrived, own, x_t), _either(arrived, own_estimate, estimate)
        return x_t, estimate

    def _target(self, x_t: State, start: Time, end: Time, batch: Batch, estimate: FloorPath) -> State:
        x, substeps = x_t, self.settings.substeps
        for step in range(substeps):
            now, later = (
                torch.lerp(start, end, step / substeps),
                torch.lerp(start, end, (step + 1) / substeps),
            )
            x_1 = self._guided(x, now, batch, estimate)
            x, estimate = _stepped(x, x_1, now, later), layout.floor_path(x_1)
        return torch.lerp(x_t, x, ((1 - start) / (end - start))[:, None, None])

    def loss(self, network: Network, batch: Batch) -> Losses:
        settings, intervals = self.settings, len(self.grid) - 1
        interval = (self.times(batch) * intervals).long().clamp(max=intervals - 1)
        start, end = self.grid[interval], self.grid[interval + 1]
        with torch.no_grad():
            cold = batch.repaired & (torch.rand_like(start) < 0.5)
            x_t, estimate = self._starts(batch, interval, cold)
            target = _either(cold, batch.clean, self._target(x_t, start, end, batch, estimate))
        midway = ~cold & (torch.rand_like(start) < settings.midway)
        t = torch.lerp(start, end, 0.95 * torch.rand_like(start) * midway)
        estimate = _either(t > start, layout.floor_path(target), estimate)
        x_t = _stepped(x_t, target, start, t)
        guess = self.predict(network, x_t, t, batch, estimate)

        last = batch.valid & (interval == intervals - 1)[:, None]
        feet = (foot_error(guess, target[..., layout.CONTACTS]) * last).sum() / batch.lengths.sum()
        losses = {
            "teacher": weighted(frame_error(self.space, guess, target, x_t, t), start, batch),
            "feet": settings.foot_weight * feet,
        }
        if batch.targets:
            losses["pins"] = settings.pin_weight * pin_error(guess - batch.clean, batch.targets).mean()
        return losses
