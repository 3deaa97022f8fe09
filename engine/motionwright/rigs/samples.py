"""A rig's evaluated bones over some frames, as the add-on samples them or a file gives them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Float, Int

from ..wire.rig import SampledPose
from .matrices import Matrix, Poses


@dataclass(frozen=True, eq=False)
class Samples:
    T_world_armature: Float[np.ndarray, "frames 4 4"]
    """One row stands for all the frames, if the object keeps still."""
    T_armature_bone: Poses
    fps: float
    bases: Poses | None = None
    """Each bone's own channels, which keying over the animation needs."""
    bones: Int[np.ndarray, " columns"] | None = None
    """The bone of each column, in rising order, if the columns are not all the bones."""

    @classmethod
    def from_message(cls, pose: SampledPose) -> Self:
        return cls(pose["world"], pose["matrices"], pose["fps"], pose.get("bases"), pose.get("bones"))

    def __getitem__(self, frames: slice | np.ndarray) -> "Samples":
        T_world_armature = np.broadcast_to(self.T_world_armature, (len(self.T_armature_bone), 4, 4))
        bases = None if self.bases is None else self.bases[frames]
        return Samples(T_world_armature[frames], self.T_armature_bone[frames], self.fps, bases, self.bones)

    def has(self, bones: int | list[int]) -> bool:
        """Whether all these bones were sampled."""
        return self.bones is None or self._sampled.issuperset([bones] if isinstance(bones, int) else bones)

    @cached_property
    def _sampled(self) -> set[int]:
        return set() if self.bones is None else set(self.bones.tolist())

    def _columns(self, bones: int | list[int]) -> int | list[int] | np.ndarray:
        return bones if self.bones is None else np.searchsorted(self.bones, bones)

    def matrix(self, bones: int | list[int]) -> Float[np.ndarray, "frames *bones 4 4"]:
        """The poses of one bone or of several."""
        return self.T_armature_bone[:, self._columns(bones)].astype(float)

    def basis(self, bone: int) -> Float[np.ndarray, "frames 4 4"]:
        """The bone's own channels."""
        assert self.bases is not None
        return self.bases[:, self._columns(bone)].astype(float)

    def in_space_of(self, T_world_space: Matrix, bones: list[int] | None = None) -> Poses:
        """The poses of these bones, or of all, in a space that keeps still in the world."""
        T_space_armature = np.linalg.inv(T_world_space) @ self.T_world_armature
        if bones is None:
            return T_space_armature[:, None] @ self.T_armature_bone
        return T_space_armature[:, None] @ self.T_armature_bone[:, self._columns(bones)]
