"""Teaching a model a few new clips while it rehearses what it already does.

Users have no corpus to replay. So each step also runs the frozen model's own sampler on other prompts, and holds
the network to the frozen model's prediction at the states reached.
"""

import copy
from random import Random

import torch

from motionwright.errors import InputError
from motionwright.spaces import direct_features as layout
from motionwright.spaces.space import Time

from ..batches.stream import Batch
from ..captions.patterns import expand, phrase_names
from ..captions.wording import known_verbs, reworded
from ..seeding import generator_of
from ..synthesis.gestures import gestures
from .flow import FlowTask, weighted
from .losses import frame_error
from .task import Losses, Network, Setting

_REHEARSAL_WEIGHT, _REHEARSED_STEPS = 4.0, 3


def _other_prompt(rng: Random) -> str:
    patterns = (rng.choice(gestures()).say, "$" + rng.choice(phrase_names()), rng.choice(known_verbs()), "")
    return reworded(expand(rng.choices(patterns, (3, 4, 3, 0.5))[0], rng), rng)


class FinetuneTask(FlowTask):
    def __init__(self, setting: Setting) -> None:
        if not setting.config.start:
            raise InputError("Fine-tuning needs a model to start from. Give it with --start.")
        super().__init__(setting)
        self.frozen, self.count = (
            copy.deepcopy(self.network).eval().requires_grad_(False),
            setting.config.data.clips,
        )

    def times(self, batch: Batch) -> Time:
        """Only those at which the model is asked: there are too few steps to spend any on others."""
        grid = torch.tensor(self.spec.schedule.times[:-1], device=self.device)
        return grid[(super().times(batch) * len(grid)).long().clamp(max=len(grid) - 1)]

    def _rehearsal(self, network: Network) -> torch.Tensor:
        rng, grid = Random(int(torch.randint(2**62, ()))), self.spec.schedule.times
        frames, text = (
            rng.randrange(40, 104, 8),
            self.stream.encoder([_other_prompt(rng) for _ in range(self.count)]),
        )
        lengths = torch.full((self.count,), frames, device=self.device)
        x = self.space.source(self.count, frames, generator_of(self.device))
        batch, no_path = Batch(x, lengths, *text, None, lengths < 0), x[..., layout.STEPS]
        times = [0.0, *sorted(rng.sample(grid[1:-1], min(rng.randrange(_REHEARSED_STEPS), len(grid) - 2)))]
        with torch.no_grad():
            for now, later in zip(times, [*times[1:], None], strict=True):
                t = torch.full((self.count,), now, device=self.device)
                target = self.predict(self.frozen, x, t, batch, no_path)
                x = x if later is None else self.space.step(x, target, now, later)
        return weighted(
            frame_error(self.space, self.output(network, x, t, batch, no_path), target, x, t), t, batch
        )

    def loss(self, network: Network, batch: Batch) -> Losses:
        return super().loss(network, batch) | {"rehearsal": _REHEARSAL_WEIGHT * self._rehearsal(network)}
