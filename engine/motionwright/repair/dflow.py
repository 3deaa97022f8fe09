"""Riemannian D-Flow: find the source whose flow ends at a pose of low cost. A task is only a cost.

    min over x_0:  cost(psi(x_0)) + trajectory * mean_t sum_joints (3 - tr x_t) + anchor * d(x_0, drawn)^2

The last term is not in the paper. It is the source's own log density about the point drawn, and it makes the
hidden joints move with the seen ones as they do in the data.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import geoopt
import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import quaternions
from ..progress import Progress, silent
from .prior import PosePrior
from .schedules import FlowSchedule

_OTHERS_SHARE = 0.3
"""Of the rate, for the root. The flow contracts, so a source must move further than what it moves."""

Cost = Callable[[Float[Tensor, "b 21 4"]], Float[Tensor, " b"]]


class Solution(NamedTuple):
    poses: Float[np.ndarray, "b 21 4"]
    losses: Float[np.ndarray, " b"]
    sources: Float[np.ndarray, "b 21 4"]


def on_sphere(rotations: Float[Tensor, "*b 4"]) -> Tensor:
    """Rotations for the optimiser to move. The unit quaternions cover SO(3) twice and share its geodesics."""
    return geoopt.ManifoldParameter(rotations.clone(), manifold=geoopt.Sphere())


@torch.enable_grad()
def optimise_source(
    prior: PosePrior,
    cost: Cost,
    drawn: Float[Tensor, "b 21 4"],
    schedule: FlowSchedule,
    others: Sequence[Tensor] = (),
    progress: Progress = silent,
    start: Float[Tensor, "b 21 4"] | None = None,
) -> Solution:
    """`others` are further unknowns of the cost, such as the root; they change in place."""
    x_0 = on_sphere(drawn if start is None else start)
    groups = [{"params": [x_0]}, {"params": list(others)}]
    optimiser = geoopt.optim.RiemannianAdam(groups, betas=(schedule.momentum, 0.99))

    def flowed() -> tuple[Tensor, Tensor]:
        path = prior.trajectory(x_0, schedule.steps)
        poses = quaternions.from_matrix(path[-1])
        bending = (3 - path.diagonal(0, -2, -1).sum(-1)).sum(-1).mean(0)
        straying = 4 * (x_0 - drawn).square().sum((1, 2))
        return poses, cost(poses) + schedule.trajectory * bending + schedule.anchor * straying

    for iteration in range(schedule.iterations):
        progress(iteration / schedule.iterations)
        # An arc of the sphere turns a joint by twice its length.
        for group, share in zip(optimiser.param_groups, (1, _OTHERS_SHARE), strict=True):
            group["lr"] = share * schedule.rate_at(iteration) / 2
        optimiser.zero_grad()
        flowed()[1].sum().backward()
        optimiser.step()
    poses, losses = flowed()
    return Solution(poses.detach().double().numpy(), losses.detach().numpy(), x_0.detach().numpy())
