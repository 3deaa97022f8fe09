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
from ..body.arrays import like
from ..body.kinematics import joint_positions, world_rotations
from ..body.skeleton import HORIZONTAL, JOINT_COUNT, PELVIS, XZ
from .direct_features import ROTATION_NUMBERS, columns
from .space import Clips, JointPositions, State
from .standardised import StandardisedSpace

_GROUPS = (1, 2, 1, 3 * (JOINT_COUNT - 1), ROTATION_NUMBERS * (JOINT_COUNT - 1), 3 * JOINT_COUNT, 4)
"""The sizes of the parts of a frame, in the order above."""


def _ahead(values: Tensor) -> Tensor:
    """The change to the next frame. The last frame repeats the one before."""
    change = values.diff(dim=1)
    return torch.cat([change, change[:, -1:]], 1)


def _from_frame_before(changes: Tensor) -> Tensor:
    """Changes to the next frame as changes since the last. The first frame has none."""
    return F.pad(changes[:, :-1], (0, 0, 1, 0))


@dataclass(frozen=True)
class IncrementalSpace(StandardisedSpace):
    name = "incremental"
    features = sum(_GROUPS)

    def raw(self, clips: Clips) -> State:
        positions = joint_positions(clips.root, world_rotations(clips.rotations))
        heading = quaternions.heading(clips.rotations[:, :, PELVIS])
        turn = (_ahead(heading) + torch.pi) % (2 * torch.pi) - torch.pi
        into_heading = quaternions.yaw(-heading)[:, :, None]
        under_root = clips.root * like(HORIZONTAL, positions)
        around_root = quaternions.rotate(into_heading, positions - under_root[:, :, None])
        steps = quaternions.rotate(into_heading, _ahead(positions))
        root_step = quaternions.rotate(quaternions.yaw(-turn), steps[:, :, PELVIS])[..., XZ]
        contacts = heading.new_zeros(*heading.shape, 4) if clips.contacts is None else clips.contacts
        groups = [
            -turn[..., None] / 2,
            root_step,
            clips.root[..., 1:2],
            around_root[:, :, 1:].flatten(2),
            columns(clips.rotations[:, :, 1:]).flatten(2),
            steps.flatten(2),
            contacts,
        ]
        return torch.cat(groups, -1)

    def positions(self, raw: State) -> JointPositions:
        half_turns, root_steps, height, around_root, *_ = raw.split(_GROUPS, -1)
        facing = quaternions.yaw(-2 * _from_frame_before(half_turns)[..., 0].cumsum(1))
        x, z = _from_frame_before(root_steps).unbind(-1)
        under_root = quaternions.rotate(facing, torch.stack([x, torch.zeros_like(x), z], -1)).cumsum(1)
        pelvis = F.pad(height, (1, 1))
        body = torch.cat([pelvis, around_root], -1).unflatten(-1, (JOINT_COUNT, 3))
        return quaternions.rotate(facing[:, :, None], body) + under_root[:, :, None]

    def moments(self, frames: Float[Tensor, "n features"]) -> tuple[Tensor, Tensor]:
        """As in HumanML3D, the features of a group share their mean deviation."""
        deviations = [group.mean().expand(len(group)) for group in frames.std(0).split(_GROUPS)]
        return frames.mean(0), torch.cat(deviations)
