"""The loss that fits any space: the squared error in the tangent space, and the distance from the pins."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from jaxtyping import Float
from pydantic import ConfigDict, with_config
from torch import Tensor

from motionwright.body import quaternions
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.body.skeleton import XZ
from motionwright.spaces.space import Clips, Space, State, Time
from motionwright.spaces.targets import Targets

from ..geometry import Y

PerFrame = Float[Tensor, "b frames"]
PerJoint = Float[Tensor, "b frames joints"]

_SOFTNESS = 1e-4
"""Added to a squared miss, so that its root has a finite gradient where a pin is met."""


def frame_change(x: Tensor) -> Tensor:
    """The change from the frame before, which is none at the first."""
    return x.diff(dim=1, prepend=x[:, :1])


def mean_square(x: Tensor) -> PerFrame:
    return x.square().flatten(2).mean(-1)


class SquaredMisses(NamedTuple):
    """How far each joint is from where a pin would have it, squared."""

    floor: PerJoint
    height: PerJoint
    rotation: PerJoint


@with_config(ConfigDict(extra="forbid", strict=True))
@dataclass(frozen=True)
class SpaceLoss:
    """A subclass's fields are the weights of its terms, which a config's `loss` table sets."""

    def frame_error(self, space: Space, output: Tensor, clean: State, x_t: State, t: Time) -> PerFrame:
        """The error of a network's output, given the clean motion that `x_t` was noised from."""
        guess = space.end_point(output, x_t, t)
        return mean_square(space.log(x_t, guess) - space.log(x_t, clean))

    def squared_misses(self, space: Space, guess: State, clean: State, targets: Targets) -> SquaredMisses:
        """In metres and radians. The targets are those of the clean motion."""
        decoded = space.decode(guess)
        if isinstance(decoded, Clips):
            world = world_rotations(decoded.rotations)
            positions = joint_positions(decoded.root, world)
        else:  # bare positions cannot miss a rotation
            world = targets.rotation
            positions = decoded
        squares = (positions - targets.position).square()
        angles = quaternions.difference(world, targets.rotation)
        return SquaredMisses(squares[..., XZ].sum(-1), squares[..., Y], angles.square().sum(-1))

    def pin_error(self, space: Space, guess: State, clean: State, targets: Targets) -> Float[Tensor, " b"]:
        """The mean distance of the posed body from its pins. A key pose counts as one pin."""
        masks = targets.floor_mask, targets.height_mask, targets.rotation_mask
        means = []
        for mask, squared_miss in zip(masks, self.squared_misses(space, guess, clean, targets), strict=True):
            share_of_frame = mask / mask.sum(-1, keepdim=True).clamp(min=1)
            total = (share_of_frame * (squared_miss + _SOFTNESS).sqrt()).sum((1, 2))
            pinned_frames = share_of_frame.sum((1, 2)).clamp(min=1)
            means.append(total / pinned_frames)
        return torch.stack(means).sum(0)
