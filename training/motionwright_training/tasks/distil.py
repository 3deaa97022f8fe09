"""Distilling guidance and steps into the same network, by straightening the flow between the student's times.

The guided teacher crosses one of the student's intervals in several steps. The student learns the clean motion
whose single Euler step lands in the same place, from the interval's start and from points along that line.
So the student is still a flow, and any other number of steps remains a way to integrate it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from jaxtyping import Bool, Int
from torch import Tensor, nn

from motionwright.errors import InputError
from motionwright.sampling.spec import model_file, read_model
from motionwright.spaces import direct_features as layout
from motionwright.spaces.space import State, Time

from ..batches.batch import Batch
from ..config import Distillation
from ..losses.direct import DirectLoss
from .flow import FloorPath, FlowTask, noisy_path, velocity_weighted
from .task import Losses, Network, Setting

_COLD_ODDS = 0.5
"""Repair samples from a source near zero, to get the likeliest motion. So often, a repair's source is cold here.

The target for a cold source is the true clip.
"""
_WARMEST_COLD_SOURCE = 0.3
"""A cold source is scaled by up to this."""
_LATEST_MIDWAY = 0.95
"""The share of an interval that a midway state may have crossed. At its end the target would say nothing."""

Chosen = Bool[Tensor, " b"]


def _either(first: Chosen, a: Tensor, b: Tensor) -> Tensor:
    """Each clip from `a` where it is chosen, and else from `b`."""
    return torch.where(first[:, None, None], a, b)


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


class _SamplerState(NamedTuple):
    """What a sampler carries from one step to the next."""

    x_t: State
    path: FloorPath

    def stepped(self, x_1: State, t: Time, later: Time) -> "_SamplerState":
        """The state after an Euler step towards this clean motion."""
        share = (later - t) / (1 - t)
        return _SamplerState(torch.lerp(self.x_t, x_1, share[:, None, None]), layout.floor_path(x_1))

    def replaced(self, chosen: Chosen, other: "_SamplerState") -> "_SamplerState":
        return _SamplerState(_either(chosen, other.x_t, self.x_t), _either(chosen, other.path, self.path))


def _add_earlier_distillation(student: nn.Module, settings: Distillation) -> None:
    """Moves the weights as far as an earlier distillation moved its teacher's, so that it starts distilled."""
    names = (settings.earlier_teacher, settings.earlier_student)
    if not all(names):
        raise InputError("Give both distil.earlier_teacher and distil.earlier_student, or neither.")
    before, after = (read_model(model_file(name))[1].state_dict() for name in names)
    own = student.state_dict()
    if not _shapes(own) == _shapes(before) == _shapes(after):
        raise InputError(f"{names[0]} and {names[1]} must have the same network as the start.")
    student.load_state_dict({name: own[name] + (after[name] - before[name]).to(own[name]) for name in own})


