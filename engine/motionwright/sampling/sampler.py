"""The flow sampler: Euler steps, or Heun steps with a final Euler step, in any space."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import torch
from torch import Tensor

from ..body.motion import Motion
from ..progress import Progress, silent
from ..spaces.space import State
from .conversion import to_clips
from .model import TextModel
from .schedule import Schedule


class Steering(Protocol):
    """How pins act on the sampler."""

    def hints(self, t: float) -> Tensor | None:
        """What the network is conditioned on at this flow time."""

    def project(self, x_1: State, t: float) -> State:
        """The predicted clean motion, moved onto the pins."""


def draw_source(model: TextModel, frames: int, seeds: Sequence[int]) -> State:
    """`x_0` for each seed.

    It is drawn on the CPU, one generator a clip, so that a seed means the same on any device and in any batch.
    """
    noise = [model.space.source(1, frames, torch.Generator().manual_seed(seed)) for seed in seeds]
    return torch.cat(noise).to(model.device)


@torch.inference_mode()
def integrate(
    model: TextModel,
    prompts: list[str],
    frames: int,
    seeds: Sequence[int],
    schedule: Schedule | None = None,
    steering: Steering | None = None,
    progress: Progress = silent,
    like: Motion | None = None,
) -> State:
    """The end of the flow for each prompt and seed, on the CPU. `like` is the motion that a late start is from."""
    space = model.space
    schedule = schedule or model.schedule

    def predict(x_t: State, t: float) -> State:
        hints = steering.hints(t) if steering else None
        x_1 = model.predict(x_t, t, prompts, schedule.guidance_at(t), hints)
        return steering.project(x_1, t) if steering else x_1

    x_t = space.nearest(schedule.temperature * draw_source(model, frames, seeds))
    if like is not None:
        given = space.encode(to_clips([like] * len(seeds))).to(model.device)
        x_t = space.path(x_t, given, torch.full((len(seeds),), schedule.start, device=model.device))
    for step, (t, later) in enumerate(pairwise(schedule.times)):
        progress(step / schedule.steps)
        x_1 = predict(x_t, t)
        x_later = space.step(x_t, x_1, t, later)
        if schedule.solver == "heun" and later < 1:
            velocity = space.log(x_t, x_1) / (1 - t)
            later_velocity = space.log(x_later, predict(x_later, later)) / (1 - later)
            x_later = space.exp(x_t, (later - t) * (velocity + later_velocity) / 2)
        x_t = x_later
    return x_t.cpu()


def sample(
    model: TextModel,
    prompts: list[str],
    frames: int,
    seeds: Sequence[int],
    schedule: Schedule | None = None,
    steering: Steering | None = None,
    progress: Progress = silent,
    like: Motion | None = None,
) -> list[Motion]:
    """The model's raw motion for each prompt and seed."""
    return model.motions(integrate(model, prompts, frames, seeds, schedule, steering, progress, like))
