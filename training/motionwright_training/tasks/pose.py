"""PoseRFM: Riemannian flow matching on SO(3)^21, from a wrapped Gaussian of one radian about the rest pose."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn

from motionwright.body import quaternions
from motionwright.networks.checkpoint import write_checkpoint
from motionwright.networks.pose_mlp import PoseMLP
from motionwright.repair.mirror import mirrored_pelvis, mirrored_pose
from motionwright.repair.prior import pelvis_state

from ..batches.motions import Frames
from ..seeding import reseed
from .task import Losses, Network, Setting, Task, building, mixed_precision

_WITHOUT_HEIGHT = 0.35
"""The share of poses whose height is withheld, since a user's pose may have no known floor."""
_WITHOUT_PELVIS = 0.25
"""The share, among all, whose tilt is withheld too. They teach the flow that knows nothing of the pelvis."""


class Poses(NamedTuple):
    rotations: Float[Tensor, "b 21 4"]
    pelvis: Float[Tensor, "b 4"]
    """As `pelvis_state` gives it."""


class PoseTask(Task):
    """`data.clips` is the number of poses in a batch."""

    network: PoseMLP

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        with building():
            self.network = PoseMLP(**setting.config.network).to(setting.device)
        frames = Frames([clip for clip in setting.clips if clip.recorded], setting.device)
        rotations = frames.rotations[:, 1:]
        pelvis = pelvis_state(frames.root[:, 1], frames.rotations[:, 0])
        self.rotations = torch.cat([rotations, mirrored_pose(rotations)])
        self.pelvis = torch.cat([pelvis, mirrored_pelvis(pelvis)])

    def batches(self, first_step: int) -> Iterator[Poses]:
        size = self.setting.config.data.clips
        for step in count(first_step):
            reseed(*self.setting.seed, step)
            rows = torch.randint(len(self.rotations), (size,), device=self.setting.device)
            pelvis = self.pelvis[rows]
            pelvis[: round(_WITHOUT_HEIGHT * size), 0] = torch.nan
            pelvis[: round(_WITHOUT_PELVIS * size)] = torch.nan
            yield Poses(self.rotations[rows], pelvis)

    def matrices(self) -> list[nn.Parameter]:
        return [weight for weight in self.network.hidden.parameters() if weight.ndim == 2]

    def loss(self, network: Network, batch: Poses) -> Losses:
        x_1 = batch.rotations
        x_0 = quaternions.exp(torch.randn_like(x_1[..., 1:]))
        t = torch.rand(len(x_1), device=x_1.device)
        velocity = quaternions.log(quaternions.multiply(quaternions.inverse(x_0), x_1))
        x_t = quaternions.multiply(x_0, quaternions.exp(t[:, None, None] * velocity))
        with mixed_precision(x_1.device):
            predicted = network(quaternions.to_matrix(x_t), self.network.context(t, batch.pelvis))
        return {"flow": (predicted - velocity).square().mean()}

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        write_checkpoint(path, weights, config=self.setting.config.network)
