"""The losses of the two forms of Riemannian Motion Generation."""

from dataclasses import dataclass
from typing import cast

from pydantic import NonNegativeFloat as Weight
from torch import Tensor

from motionwright.body.skeleton import PELVIS
from motionwright.spaces import sphere
from motionwright.spaces.manifold import factors
from motionwright.spaces.manifold_velocity import ManifoldVelocitySpace
from motionwright.spaces.space import Space, State, Time

from ..geometry import Y
from .space_loss import PerFrame, SpaceLoss, frame_change, mean_square

_ANTIPODE_SOFTNESS = 1e-2
"""Tames Log's gradient where the noise has put a rotation nearly opposite to the clean one."""


@dataclass(frozen=True)
class ManifoldLoss(SpaceLoss):
    """For a network that names the end point. The terms on changes from frame to frame keep motion smooth."""

    rotations: Weight = 10.0
    """Of the joints' mean squared error, in the tangent space at `x_t`."""
    pelvis_rotation: Weight = 3.0
    """Of the pelvis's on top of that, since it turns the whole body."""
    rotation_changes: Weight = 60.0
    pelvis_rotation_changes: Weight = 20.0
    root: Weight = 0.3
    """Of the root's position, in square metres. It is small because a path cannot be known from a prompt."""
    root_height: Weight = 3.0
    root_changes: Weight = 450.0
    """It is large because a frame's step is a few centimetres."""

    def frame_error(self, space: Space, output: Tensor, clean: State, x_t: State, t: Time) -> PerFrame:
        root_guess, q_guess = factors(space.end_point(output, x_t, t))
        root, q = factors(clean)
        _, q_t = factors(x_t)
        towards_guess = sphere.log(q_t, q_guess, _ANTIPODE_SOFTNESS)
        towards_clean = sphere.log(q_t, q, _ANTIPODE_SOFTNESS)
        rotations = (towards_guess - towards_clean).square().sum(-1)
        rotation_changes = frame_change(q_guess - q).square().sum(-1)
        root_error = root_guess - root
        return (
            self.rotations * rotations.mean(-1)
            + self.pelvis_rotation * rotations[..., PELVIS]
            + self.rotation_changes * rotation_changes.mean(-1)
            + self.pelvis_rotation_changes * rotation_changes[..., PELVIS]
            + self.root * mean_square(root_error)
            + self.root_height * root_error[..., Y].square()
            + self.root_changes * mean_square(frame_change(root_error))
        )


@dataclass(frozen=True)
class ManifoldVelocityLoss(SpaceLoss):
    """For a network that gives the velocity: the paper's plain squared error."""

    def frame_error(self, space: Space, output: Tensor, clean: State, x_t: State, t: Time) -> PerFrame:
        # Not by way of the end point: Exp wraps round the sphere, where a wild velocity could pass for a good one.
        velocity = cast(ManifoldVelocitySpace, space).velocity(output, x_t)
        return mean_square((1 - t)[:, None, None] * velocity - space.log(x_t, clean))
