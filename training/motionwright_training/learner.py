"""A network with its optimisers and the moving average of its weights."""

from typing import Any

import torch
from torch import Tensor

from .config import Optimisation
from .muon import Muon
from .tasks.task import Task

_LAST_RATE = 0.01
"""The share of the learning rate that is left at the end of its decay."""
_ADAM_BETAS = (0.9, 0.98)
"""The second is lower than torch's, as is usual for transformers, whose gradients change size quickly."""
_ADAM_DECAY_SHARE = 0.1
"""AdamW has the embeddings and gains, which need less weight decay than Muon's matrices."""
_LARGEST_GRADIENT = 1.0
"""The norm that gradients are clipped to, so that one odd batch cannot undo a run."""
_AVERAGE_WARMUP_STEPS = 9
"""Early on the average covers only the last tenth or so of the steps, so that it forgets the first weights."""


def learning_rate(train: Optimisation, step: int, done: float) -> float:
    """The rate at this step, with the share `done` of the run behind it. It rises, holds and falls in lines."""
    rising = (step + 1) / max(train.warmup, 1)
    falling = (1 - done) / train.decay + _LAST_RATE if train.decay else 1
    return train.learning_rate * min(1, rising, falling)


class Learner:
    def __init__(self, task: Task, train: Optimisation, device: torch.device) -> None:
        self.network = task.network.train()
        self.train = train
        self.step = 0
        self.parameters = {name: p for name, p in task.network.named_parameters() if p.requires_grad}
        self.average = {name: parameter.detach().clone() for name, parameter in self.parameters.items()}

        matrices = task.matrices() if train.muon else []
        for_muon = set(matrices)
        adam = torch.optim.AdamW(
            [parameter for parameter in self.parameters.values() if parameter not in for_muon],
            betas=_ADAM_BETAS,
            weight_decay=_ADAM_DECAY_SHARE * train.weight_decay,
            fused=device.type != "mps",
        )
        self.optimisers: list[torch.optim.Optimizer] = [adam]
        if matrices:
            self.optimisers.append(Muon(matrices, train.weight_decay))

    def learn(self, done: float) -> None:
        """Takes a step down the parameters' gradients, with the share `done` of the run behind it."""
        torch.nn.utils.clip_grad_norm_(self.parameters.values(), _LARGEST_GRADIENT)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(self.train, self.step, done)
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1

        newest_share = max(1 - self.train.ema, _AVERAGE_WARMUP_STEPS / (self.step + _AVERAGE_WARMUP_STEPS))
        newest = [parameter.detach() for parameter in self.parameters.values()]
        torch._foreach_lerp_(list(self.average.values()), newest, newest_share)

    def averaged(self) -> dict[str, Tensor]:
        """The weights to save as the model."""
        return self.network.state_dict() | self.average

    def state(self) -> dict[str, Any]:
        """All that `restore` needs."""
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "average": self.average,
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.average = {name: state["average"][name] for name in self.parameters}
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
