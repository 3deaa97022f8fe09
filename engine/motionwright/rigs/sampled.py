"""A rig's evaluated bones over some frames, as the add-on samples them or a file gives them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from jaxtyping import Float, Int

from .physique import Poses


@dataclass(frozen=True, eq=False)
class Sampled:
    world: Float[np.ndarray, "frames 4 4"]
    matrices: Poses
    fps: float
    bases: Poses | None = None
    """Each bone's own channels, which keying over the animation needs."""
    bones: Int[np.ndarray, " columns"] | None = None
    """Which bones the columns are, in rising order, if they are not all."""

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        bases = None if self.bases is None else self.bases[frames]
        return replace(self, world=self.world[frames], matrices=self.matrices[frames], bases=bases)

    def _columns(self, bones: int | list[int]) -> Any:
        return bones if self.bones is None else np.searchsorted(self.bones, bones)

    def matrix(self, bone: int) -> Float[np.ndarray, "frames 4 4"]:
        return self.matrices[:, self._columns(bone)].astype(float)

    def basis(self, bone: int) -> Float[np.ndarray, "frames 4 4"]:
        assert self.bases is not None
        return self.bases[:, self._columns(bone)].astype(float)

    def in_space_of(self, world: Float[np.ndarray, "4 4"], bones: list[int] | None = None) -> Poses:
        """These bones, or all, as an armature object with this matrix would have to hold them."""
        matrices = self.matrices if bones is None else self.matrices[:, self._columns(bones)]
        return (np.linalg.inv(world) @ self.world)[:, None] @ matrices
