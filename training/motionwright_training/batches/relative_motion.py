"""A batch of motion whose root moves by steps along the floor, so that clips can be turned, mirrored and blended."""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from motionwright.body import quaternions
from motionwright.body.arrays import dot, like, unit
from motionwright.body.skeleton import MIRROR, MIRROR_SIGNS, PELVIS, XZ
from motionwright.spaces.space import Clips

_MIRROR_AXES = (-1, 1, 1)
_FLAGS_A_FOOT = 2
"""Of the four contact flags: the heel's and the toe's."""


def blended_rotations(a: Tensor, b: Tensor, share: Tensor) -> Tensor:
    """Unit quaternions on the chord from `a` to `b`, the shorter way round."""
    nearer_a = torch.where(dot(a, b) < 0, -a, a)
    return unit(torch.lerp(nearer_a, b, share))


class RelativeMotion(NamedTuple):
    root: Float[Tensor, "n frames 3"]
    """In x and z the step from the frame before, and in y the height."""
    rotations: Float[Tensor, "n frames joints 4"]
    contacts: Float[Tensor, "n frames 4"]

    def headings_at(self, frame: Tensor | int) -> Float[Tensor, " n"]:
        """At one frame for all clips, or one for each."""
        clips = torch.arange(len(self.root), device=self.root.device)
        return quaternions.heading(self.rotations[clips, frame, PELVIS])

    def turned(self, angle: Float[Tensor, " n"]) -> "RelativeMotion":
        yaw = quaternions.yaw(angle)[:, None]
        rotations = self.rotations.clone()
        rotations[:, :, PELVIS] = quaternions.multiply(yaw, self.rotations[:, :, PELVIS])
        return RelativeMotion(quaternions.rotate(yaw, self.root), rotations, self.contacts)

    def mirrored(self, chosen: Bool[Tensor, " n"]) -> "RelativeMotion":
        chosen = chosen[:, None, None]
        root = self.root * like(_MIRROR_AXES, self.root)
        rotations = self.rotations[:, :, MIRROR] * like(MIRROR_SIGNS, self.rotations)
        contacts = self.contacts.roll(_FLAGS_A_FOOT, -1)
        return RelativeMotion(
            torch.where(chosen, root, self.root),
            torch.where(chosen[..., None], rotations, self.rotations),
            torch.where(chosen, contacts, self.contacts),
        )

    def faded_into(self, other: "RelativeMotion", share: Float[Tensor, "n frames"]) -> "RelativeMotion":
        """This motion where `share` is 0, and the other where it is 1."""
        share = share[..., None]
        return RelativeMotion(
            torch.lerp(self.root, other.root, share),
            blended_rotations(self.rotations, other.rotations, share[..., None]),
            torch.lerp(self.contacts, other.contacts, share).round(),
        )

    def from_origin(self) -> Clips:
        """The clips, with their steps summed."""
        root = self.root.clone()
        root[..., XZ] = self.root[..., XZ].cumsum(1)
        return Clips(root, self.rotations, self.contacts)
