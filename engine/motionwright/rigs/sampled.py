"""The former name of `Samples`."""

from typing import Any

from .samples import Samples


class Sampled(Samples):
    def __init__(self, world: Any, matrices: Any, fps: float, bases: Any = None, bones: Any = None) -> None:
        super().__init__(world, matrices, fps, bases, bones)

    @property
    def matrices(self) -> Any:
        return self.T_armature_bone
