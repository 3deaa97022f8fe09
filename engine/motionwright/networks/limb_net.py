"""A small network that reads the seen joints of a clip and gives the likeliest rotations of the hidden ones."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from ..body import quaternions
from ..body.kinematics import joint_positions, world_rotations
from ..body.skeleton import LINEAGE
from .pose_mlp import POSE_JOINTS

_DILATIONS = (1, 2, 4, 8, 16, 1)
"""How many frames to either side each block looks."""
_METRES = 0.4
"""The unit of joint positions, which brings them to about the size of the rotations."""
_METRES_A_FRAME = 0.05
"""The unit of joint velocities: a walking pace at 20 frames a second."""
_RADIANS_A_FRAME = 0.1
"""The unit of the pelvis's angular velocity."""
_HEIGHT_METRES = 0.2
"""The unit of the pelvis's height."""
_STANDING_HEIGHT = 0.93
"""Metres. The default body's pelvis is about this high with its knees a little bent."""
_TILT_GAIN = 3.0
"""Brings the usual lean of a pelvis to about the size of the other features."""
_FEATURES = 10 + 10 * POSE_JOINTS


def _velocities(values: Float[Tensor, "b frames *shape"]) -> Float[Tensor, "b frames *shape"]:
    """The step into each frame. The first frame takes the second's."""
    steps = values.diff(dim=1)
    return torch.cat([steps[:, :1], steps], 1)


def limb_features(
    root: Float[Tensor, "b frames 3"],
    rotations: Float[Tensor, "b frames 22 4"],
    hidden: Bool[Tensor, "b frames 22"],
) -> Float[Tensor, "b frames features"]:
    """What is seen of the default body over a floor at zero. Nothing in it depends on place or heading."""
    positions = joint_positions(root, world_rotations(rotations))
    pelvis = rotations[:, :, 0]
    R_world_pelvis = quaternions.to_matrix(pelvis)
    R_world_heading = quaternions.to_matrix(quaternions.yaw(quaternions.heading(pelvis)))

    placed = (hidden.float() @ root.new_tensor(LINEAGE.T) == 0)[..., None]
    tracked = placed & torch.cat([placed[:, 1:2], placed[:, :-1]], 1)
    places = (positions - root[:, :, None]) @ R_world_heading / _METRES * placed
    velocities = _velocities(positions) @ R_world_heading / _METRES_A_FRAME * tracked
    turns = quaternions.log(rotations) * ~hidden[..., None]
    joints = torch.cat([turns, places, velocities, hidden[..., None]], -1)[:, :, 1:]

    height = (root[..., 1:2] - _STANDING_HEIGHT) / _HEIGHT_METRES
    tilt = _TILT_GAIN * (R_world_pelvis[..., 1, :] - root.new_tensor([0, 1, 0]))
    spins = quaternions.log(quaternions.multiply(quaternions.inverse(pelvis[:, :-1]), pelvis[:, 1:]))
    spins = torch.cat([spins[:, :1], spins], 1) / _RADIANS_A_FRAME
    return torch.cat([height, tilt, spins, velocities[:, :, 0], joints.flatten(2)], -1)


class LimbNet(nn.Module):
    """Residual convolutions over time, ever more widely spaced."""

    def __init__(self, width: int = 256, dropout: float = 0.0) -> None:
        super().__init__()
        self.first = nn.Linear(_FEATURES, width)
        self.blocks = nn.ModuleList(nn.Linear(3 * width, width) for _ in _DILATIONS)
        self.dropout = nn.Dropout1d(dropout)
        self.out = nn.Linear(width, 3 * POSE_JOINTS)
        nn.init.zeros_(self.out.weight)

    def forward(
        self, features: Float[Tensor, "b frames features"], present: Bool[Tensor, "b frames"]
    ) -> Float[Tensor, "b frames 21 4"]:
        """The rotations below the pelvis. Frames that are not `present` pad a clip that is short for its batch."""
        x = self.first(features)
        frames = x.shape[1]
        for block, dilation in zip(self.blocks, _DILATIONS, strict=True):
            now = self.dropout(F.silu(x).mT).mT * present[..., None]
            padded = F.pad(now, (0, 0, dilation, dilation))
            x = x + block(torch.cat([padded[:, :frames], now, padded[:, -frames:]], -1))
        rotation_vectors = self.out(F.silu(x)).float().unflatten(-1, (POSE_JOINTS, 3))
        return quaternions.exp(rotation_vectors)
