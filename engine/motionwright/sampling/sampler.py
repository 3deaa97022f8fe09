"""The flow sampler: Euler steps, or Heun steps with a final Euler step, in any space."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Protocol

import torch
from torch import Tensor

from ..progress import Progress, silent
from ..spaces.space import Clips, State
from .model import TextModel
from .schedule import Schedule


class Steering(Protocol):
    """How pins act on the sampler."""

    def hints(self, t: float) -> Tensor | None:
        """What to tell the network at this flow time."""

    def project(self, x_1: State, t: float) -> State:
        """The predicted clean motion, moved onto the pins."""


def draw_source(model: TextModel, frames: int, seeds: Sequence[int]) -> State:
    """Drawn on the CPU, one generator a clip, so that a seed means the same on any device and in any batch."""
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
) -> State:
    """The end of the flow for each prompt and seed, on the CPU."""
    space, schedule = model.space, schedule or model.schedule

    def clean(x_t: State, t: float) -> State:
        x_1 = model.predict(x_t, t, prompts, schedule.guidance_at(t), steering.hints(t) if steering else None)
        return steering.project(x_1, t) if steering else x_1

    x, times = space.nearest(schedule.temperature * draw_source(model, frames, seeds)), schedule.times
    for step, (t, later) in enumerate(pairwise(times)):
        progress(step / schedule.steps)
        x_1 = clean(x, t)
        ahead = space.step(x, x_1, t, later)
        if schedule.solver == "heun" and later < 1:
            slopes = space.log(x, x_1) / (1 - t) + space.log(ahead, clean(ahead, later)) / (1 - later)
            ahead = space.exp(x, (later - t) / 2 * slopes)
        x = ahead
    return x.cpu()


def sample(model: TextModel, *arguments: Any, **options: Any) -> Clips:
    """`integrate`, decoded."""
    return model.space.decode(integrate(model, *arguments, **options))
