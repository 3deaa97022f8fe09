"""The root of each pose, which the prior leaves out, as further unknowns for D-Flow's optimiser."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import quaternions
from ..body.kinematics import joint_positions, world_rotations
from ..body.motion import Motion
from ..body.skeleton import PELVIS, UP
from .dflow import on_sphere
from .prior import PelvisStates, pelvis_state


def as_tensor(values: np.ndarray) -> Tensor:
    """The values in float32, with zero for NaN."""
    return torch.tensor(np.nan_to_num(values), dtype=torch.float32)


class FreeRoots:
    def __init__(self, start: Motion, axes: Float[np.ndarray, "*b 3 3"] | None = None) -> None:
        """The root is moved in multiples of the rows of `axes`, which should suit how uncertain it is along each."""
        self.start = start
        self._origins = as_tensor(start.root)
        self._axes = as_tensor(np.eye(3) if axes is None else axes)
        self._shifts = torch.zeros(len(start), 1, 3, requires_grad=True)
        self._pelvises = on_sphere(as_tensor(start.rotations[:, None, PELVIS]))
        self.unknowns = [self._shifts, self._pelvises]

    @property
    def positions(self) -> Float[Tensor, "b 3"]:
        return self._origins + (self._shifts @ self._axes)[:, 0]

    @property
    def rotations(self) -> Float[Tensor, "b 4"]:
        return self._pelvises[:, 0]

    def pelvis_states(self) -> PelvisStates:
        """What the prior is told: the tilts alone. Told a height that is still being solved for, it fits worse."""
        return pelvis_state(torch.full((len(self.start),), torch.nan), self.rotations)

    def tilts(self) -> Float[Tensor, " b"]:
        """One minus the cosine of each pelvis's angle from upright."""
        return 1 - quaternions.rotate(self.rotations, as_tensor(UP))[:, 1]

    def in_world(
        self, poses: Float[Tensor, "b 21 4"]
    ) -> tuple[Float[Tensor, "b joints 3"], Float[Tensor, "b joints 4"]]:
        """The positions and rotations of the joints of these poses on these roots."""
        rotations = world_rotations(torch.cat([self._pelvises, poses], 1))
        return joint_positions(self.positions, rotations, self.start.offsets), rotations

    def motion(self, poses: Float[np.ndarray, "b 21 4"]) -> Motion:
        """These poses on the roots as they are now."""
        rotations = np.concatenate([self._pelvises.detach().numpy(), poses], 1)
        return replace(self.start, root=self.positions.detach().numpy(), rotations=rotations, contacts=None)
