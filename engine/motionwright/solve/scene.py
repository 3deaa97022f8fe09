"""`Scene`: what stands around the characters. So far that is the ground."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Float
from scipy.spatial import KDTree

from ..body.placement import Placement
from ..body.skeleton import XZ


@dataclass(frozen=True, eq=False)
class Scene:
    ground: Float[np.ndarray, "points 3"] | None = None
    """The ground is as high as the nearest of these. Without any, each character stands on its own zero."""

    @property
    def is_level(self) -> bool:
        return self.ground is None

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(np.asarray(self.ground)[:, XZ])

    def height(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b"]:
        """The ground's height under each point."""
        if self.ground is None:
            return np.zeros(points.shape[:-1])
        _distances, nearest = self._tree.query(points[..., XZ])
        return self.ground[nearest, 1]

    def seen_from(self, placement: Placement) -> Self:
        """The scene in the own space of a character that stands there."""
        if self.ground is None or placement == Placement():
            return self
        return type(self)(placement.from_scene(self.ground))


LEVEL_GROUND = Scene()
