"""PoseRFM: a flow on SO(3)^21 from a wrapped Gaussian about the rest pose to human poses.

A pose here is the local rotations below the pelvis. The flow can be told the pelvis's height and tilt.
"""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import quaternions
from ..body.arrays import Array, length, library, like
from ..body.motion import Motion
from ..body.skeleton import PELVIS, UP
from ..errors import WeightsError
from ..networks.checkpoint import WEIGHTS, read_checkpoint
from ..networks.pose_mlp import POSE_JOINTS, PoseMLP
from .mirror import mirrored_pose

_IDENTITY = torch.eye(3)
_CROSS_PRODUCT = torch.linalg.cross(_IDENTITY[:, None], _IDENTITY[None]).mT.flatten(1)
"""A vector times this is its flattened cross-product matrix."""
_MOMENT_SAMPLES = 768
"""With their mirror images, enough for a covariance of 63 numbers."""
_MOMENT_STEPS = 8
"""More Euler steps change the moments by less than the sampling does."""

PelvisStates = Float[Tensor, "b 4"]
"""As `pelvis_state` gives them."""


def _exp(rotation_vectors: Float[Tensor, "*b 3"]) -> Float[Tensor, "*b 3 3"]:
    """Rotation matrices by Rodrigues' formula. Staying in matrices takes a fifth of the operations."""
    angles = length(rotation_vectors)
    axes = (rotation_vectors / angles @ _CROSS_PRODUCT).unflatten(-1, (3, 3))
    angles = angles[..., None]
    return _IDENTITY + angles.sin() * axes + (1 - angles.cos()) * (axes @ axes)


def pelvis_state(height: Float[Array, "*b"], rotation: Float[Array, "*b 4"]) -> Float[Array, "*b 4"]:
    """The default body's pelvis height over the floor, then the world's up in the pelvis's axes. NaN is unknown."""
    up = quaternions.rotate(quaternions.inverse(rotation), like(UP, rotation))
    return library(up).concatenate([height[..., None], up], -1)


def draw_source(count: int, seed: int, deviation: float | Tensor = 1.0) -> Float[Tensor, "count 21 4"]:
    """Starting points for the flow. It was trained from a deviation of one radian; less gives more typical poses."""
    noise = torch.randn(count, POSE_JOINTS, 3, generator=torch.Generator().manual_seed(seed))
    return quaternions.exp(deviation * noise)


class Moments(NamedTuple):
    """A prior as one Gaussian: its mean pose, and the covariance of the turns away from that."""

    mean: Float[np.ndarray, "21 4"]
    covariance: Float[np.ndarray, "63 63"]

    def typical(self, offsets: Float[np.ndarray, "joints 3"], fps: float) -> Motion:
        """The mean pose, upright at the origin."""
        rotations = np.vstack([quaternions.IDENTITY, self.mean])
        return Motion(offsets[None, PELVIS], rotations[None], fps, offsets=offsets)


class PosePrior:
    """It runs on the CPU, where so small a network answers sooner than a GPU can be asked."""

    def __init__(self, network: PoseMLP) -> None:
        self.network = network.eval().requires_grad_(False)

    def trajectory(
        self, x_0: Float[Tensor, "b 21 4"], steps: int, pelvis: PelvisStates | None = None
    ) -> Float[Tensor, "steps b 21 3 3"]:
        """The rotations after each Riemannian Euler step, x <- x Exp(v(x, t) / steps). The last is the pose."""
        count = len(x_0)
        pelvis = torch.full((count, 4), torch.nan) if pelvis is None else pelvis
        times = (torch.arange(steps) / steps).repeat_interleave(count)
        contexts = self.network.context(times, pelvis.repeat(steps, 1))
        x = quaternions.to_matrix(x_0)
        path = []
        for context in contexts.split(count):
            x = x @ _exp(self.network(x, context) / steps)
            path.append(x)
        return torch.stack(path)

    def sample(
        self, count: int, seed: int = 0, steps: int = 32, pelvis: PelvisStates | None = None
    ) -> Float[np.ndarray, "count 21 4"]:
        poses = self.trajectory(draw_source(count, seed), steps, pelvis)[-1]
        return quaternions.from_matrix(poses.double().numpy())

    @cached_property
    def moments(self) -> Moments:
        poses = self.sample(_MOMENT_SAMPLES, steps=_MOMENT_STEPS)
        poses = np.vstack([poses, mirrored_pose(poses)])
        mean = quaternions.exp(quaternions.log(poses).mean(0))
        turns = quaternions.difference(mean, poses).reshape(len(poses), -1)
        return Moments(mean, np.cov(turns.T))


@cache
def load_prior(path: str | Path | None = None) -> PosePrior:
    """The bundled prior, or a checkpoint of your own training."""
    path = Path(path or WEIGHTS / "pose.safetensors")
    checkpoint = read_checkpoint(path)
    try:
        with torch.device("meta"):
            network = PoseMLP(**checkpoint.sections["config"])
    except (KeyError, TypeError) as error:
        raise WeightsError(f"{path} is not a pose prior that this release knows ({error}).") from error
    checkpoint.fill(network)
    return PosePrior(network)
