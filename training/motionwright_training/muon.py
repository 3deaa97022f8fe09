"""Muon: momentum, orthogonalised by Newton-Schulz steps and scaled to the size of AdamW's updates.

torch's own takes one matrix at a time, which on a GPU costs as much as this network's whole backward pass.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from jaxtyping import Float
from torch import Tensor, nn

from motionwright.networks.device import fast_dtype

_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.775, 2.0315)
"""Muon's a, b and c in a x + b (x x') x + c (x x')^2 x, which drives singular values to near 1 quickly."""
_ITERATIONS = 5
_SMALLEST_NORM = 1e-7
"""Keeps a matrix whose gradient is zero finite."""
_ADAM_SIZE = 0.2
"""The root mean square of a typical AdamW update."""

Matrices = Float[Tensor, "count rows columns"]


def _orthogonalised(matrices: Matrices) -> Matrices:
    """The matrices with their singular values brought near 1."""
    a, b, c = _QUINTIC
    tall = matrices.shape[1] > matrices.shape[2]  # transposed, a tall one has the smaller Gram matrix
    x = (matrices.mT if tall else matrices).to(fast_dtype(matrices.device))
    x = x / (x.norm(dim=(1, 2), keepdim=True) + _SMALLEST_NORM)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        x = torch.baddbmm(x, polynomial, x, beta=a)
    return (x.mT if tall else x).float().contiguous()


class Muon(torch.optim.Optimizer):
    """Matrices of one shape are a parameter group, and are worked as one tensor."""

    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": group} for group in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradient = torch.stack([torch.zeros_like(m) if m.grad is None else m.grad for m in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradient)
            momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
            nesterov = gradient.lerp_(momentum, _MOMENTUM)
            update = _orthogonalised(nesterov)
            rate = group["lr"] * _ADAM_SIZE * max(update.shape[1:]) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(matrices, update.unbind(), alpha=rate)
