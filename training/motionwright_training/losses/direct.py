"""The direct space's loss, which also weighs what an error does to the posed body and to its smoothness.

Every term of `frame_error` is quadratic in the features, so the best prediction is still the conditional mean.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from jaxtyping import Float
from pydantic import NonNegativeFloat as Weight
from torch import Tensor
from torch.nn import functional as F

from motionwright.body.skeleton import (
    CONTACT_JOINTS,
    JOINT_COUNT,
    LINEAGE,
    OFFSETS,
    PARENTS,
    PELVIS,
    TOES,
    XZ,
)
from motionwright.spaces import direct_features as layout
from motionwright.spaces.space import Space, State, Time
from motionwright.spaces.targets import Targets

from ..geometry import Y
from .space_loss import PerFrame, SpaceLoss, SquaredMisses, frame_change, mean_square

JointVectors = Float[Tensor, "b frames joints 3"]

_POSITIONS_A_STEP = layout.STEP_UNIT / layout.POSITION_UNIT
"""One unit of the root's step, in the units of positions."""
_TOE_CLEARANCE = 0.045
"""A toe under this height, in metres, drags if it moves."""
_TOE_SOFTNESS = 0.01
"""The height over which that sets in, so that lifting the toe has a gradient."""
_SLIDE_SOFTNESS = 1e-7
"""Added to a squared slide, so that its root has a finite gradient where a foot is still."""
_CONTACT_TOES = [CONTACT_JOINTS.index(toe) for toe in TOES]


def _picked(x: Tensor, places: list[int]) -> Tensor:
    """`x[:, :, places]`, without sending the list to the device each time."""
    return torch.stack([x[:, :, place] for place in places], 2)


@cache
def _bones_in_parent_axes(device: torch.device) -> Float[Tensor, "joint_axes joints"]:
    """Forward kinematics as a matrix: how much of each joint's three world axes lies between the root and a joint."""
    bones = np.zeros((JOINT_COUNT, JOINT_COUNT, 3))
    for joint, parent in enumerate(PARENTS):
        if joint != PELVIS:
            bones[joint, parent] = OFFSETS[joint]
    chains = LINEAGE @ bones.reshape(JOINT_COUNT, -1)
    return torch.tensor(chains.T, dtype=torch.float32, device=device)


def _stored_axes(x: State) -> Float[Tensor, "b frames joints 2 3"]:
    """Each joint's x and y axes."""
    return x[..., layout.ROTATIONS].unflatten(-1, (JOINT_COUNT, 2, 3))


def _from_root(axes: Float[Tensor, "b frames joints 3 3"]) -> JointVectors:
    """The joints' positions from the root, given their world axes."""
    return (axes.flatten(2, 3).mT @ _bones_in_parent_axes(axes.device)).mT


def _joint_errors(error: State) -> JointVectors:
    """What an error in the stored axes does to the joints, in position units. Bones' small z parts are left out."""
    with_no_z_axis = F.pad(_stored_axes(error), (0, 0, 0, 1))
    return _from_root(with_no_z_axis) * (layout.ROTATION_UNIT / layout.POSITION_UNIT)


@dataclass(frozen=True)
class DirectLoss(SpaceLoss):
    """Weights against the features' mean squared error."""

    joints: Weight = 0.5
    """Of the joints' positions as the rotations pose them, where a small turn of the hip moves a foot far."""
    steps: Weight = 0.12
    """Of the root's steps, which are two features among 204 and decide the whole path."""
    height: Weight = 0.1
    """Of the root's height, which decides whether the feet meet the floor."""
    changes: Weight = 6.0
    """Of the changes from frame to frame in the features, the joints and the feet. It keeps motion smooth."""
    toe_drag: Weight = 0.4
    """In `foot_error`, against the slide of planted feet."""
    sinking: Weight = 0.2
    """Likewise."""

    def frame_error(self, space: Space, output: Tensor, clean: State, x_t: State, t: Time) -> PerFrame:
        error = space.end_point(output, x_t, t) - clean
        joints = _joint_errors(error)
        steps = error[..., layout.STEPS]
        height = error[..., layout.ROOT_HEIGHT]

        feature_changes = frame_change(error[..., : layout.CONTACTS.start])
        joint_changes = frame_change(joints)
        foot_slides = _picked(joint_changes, CONTACT_JOINTS)[..., XZ] + _POSITIONS_A_STEP * steps[:, :, None]
        changes = mean_square(feature_changes) + mean_square(joint_changes) + mean_square(foot_slides)
        return (
            mean_square(error)
            + self.joints * mean_square(joints)
            + self.steps * mean_square(steps)
            + self.height * height.square()
            + self.changes * changes
        )

    def squared_misses(self, space: Space, guess: State, clean: State, targets: Targets) -> SquaredMisses:
        """In the features' own units, and linear in them, which is far cheaper than decoding."""
        error = guess - clean
        joints = _joint_errors(error)
        steps = error[..., layout.STEPS]
        drift = _POSITIONS_A_STEP * (steps.cumsum(1) - steps[:, :1])
        return SquaredMisses(
            floor=(joints[..., XZ] + drift[:, :, None]).square().sum(-1),
            height=(joints[..., Y] + error[..., layout.ROOT_HEIGHT, None]).square(),
            rotation=_stored_axes(error).flatten(-2).square().mean(-1),
        )

    def foot_error(self, x: State, contacts: Float[Tensor, "b frames 4"]) -> PerFrame:
        """In metres: how far planted feet slide and low toes drag, and how deep joints sink."""
        x_axis, y_axis = F.normalize(_stored_axes(x), dim=-1).unbind(-2)
        from_root = _from_root(torch.stack([x_axis, y_axis, torch.linalg.cross(x_axis, y_axis)], -2))
        root_height = x[..., layout.ROOT_HEIGHT, None] * layout.POSITION_UNIT + layout.CENTRE[PELVIS, Y]
        heights = from_root[..., Y] + root_height

        root_steps = layout.STEP_UNIT * x[:, :, None, layout.STEPS]
        foot_steps = frame_change(_picked(from_root, CONTACT_JOINTS)[..., XZ]) + root_steps
        slides = (foot_steps.square().sum(-1) + _SLIDE_SOFTNESS).sqrt()
        stays_planted = F.pad((contacts[:, 1:] > 0) & (contacts[:, :-1] > 0), (0, 0, 1, 0))
        toe_is_low = torch.sigmoid((_TOE_CLEARANCE - _picked(heights, TOES)) / _TOE_SOFTNESS)

        sliding = (slides * stays_planted).mean(-1)
        dragging = (_picked(slides, _CONTACT_TOES) * toe_is_low).mean(-1)
        depth = F.relu(-heights).amax(-1)
        return sliding + self.toe_drag * dragging + self.sinking * depth
