"""PoseRFM: Riemannian flow matching on SO(3)^21, from a wrapped Gaussian of one radian about the rest pose."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor, nn

from motionwright.body import quaternions
from motionwright.networks.checkpoint import write_checkpoint
from motionwright.networks.pose_mlp import PoseMLP
from motionwright.repair.mirror import mirrored_pose

from ..batches.motions import Frames
from ..seeding import reseed
from .task import Losses, Network, Setting, Task, building

Poses = Float[Tensor, "b 21 4"]


class PoseTask(Task):
    """`data.clips` is the number of poses in a batch."""

    network: PoseMLP

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        with building():
            self.network = PoseMLP(**setting.config.network).to(setting.device)
        poses = Frames([clip for clip in setting.clips if clip.recorded], setting.device).rotations[:, 1:]
        self.poses = torch.cat([poses, mirrored_pose(poses)])

    def batches(self, first_step: int) -> Iterator[Poses]:
        size = (self.setting.config.data.clips,)
        for step in count(first_step):
            reseed(*self.setting.seed, step)
            yield self.poses[torch.randint(len(self.poses), size, device=self.poses.device)]

    def matrices(self) -> list[nn.Parameter]:
        return [weight for weight in self.network.hidden.parameters() if weight.ndim == 2]

    def loss(self, network: Network, batch: Poses) -> Losses:
        x_0, t = quaternions.exp(torch.randn_like(batch[..., 1:])), torch.rand_like(batch[:, 0, 0])
        velocity = quaternions.log(quaternions.multiply(quaternions.inverse(x_0), batch))
        x_t = quaternions.multiply(x_0, quaternions.exp(t[:, None, None] * velocity))
        return {"flow": (network(quaternions.to_matrix(x_t), t) - velocity).square().mean()}

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        write_checkpoint(path, weights, config=self.setting.config.network)
