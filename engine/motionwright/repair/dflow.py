"""Riemannian D-Flow: find the source whose flow ends at a pose of low cost. The costs are in `costs.py`.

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
from .prior import PelvisStates, PosePrior
from .schedules import FlowSchedule

_OTHERS_SHARE = 0.3
"""Of the rate, for the root. The flow contracts, so a source must move further than what it moves."""
_SECOND_MOMENT_DECAY = 0.99
"""Adam's. A run is too short for the usual 0.999."""
_RADIANS_PER_ARC = 2
"""An arc of the unit quaternions' sphere turns a joint by twice its length."""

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
    *,
    pelvis: Callable[[], PelvisStates] | None = None,
    others: Sequence[Tensor] = (),
    start: Float[Tensor, "b 21 4"] | None = None,
    progress: Progress = silent,
) -> Solution:
    """The poses of least cost, from sources that begin at `start`, or else where they were `drawn`.

    `others` are further unknowns of the cost, such as the root. They change in place, and `pelvis` may with them.
    """
    x_0 = on_sphere(drawn if start is None else start)
    groups = [{"params": [x_0]}, {"params": list(others)}]
    optimiser = geoopt.optim.RiemannianAdam(groups, betas=(schedule.momentum, _SECOND_MOMENT_DECAY))
    source_group, others_group = optimiser.param_groups

    def poses_and_losses() -> tuple[Tensor, Tensor]:
        path = prior.trajectory(x_0, schedule.steps, pelvis() if pelvis else None)
        poses = quaternions.from_matrix(path[-1])
        traces = path.diagonal(0, -2, -1).sum(-1)
        bending = (3 - traces).sum(-1).mean(0)
        straying = (_RADIANS_PER_ARC * (x_0 - drawn)).square().sum((1, 2))
        return poses, cost(poses) + schedule.trajectory * bending + schedule.anchor * straying

    for iteration in range(schedule.iterations):
        progress(iteration / schedule.iterations)
        source_group["lr"] = schedule.rate_at(iteration) / _RADIANS_PER_ARC
        others_group["lr"] = _OTHERS_SHARE * source_group["lr"]
        optimiser.zero_grad()
        _poses, losses = poses_and_losses()
        losses.sum().backward()
        optimiser.step()
    poses, losses = poses_and_losses()
    return Solution(poses.detach().double().numpy(), losses.detach().numpy(), x_0.detach().numpy())
