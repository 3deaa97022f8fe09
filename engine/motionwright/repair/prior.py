"""PoseRFM: a flow on SO(3)^21 from a wrapped Gaussian about the rest pose to human poses.

A pose here is the 21 local rotations below the pelvis.
"""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import quaternions
from ..body.arrays import length
from ..body.motion import Motion
from ..errors import WeightsError
from ..networks.checkpoint import WEIGHTS, read_checkpoint
from ..networks.pose_mlp import PoseMLP
from .mirror import mirrored_pose

_EYE = torch.eye(3)
_SKEW = torch.linalg.cross(_EYE[:, None], _EYE[None]).mT.flatten(1)
_MOMENT_SAMPLES, _MOMENT_STEPS = 768, 8


def _exp(rotvec: Float[Tensor, "*b 3"]) -> Float[Tensor, "*b 3 3"]:
    """Rodrigues' formula. The network reads matrices, and staying in them takes a fifth of the operations."""
    angle = length(rotvec)
    axis, angle = (rotvec / angle @ _SKEW).unflatten(-1, (3, 3)), angle[..., None]
    return _EYE + angle.sin() * axis + (1 - angle.cos()) * (axis @ axis)


def draw_source(count: int, seed: int, deviation: float | Tensor = 1.0) -> Float[Tensor, "count 21 4"]:
    """The flow was trained from a deviation of one radian. Less gives more typical poses."""
    noise = torch.randn(count, 21, 3, generator=torch.Generator().manual_seed(seed))
    return quaternions.exp(deviation * noise)


class Moments(NamedTuple):
    """A prior as one Gaussian: its mean pose, and the covariance of the turns away from that."""

    mean: Float[np.ndarray, "21 4"]
    covariance: Float[np.ndarray, "63 63"]

    def typical(self, body: Float[np.ndarray, "22 3"], fps: float) -> Motion:
        """The mean pose, upright at the origin."""
        return Motion(body[:1], np.vstack([quaternions.IDENTITY, self.mean])[None], fps, offsets=body)


class PosePrior:
    """It runs on the CPU, where so small a network answers sooner than a GPU can be asked."""

    def __init__(self, network: PoseMLP) -> None:
        self.network = network.eval().requires_grad_(False)

    def trajectory(self, x_0: Float[Tensor, "b 21 4"], steps: int) -> Float[Tensor, "steps b 21 3 3"]:
        """Riemannian Euler steps, x <- x Exp(v(x, t) / steps). The last entry is the pose."""
        x, path = quaternions.to_matrix(x_0), []
        for step in range(steps):
            x = x @ _exp(self.network(x, torch.full((len(x),), step / steps)) / steps)
            path.append(x)
        return torch.stack(path)

    def sample(self, count: int, seed: int = 0, steps: int = 32) -> Float[np.ndarray, "count 21 4"]:
        poses = self.trajectory(draw_source(count, seed), steps)[-1]
        return quaternions.from_matrix(poses.double().numpy())

    @cached_property
    def moments(self) -> Moments:
        poses = self.sample(_MOMENT_SAMPLES, steps=_MOMENT_STEPS)
        poses = np.vstack([poses, mirrored_pose(poses)])
        mean = quaternions.exp(quaternions.log(poses).mean(0))
        return Moments(mean, np.cov(quaternions.difference(mean, poses).reshape(-1, 63).T))


@cache
def load_prior(path: str | Path | None = None) -> PosePrior:
    """The bundled prior, or a checkpoint of your own training."""
    path = Path(path or WEIGHTS / "pose.safetensors")
    checkpoint = read_checkpoint(path)
    try:
        with torch.device("meta"):
            network = PoseMLP(**checkpoint.sections["config"])
        checkpoint.fill(network)
    except (KeyError, TypeError, RuntimeError) as error:
        raise WeightsError(f"{path} is not a pose prior that this release knows ({error}).") from error
    return PosePrior(network)
