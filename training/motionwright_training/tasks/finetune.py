"""Teaching a model a few new clips while it rehearses what it already does.

Users have no corpus to replay. So each step also runs the frozen model's own sampler on other prompts, and holds
the network to the frozen model's prediction at the states reached.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from random import Random

import torch

from motionwright.errors import InputError
from motionwright.spaces.space import Time

from ..batches.batch import Batch
from ..captions.patterns import expand, phrase_names
from ..captions.verbs import VERBS
from ..captions.wording import reworded
from ..seeding import RandomTensors
from ..synthesis.gestures import gestures
from .flow import FlowTask, velocity_weighted
from .task import Losses, Network, Objective, Setting

_MOST_EARLIER_STEPS = 2
"""A rehearsed state is reached in at most so many of the sampler's steps, however many its schedule has."""
_REHEARSED_SECONDS = (2.0, 2.4, 2.8, 3.2, 3.6, 4.0, 4.4, 4.8)
"""Short, to be cheap, and few, so that tensors come in few shapes."""
_PROMPT_ODDS = (3, 4, 3, 0.5)
"""Of a gesture, a phrase, a bare verb and no prompt at all."""


def _other_prompt(rng: Random) -> str:
    patterns = (rng.choice(gestures()).say, "$" + rng.choice(phrase_names()), rng.choice(VERBS), "")
    (pattern,) = rng.choices(patterns, _PROMPT_ODDS)
    return reworded(expand(pattern, rng), rng)


class FinetuneTask(FlowTask):
    def __init__(self, setting: Setting) -> None:
        if not setting.config.start:
            raise InputError("Fine-tuning needs a model to start from. Give it with --start.")
        super().__init__(setting)
        self.seed = setting.seed
        self.frozen = self.frozen_copy()

    def times(self, batch: Batch) -> Time:
        """Only those at which the model is asked: there are too few steps to spend any on others."""
        return self.schedule_times[self.intervals(batch)]

    def _other_prompts(self, count: int, rng: Random) -> Batch:
        """A batch of prompts that are not the user's, with source noise in place of clean motion."""
        frames = round(rng.choice(_REHEARSED_SECONDS) * self.spec.fps)
        text, text_mask = self.source.encoder([_other_prompt(rng) for _ in range(count)])
        noise = RandomTensors(self.device, rng.getrandbits(32))
        return Batch(
            clean=self.space.source(count, frames, noise.generator),
            lengths=torch.full((count,), frames, device=self.device),
            text=text,
            text_mask=text_mask,
            targets=None,
            repaired=torch.zeros(count, dtype=torch.bool, device=self.device),
            rng=noise,
        )

    def _rehearsal(self, count: int, rng: Random, network: Network) -> Losses:
        """The network's distance from the frozen model, somewhere along the frozen model's way to a clip."""
        batch = self._other_prompts(count, rng)
        later_times = self.spec.schedule.times[1:-1]
        earlier_steps = min(rng.randint(0, _MOST_EARLIER_STEPS), len(later_times))
        times = [0.0, *sorted(rng.sample(later_times, earlier_steps))]

        x_t = batch.clean
        no_path = torch.zeros_like(x_t[..., :2])
        t = torch.zeros(len(x_t), device=self.device)
        with torch.no_grad():
            target = self.predict(self.frozen, x_t, t, batch, no_path)
            for now, later in pairwise(times):
                x_t = self.space.step(x_t, target, now, later)
                t = torch.full_like(t, later)
                target = self.predict(self.frozen, x_t, t, batch, no_path)
        output = self.output(network, x_t, t, batch, no_path)
        errors = self.space_loss.frame_error(self.space, output, target, x_t, t)
        return {"rehearsal": velocity_weighted(errors, t, batch)}

    def objectives(self, first_step: int) -> Iterator[list[Objective]]:
        """A rehearsal of about the same size goes with each piece of the user's clips."""
        for step, learning in enumerate(super().objectives(first_step), first_step):
            count = math.ceil(self.config.data.clips / len(learning))
            weight = self.config.finetune.rehearsal_weight / len(learning)
            rehearsals = [
                Objective(partial(self._rehearsal, count, Random(f"{self.seed} {step} {piece}")), weight)
                for piece in range(len(learning))
            ]
            yield learning + rehearsals
