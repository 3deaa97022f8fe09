"""The limb network: hidden joints of a clip from the seen ones, by regression on their positions."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from motionwright.body.arrays import length
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.body.skeleton import MIRROR, MIRROR_SIGNS, joint_mask
from motionwright.networks.checkpoint import write_checkpoint
from motionwright.networks.limb_net import LimbNet, limb_features

from ..batches.motions import Frames
from ..seeding import reseed
from .task import Losses, Network, Setting, Task, building, mixed_precision

_CROP_FRAMES = 64
"""About as many as the network sees at once."""
_OCCLUSIONS = {
    ("left_leg",): 3.5,
    ("legs",): 2.5,
    ("left_arm",): 1.5,
    ("arms",): 2.5,
    ("left_leg", "left_arm"): 0.3,
    ("left_leg", "right_arm"): 0.3,
    ("left_knee", "left_ankle", "left_foot"): 0.3,
    ("left_elbow", "left_wrist"): 0.3,
    ("left_shoulder",): 0.2,
    ("left_hip",): 0.2,
}
"""What is hidden, and how often. Half of them are turned to the other side."""
_STRAY_JOINTS = 0.02
"""The odds of each other joint below the pelvis being hidden too."""
_THROUGHOUT = 0.55
"""The share of crops that are hidden from end to end. In the others it is a random stretch."""
_VELOCITY_WEIGHT = 2.0
"""Of the error in a joint's step from frame to frame, against that in its position."""
_ROTATION_WEIGHT = 0.1
"""Metres that count as much as a radian. It settles twists, and the joints that move no other."""


class Crops(NamedTuple):
    root: Float[Tensor, "b frames 3"]
    rotations: Float[Tensor, "b frames 22 4"]
    hidden: Bool[Tensor, "b frames 22"]
    present: Bool[Tensor, "b frames"]
    """False past the ends of a clip."""


def _hidden_joints(crops: int) -> Bool[Tensor, "b frames 22"]:
    """Random occlusions."""
    parts = torch.stack([torch.from_numpy(joint_mask(names)) for names in _OCCLUSIONS])
    parts = torch.cat([parts, parts[:, MIRROR]])
    odds = torch.tensor(list(_OCCLUSIONS.values())).repeat(2)
    joints = parts[torch.multinomial(odds, crops, replacement=True)]
    joints[:, 1:] |= torch.rand(joints[:, 1:].shape) < _STRAY_JOINTS
    ends = torch.randint(_CROP_FRAMES, (crops, 2)).sort().values
    frames = torch.arange(_CROP_FRAMES)
    during = (ends[:, :1] <= frames) & (frames <= ends[:, 1:])
    during |= torch.rand(crops, 1) < _THROUGHOUT
    return during[..., None] & joints[:, None]


class LimbTask(Task):
    """`data.clips` is the number of crops in a batch."""

    network: LimbNet

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        with building():
            self.network = LimbNet(**setting.config.network).to(setting.device)
        clips = [clip for clip in setting.clips if clip.recorded]
        self.frames = Frames(clips, setting.device)
        self.lengths = torch.tensor([len(clip) for clip in clips])
        self.starts = self.lengths.cumsum(0) - self.lengths

    def _crops(self, crops: int) -> Crops:
        """Random crops, half of them mirrored. A clip is drawn by the root of its length, for variety."""
        device = self.setting.device
        clips = torch.multinomial(self.lengths.sqrt(), crops, replacement=True)
        lengths = self.lengths[clips, None]
        first = torch.rand(crops, 1) * (lengths - _CROP_FRAMES + 1).clamp(min=1)
        within = first.long() + torch.arange(_CROP_FRAMES)
        rows = (self.starts[clips, None] + within.minimum(lengths - 1)).to(device)
        root = self.frames.root[rows]
        rotations = self.frames.rotations[rows]
        root[::2, :, 0] *= -1
        rotations[::2] = rotations[::2, :, MIRROR] * rotations.new_tensor(MIRROR_SIGNS)
        return Crops(root, rotations, _hidden_joints(crops).to(device), (within < lengths).to(device))

    def batches(self, first_step: int) -> Iterator[Crops]:
        for step in count(first_step):
            reseed(*self.setting.seed, step)
            yield self._crops(self.setting.config.data.clips)

    def matrices(self) -> list[nn.Parameter]:
        return [weight for weight in self.network.blocks.parameters() if weight.ndim == 2]

    def loss(self, network: Network, batch: Crops) -> Losses:
        features = limb_features(batch.root, batch.rotations, batch.hidden)
        with mixed_precision(features.device):
            poses = network(features, batch.present)
        guessed = torch.cat([batch.rotations[:, :, :1], poses], 2)
        filled = torch.where(batch.hidden[..., None], guessed, batch.rotations)

        truth = joint_positions(batch.root, world_rotations(batch.rotations))
        misses = joint_positions(batch.root, world_rotations(filled)) - truth
        # For small angles, the distance between two unit quaternions is half the angle between them.
        angles = 2 * length(guessed - batch.rotations * batch.rotations[..., :1].sign())[..., 0]
        counted = batch.hidden.any(1, keepdim=True) & batch.present[..., None]
        weights = counted / counted.sum()
        return {
            "position": (length(misses)[..., 0] * weights).sum(),
            "velocity": _VELOCITY_WEIGHT * (length(misses.diff(dim=1))[..., 0] * weights[:, 1:]).sum(),
            "rotation": _ROTATION_WEIGHT * (angles * weights).sum(),
        }

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        write_checkpoint(path, weights, config=self.setting.config.network, fps=self.setting.clips[0].fps)
