"""What each task asks of a pose. Every cost gives one number for each pose of a batch."""

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from ..body import quaternions
from ..body.arrays import dot
from ..body.kinematics import joint_positions, world_rotations
from ..body.motion import Motion
from .dflow import Cost, on_sphere

_SOFT_ANGLE = 0.03


def tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(np.nan_to_num(values), dtype=torch.float32)


def angle(a: Float[Tensor, "*#b 4"], b: Float[Tensor, "*#b 4"]) -> Float[Tensor, "*b"]:
    """The geodesic distance, rounded off near zero so that it has a gradient there."""
    cosine = dot(a, b)[..., 0]
    return 2 * torch.atan2(((1 - cosine**2).clamp(min=0) + _SOFT_ANGLE**2 / 4).sqrt(), cosine.abs())


def seen_rotations(poses: Float[np.ndarray, "b 21 4"], seen: Bool[np.ndarray, "b 21"]) -> Cost:
    """Completion: the mean geodesic angle of the seen joints."""
    wanted, share = tensor(poses), tensor(seen / np.maximum(seen.sum(-1, keepdims=True), 1))
    return lambda x_1: (angle(x_1, wanted) * share).sum(-1)


def unsteadiness(rotations: Float[Tensor, "frames joints 4"]) -> Float[Tensor, " frames"]:
    """The mean geodesic angle from each frame to the next."""
    return angle(rotations, torch.cat([rotations[1:], rotations[-1:]])).mean(-1)


class Placement:
    """The root of each pose, which the prior leaves out, as unknowns for the same optimiser."""

    def __init__(self, start: Motion, axes: Float[np.ndarray, "*b 3 3"] | None = None) -> None:
        """The root is moved in multiples of the rows of `axes`, which should suit how uncertain it is along each."""
        self.start, self._origin = start, tensor(start.root)
        self._axes = tensor(np.eye(3) if axes is None else axes)
        self._shift = torch.zeros(len(start), 1, 3, requires_grad=True)
        self.pelvis = on_sphere(tensor(start.rotations[:, :1]))
        self.unknowns = [self._shift, self.pelvis]

    @property
    def root(self) -> Float[Tensor, "b 3"]:
        return self._origin + (self._shift @ self._axes)[:, 0]

    def posed(
        self, poses: Float[Tensor, "b 21 4"]
    ) -> tuple[Float[Tensor, "b 22 3"], Float[Tensor, "b 22 4"]]:
        """The joints' positions and rotations in the world."""
        world = world_rotations(torch.cat([self.pelvis, poses], 1))
        return joint_positions(self.root, world, self.start.offsets), world

    def tilt(self) -> Float[Tensor, " b"]:
        """One minus the cosine of the pelvis's angle from upright."""
        return 1 - quaternions.rotate(self.pelvis[:, 0], torch.tensor([0.0, 1.0, 0.0]))[:, 1]

    def motion(self, poses: Float[np.ndarray, "b 21 4"]) -> Motion:
        rotations = np.concatenate([self.pelvis.detach().numpy(), poses], 1)
        return Motion(self.root.detach().numpy(), rotations, self.start.fps, offsets=self.start.offsets)


def seen_positions(placement: Placement, points: Float[np.ndarray, "frames 22 3"], smoothness: float) -> Cost:
    """Denoising: the mean squared error of the joints that are not NaN, plus the angle between frames."""
    wanted, seen = tensor(points), tensor(np.isfinite(points))

    def cost(x_1: Tensor) -> Tensor:
        error = (placement.posed(x_1)[0] - wanted) * seen
        rotations = torch.cat([placement.pelvis, x_1], 1)
        return error.square().sum(-1).mean(-1) + smoothness * unsteadiness(rotations)

    return cost
