"""MotionSpaceFlow's 263-number form, in HumanML3D's layout: all in the axes of the body's heading.

A frame is half the turn to the next frame (1), the root's step to it (2) and height (1), the other joints'
positions (63) and local rotations (126), every joint's step (66), and foot contacts (4).
"""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F

from ..body import quaternions
from ..body.kinematics import joint_positions, world_rotations
from .direct_features import columns
from .space import Clips, State
from .standardised import StandardisedSpace

_GROUPS = (1, 2, 1, 63, 126, 66, 4)


def _ahead(values: Tensor) -> Tensor:
    """The change to the next frame. The last frame repeats the one before."""
    change = values.diff(dim=1)
    return torch.cat([change, change[:, -1:]], 1)


@dataclass(frozen=True)
class IncrementalSpace(StandardisedSpace):
    name = "incremental"
    features = sum(_GROUPS)

    def raw(self, clips: Clips) -> State:
        positions = joint_positions(clips.root, world_rotations(clips.rotations))
        heading = quaternions.heading(clips.rotations[:, :, 0])
        turn = (_ahead(heading) + torch.pi) % (2 * torch.pi) - torch.pi
        back = quaternions.yaw(-heading)[:, :, None]
        ground = torch.stack([clips.root[..., 0], 0 * heading, clips.root[..., 2]], -1)[:, :, None]
        around = quaternions.rotate(back, positions - ground)
        steps = quaternions.rotate(back, _ahead(positions))
        root_step = quaternions.rotate(quaternions.yaw(-turn), steps[:, :, 0])[..., ::2]
        contacts = torch.zeros_like(clips.rotations[:, :, 0]) if clips.contacts is None else clips.contacts
        parts = [around[:, :, 1:], columns(clips.rotations[:, :, 1:]), steps]
        root = [-turn[..., None] / 2, root_step, clips.root[..., 1:2]]
        return torch.cat([*root, *(part.flatten(2) for part in parts), contacts], -1)

    def positions(self, raw: State) -> Float[Tensor, "b frames 22 3"]:
        half_turn, step, height, around, *_ = raw.split(_GROUPS, -1)
        half_turn, step = (F.pad(change[:, :-1], (0, 0, 1, 0)) for change in (half_turn, step))
        facing = quaternions.yaw(-2 * half_turn[..., 0].cumsum(1))
        ground = quaternions.rotate(
            facing, torch.stack([step[..., 0], 0 * step[..., 0], step[..., 1]], -1)
        ).cumsum(1)
        body = torch.cat([F.pad(height, (1, 1)), around], -1).unflatten(-1, (22, 3))
        return quaternions.rotate(facing[:, :, None], body) + ground[:, :, None]

    def moments(self, frames: Float[Tensor, "n 263"]) -> tuple[Tensor, Tensor]:
        """As in HumanML3D, the features of a group share their mean deviation."""
        return frames.mean(0), torch.cat(
            [group.mean().expand(len(group)) for group in frames.std(0).split(_GROUPS)]
        )
