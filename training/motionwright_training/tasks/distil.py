"""Distilling guidance and steps into the same network, by straightening the flow between the student's times.

The guided teacher crosses one of the student's intervals in several steps. The student learns the clean motion
whose single Euler step lands in the same place, from the interval's start and from points along that line.
So the student is still a flow, and any other number of steps remains a way to integrate it.
"""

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
_COLD_REPAIRS, _LATEST_MIDWAY = 0.5, 0.95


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
        self.settings, self.teacher = setting.config.distil, self.frozen_copy()
        self.no_text, _ = self.stream.encoder([""])
        if setting.config.train.compile:
            compile_blocks(self.teacher)

    def _guided(self, x_t: State, t: Time, batch: Batch, estimate: FloorPath) -> State:
        """The teacher's clean motion, from one pass over the batch with its captions and without."""
        no_text, no_mask = torch.zeros_like(batch.text), torch.zeros_like(batch.text_mask)
        tokens = self.no_text.shape[1]
        no_text[:, :tokens], no_mask[:, :tokens] = self.no_text, True
        text, mask = torch.cat([batch.text, no_text]), torch.cat([batch.text_mask, no_mask])
        inputs = self.inputs(x_t, t, batch, estimate)
        inputs, times, lengths = (torch.cat([value, value]) for value in (inputs, t, batch.lengths))
        with mixed_precision(self.device):
            prompted, plain = self.teacher(inputs, times, text, mask, lengths).chunk(2)
        guided = torch.lerp(plain, prompted, self.settings.guidance)
        return _either(t < self.settings.guided_until, guided, prompted)

    def _starts(self, batch: Batch, interval: Tensor, cold: Tensor) -> tuple[State, FloorPath]:
        """States at the start of each clip's interval, and the estimates of the root's path that go with them."""
        t = self.grid[interval]
        x_t, estimate = self.noised(batch, t), strayed_path(batch, t)
        own, own_estimate = self.noised(batch, torch.zeros_like(t)), estimate
        own = _either(cold, _COLD * torch.rand_like(t)[:, None, None] * own, own)
        x_t, chosen = _either(cold, own, x_t), cold | (torch.rand_like(t) < self.settings.own_states)
        for step in range(len(self.grid) - 2):
            now, later = self.grid[step].expand_as(t), self.grid[step + 1].expand_as(t)
            x_1 = self.predict(self.network, own, now, batch, own_estimate)
            own, own_estimate = _stepped(own, x_1, now, later), layout.floor_path(x_1)
            arrived = chosen & (interval == step + 1)
            x_t, estimate = _either(arrived, own, x_t), _either(arrived, own_estimate, estimate)
        return x_t, estimate

    def _target(self, x_t: State, start: Time, end: Time, batch: Batch, estimate: FloorPath) -> State:
        """The clean motion whose one Euler step lands where the teacher's several do."""
        x, substeps = x_t, self.settings.substeps
        for step in range(substeps):
            now, later = (torch.lerp(start, end, k / substeps) for k in (step, step + 1))
            x_1 = self._guided(x, now, batch, estimate)
            x, estimate = _stepped(x, x_1, now, later), layout.floor_path(x_1)
        return torch.lerp(x_t, x, ((1 - start) / (end - start))[:, None, None])

    def loss(self, network: Network, batch: Batch) -> Losses:
        settings, interval = self.settings, self.intervals(batch)
        start, end = self.grid[interval], self.grid[interval + 1]
        with torch.no_grad():
            cold = batch.repaired & (torch.rand_like(start) < _COLD_REPAIRS)
            x_t, estimate = self._starts(batch, interval, cold)
            target = _either(cold, batch.clean, self._target(x_t, start, end, batch, estimate))
        midway = ~cold & (torch.rand_like(start) < settings.midway)
        t = torch.lerp(start, end, _LATEST_MIDWAY * torch.rand_like(start) * midway)
        estimate = _either(t > start, layout.floor_path(target), estimate)
        x_t = _stepped(x_t, target, start, t)
        guess = self.predict(network, x_t, t, batch, estimate)

        last = batch.valid & (interval == self.spec.schedule.steps - 1)[:, None]
        feet = (foot_error(guess, target[..., layout.CONTACTS]) * last).sum() / batch.lengths.sum()
        losses = {
            "teacher": weighted(frame_error(self.space, guess, target, x_t, t), start, batch),
            "feet": settings.foot_weight * feet,
        }
        if batch.targets:
            losses["pins"] = settings.pin_weight * pin_error(guess - batch.clean, batch.targets).mean()
        return losses
