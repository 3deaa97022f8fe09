"""PoseRFM's vector field: a flow on the rotations below the pelvis, given the pelvis's height and tilt."""

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

from ..body.skeleton import JOINTS

POSE_JOINTS = len(JOINTS) - 1
"""A pose is the local rotations of every joint but the pelvis."""

_FREQUENCIES = 8
"""Of the flow time's sines and cosines."""
_STANDING_HEIGHT = 0.93
"""Metres. The default body's pelvis is about this high with its knees a little bent."""
_COARSE_METRES = 0.3
"""The unit of the height feature that tells standing from sitting and lying."""
_FINE_METRES = 0.06
"""The unit of the other. Near standing height, a centimetre bends the knees by several degrees."""
_TILT_GAIN = 3.0
"""Brings the usual lean of a pelvis to about the size of the other features."""
_PELVIS_FEATURES = 7


def _pelvis_features(pelvis: Float[Tensor, "b 4"]) -> Float[Tensor, "b 7"]:
    """Two features of the height and three of the tilt, zero where unknown, and a flag for each."""
    height = pelvis[:, :1] - _STANDING_HEIGHT
    tilt = _TILT_GAIN * (pelvis[:, 1:] - pelvis.new_tensor([0, 1, 0]))
    features = [height / _COARSE_METRES, torch.tanh(height / _FINE_METRES), tilt]
    known = pelvis[:, :2].isfinite()
    return torch.cat([*features, known], -1).nan_to_num()


class PoseMLP(nn.Module):
    """With `pelvis` off, the network takes no notice of the pelvis."""

    def __init__(self, width: int = 512, layers: int = 4, pelvis: bool = False) -> None:
        super().__init__()
        self.reads_pelvis = pelvis
        context = 2 * _FREQUENCIES + (_PELVIS_FEATURES if pelvis else 0)
        inputs = [9 * POSE_JOINTS] + [width] * (layers - 1)
        self.hidden = nn.ModuleList(nn.Linear(size + context, width) for size in inputs)
        self.out = nn.Linear(width, 3 * POSE_JOINTS)

    def context(self, t: Float[Tensor, " b"], pelvis: Float[Tensor, "b 4"]) -> Float[Tensor, "b features"]:
        """What every layer reads beside the pose.

        A row of `pelvis` is its height over the floor, then the world's up in its own frame. NaN is unknown.
        """
        angles = t[:, None] * torch.arange(1, _FREQUENCIES + 1, device=t.device) * (torch.pi / 2)
        time = torch.cat([angles.cos(), angles.sin()], -1)
        return torch.cat([time, _pelvis_features(pelvis)], -1) if self.reads_pelvis else time

    def forward(
        self, rotations: Float[Tensor, "b 21 3 3"], context: Float[Tensor, "b features"]
    ) -> Float[Tensor, "b 21 3"]:
        """Angular velocities, each in its joint's own frame."""
        first, *others = self.hidden
        x = F.silu(first(torch.cat([rotations.flatten(1), context], -1)))
        context = context.to(x.dtype)
        for layer in others:
            x = x + F.silu(layer(torch.cat([x, context], -1)))
        return self.out(x).unflatten(-1, (POSE_JOINTS, 3))
