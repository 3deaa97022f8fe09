"""Muon: momentum, orthogonalised by Newton-Schulz steps and scaled to the size of AdamW's updates.

torch's own takes one matrix at a time, which on a GPU costs as much as this network's whole backward pass.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from motionwright.networks.device import fast_dtype

_MOMENTUM, _QUINTIC, _ITERATIONS = 0.95, (3.4445, -4.775, 2.0315), 5
_ADAM_SIZE = 0.2
"""The root mean square of a typical AdamW update."""


def _orthogonalised(matrices: Tensor) -> Tensor:
    tall, (a, b, c) = matrices.shape[1] > matrices.shape[2], _QUINTIC
    x = (matrices.mT if tall else matrices).to(fast_dtype(matrices.device))
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return (x.mT if tall else x).float().contiguous()


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__(
            [{"params": group} for group in by_shape.values()], {"lr": 0.0, "weight_decay": weight_decay}
        )

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradient = torch.stack([torch.zeros_like(m) if m.grad is None else m.grad for m in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradient)
            momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
            update = _orthogonalised(gradient.lerp_(momentum, _MOMENTUM))
            rate = group["lr"] * _ADAM_SIZE * max(update.shape[1:]) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(matrices, update.unbind(), alpha=rate)
