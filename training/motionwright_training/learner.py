"""A network with its optimisers and the moving average of its weights."""

from typing import Any

import torch
from torch import Tensor

from .config import Optimisation
from .muon import Muon
from .tasks.task import Task

_LAST_RATE = 0.01
"""The share of the learning rate that is left at the end of its decay."""
_ADAM_BETAS, _LARGEST_GRADIENT, _AVERAGE_WARMUP = (0.9, 0.98), 1.0, 9


def learning_rate(train: Optimisation, step: int) -> float:
    """It rises, holds and falls, in straight lines."""
    rising = (step + 1) / max(train.warmup, 1)
    falling = (1 - step / train.steps) / max(train.decay, 1e-9) + _LAST_RATE
    return train.learning_rate * min(1, rising, falling)


class Learner:
    def __init__(self, task: Task, train: Optimisation, device: torch.device) -> None:
        self.network, self.train, self.step = task.network.train(), train, 0
        self.learning = {name: p for name, p in task.network.named_parameters() if p.requires_grad}
        self.average = {name: p.detach().clone() for name, p in self.learning.items()}
        matrices = dict.fromkeys(task.matrices() if train.muon else ())
        rest = [p for p in self.learning.values() if p not in matrices]
        adam = torch.optim.AdamW(
            rest, betas=_ADAM_BETAS, weight_decay=train.weight_decay / 10, fused=device.type != "mps"
        )
        self.optimisers: list[torch.optim.Optimizer] = [adam]
        if matrices:
            self.optimisers.append(Muon(matrices, train.weight_decay))

    def learn(self, loss: Tensor) -> None:
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.learning.values(), _LARGEST_GRADIENT)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(self.train, self.step)
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        share = max(1 - self.train.ema, _AVERAGE_WARMUP / (self.step + _AVERAGE_WARMUP))
        torch._foreach_lerp_(list(self.average.values()), [p.detach() for p in self.learning.values()], share)

    def averaged(self) -> dict[str, Tensor]:
        return self.network.state_dict() | self.average

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "average": self.average,
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.average = state["step"], state["average"]
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
