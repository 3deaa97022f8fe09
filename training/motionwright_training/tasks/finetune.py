"""Teaching a model a few new clips while it rehearses what it already does.

Users have no corpus to replay. So each step also runs the frozen model's own sampler on other prompts, and holds
the network to the frozen model's prediction at the states reached.
"""

from itertools import pairwise
from random import Random

import torch

from motionwright.errors import InputError
from motionwright.spaces.space import Time

from ..batches.stream import Batch
from ..captions.patterns import expand, phrase_names
from ..captions.wording import known_verbs, reworded
from ..seeding import generator_of, next_seed
from ..synthesis.gestures import gestures
from .flow import FlowTask, weighted
from .losses import frame_error
from .task import Losses, Network, Setting

_REHEARSAL_WEIGHT, _REHEARSED_STEPS, _REHEARSED_FRAMES = 4.0, 3, range(40, 104, 8)


def _other_prompt(rng: Random) -> str:
    """A gesture, a phrase, a bare verb or, now and then, nothing."""
    patterns = (rng.choice(gestures()).say, "$" + rng.choice(phrase_names()), rng.choice(known_verbs()), "")
    return reworded(expand(rng.choices(patterns, (3, 4, 3, 0.5))[0], rng), rng)


class FinetuneTask(FlowTask):
    def __init__(self, setting: Setting) -> None:
        if not setting.config.start:
            raise InputError("Fine-tuning needs a model to start from. Give it with --start.")
        super().__init__(setting)
        self.frozen, self.count = self.frozen_copy(), setting.config.data.clips

    def times(self, batch: Batch) -> Time:
        """Only those at which the model is asked: there are too few steps to spend any on others."""
        return self.grid[self.intervals(batch)]

    def _rehearsal(self, network: Network) -> torch.Tensor:
        rng, later_times = Random(next_seed()), self.spec.schedule.times[1:-1]
        frames = rng.choice(_REHEARSED_FRAMES)
        text, mask = self.stream.encoder([_other_prompt(rng) for _ in range(self.count)])
        lengths = torch.full((self.count,), frames, device=self.device)
        x = self.space.source(self.count, frames, generator_of(self.device))
        batch = Batch(x, lengths, text, mask, targets=None, repaired=torch.zeros_like(lengths).bool())
        no_path = torch.zeros_like(x[..., :2])
        stops = rng.sample(later_times, min(rng.randrange(_REHEARSED_STEPS), len(later_times)))
        for now, later in pairwise([0.0, *sorted(stops), 1.0]):
            t = torch.full((self.count,), now, device=self.device)
            with torch.no_grad():
                target = self.predict(self.frozen, x, t, batch, no_path)
            if later < 1:
                x = self.space.step(x, target, now, later)
        output = self.output(network, x, t, batch, no_path)
        return weighted(frame_error(self.space, output, target, x, t), t, batch)

    def loss(self, network: Network, batch: Batch) -> Losses:
        return super().loss(network, batch) | {"rehearsal": _REHEARSAL_WEIGHT * self._rehearsal(network)}