class DistilTask(FlowTask):
    space_loss: DirectLoss

    def __init__(self, setting: Setting) -> None:
        if not setting.config.start:
            raise InputError("Distillation needs a teacher. Give it with --start.")
        super().__init__(setting)
        if not isinstance(self.space_loss, DirectLoss):
            raise InputError(f"Only direct models can be distilled, not {self.space.name} ones.")
        self.settings = setting.config.distil
        self.teacher = self.frozen_copy()
        if self.settings.earlier_teacher or self.settings.earlier_student:
            _add_earlier_distillation(self.network, self.settings)
        self.no_text, self.no_text_mask = self.source.encoder([""])

    def _choices(self, batch: Batch) -> tuple[Int[Tensor, " b"], Chosen, Chosen]:
        """Each clip's interval, whether it gets there by the student's own steps, and whether its source is cold.

        The clips of a piece share the first two, so that the passes which it does not need can be left out.
        """
        count = len(batch.clean)
        cold = batch.repaired & batch.rng.chance(_COLD_ODDS, count)
        if not self.in_pieces:
            own = batch.rng.chance(self.settings.own_states, count) | cold
            return self.intervals(batch), own, cold
        interval = batch.rng.below(self.spec.schedule.steps)
        own = batch.rng.chance(self.settings.own_states) | cold.any()
        return interval.expand(count), own.expand(count), cold

    def _starts(
        self, student: Network, batch: Batch, interval: Tensor, own: Chosen, cold: Chosen
    ) -> _SamplerState:
        """The state at the start of each clip's interval: the student's own, or else noised data."""
        t = self.schedule_times[interval]
        starts = _SamplerState(self.noised(batch, t), noisy_path(batch, t))

        x_0 = self.source_noise(batch)
        cooled = _WARMEST_COLD_SOURCE * batch.rng.uniform(len(x_0), 1, 1) * x_0
        state = _SamplerState(_either(cold, cooled, x_0), starts.path)
        starts = starts.replaced(own & (interval == 0), state)
        for step in range(int(torch.where(own, interval, 0).max())):
            now = self.schedule_times[step].expand_as(t)
            later = self.schedule_times[step + 1].expand_as(t)
            state = state.stepped(self.predict(student, state.x_t, now, batch, state.path), now, later)
            starts = starts.replaced(own & (interval == step + 1), state)
        return starts

    def _guided(self, state: _SamplerState, t: Time, batch: Batch) -> State:
        """The teacher's clean motion, with classifier-free guidance."""
        prompted = self.predict(self.teacher, state.x_t, t, batch, state.path)
        guided = t < self.settings.guided_until
        if not guided.any():
            return prompted
        count = len(t)
        unprompted = batch._replace(
            text=self.no_text.expand(count, -1, -1), text_mask=self.no_text_mask.expand(count, -1)
        )
        plain = self.predict(self.teacher, state.x_t, t, unprompted, state.path)
        return _either(guided, torch.lerp(plain, prompted, self.settings.guidance), prompted)

    def _target(self, first: _SamplerState, start: Time, end: Time, batch: Batch) -> State:
        """The clean motion whose one Euler step lands where the teacher's several do."""
        substeps = self.settings.substeps
        state = first
        for step in range(substeps):
            now = torch.lerp(start, end, step / substeps)
            later = torch.lerp(start, end, (step + 1) / substeps)
            state = state.stepped(self._guided(state, now, batch), now, later)
        to_the_end = (1 - start) / (end - start)
        return torch.lerp(first.x_t, state.x_t, to_the_end[:, None, None])

    def _foot_loss(self, guess: State, target: State, interval: Tensor, batch: Batch) -> Tensor:
        """Only for the last interval, whose prediction is the finished motion."""
        is_last = interval == self.spec.schedule.steps - 1
        errors = self.space_loss.foot_error(guess, target[..., layout.CONTACTS])
        return (errors * (batch.valid & is_last[:, None])).sum() / batch.lengths.sum()

    def loss(self, network: Network, batch: Batch) -> Losses:
        count = len(batch.clean)
        interval, own, cold = self._choices(batch)
        start = self.schedule_times[interval]
        end = self.schedule_times[interval + 1]
        with torch.no_grad():
            state = self._starts(network, batch, interval, own, cold)
            target = _either(cold, batch.clean, self._target(state, start, end, batch))

        midway = ~cold & batch.rng.chance(self.settings.midway, count)
        t = torch.lerp(start, end, torch.where(midway, _LATEST_MIDWAY * batch.rng.uniform(count), 0))
        state = state.replaced(midway, state.stepped(target, start, t))
        guess = self.predict(network, state.x_t, t, batch, state.path)

        errors = self.space_loss.frame_error(self.space, guess, target, state.x_t, t)
        losses = {
            "teacher": velocity_weighted(errors, start, batch),
            "feet": self.settings.foot_weight * self._foot_loss(guess, target, interval, batch),
        }
        if batch.targets:
            misses = self.space_loss.pin_error(self.space, guess, batch.clean, batch.targets)
            losses["pins"] = self.settings.pin_weight * misses.mean()
        return losses
