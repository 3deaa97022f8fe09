"""`Scene`: what stands around the characters. To the solve that is the ground.

This one is the ground that drawn routes or a motion's own feet describe. `sets/scene.py` has that of a set.
"""

from dataclasses import dataclass
from functools import cached_property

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

    def floor_along(
        self, places: Float[np.ndarray, "n 2"], start: float | None = None
    ) -> Float[np.ndarray, " n"]:
        """The heights that a walk through these close x and z takes. `start` tells one storey from another."""
        return self.height(np.insert(places, 1, 0, axis=1))

    def floor_under(self, point: Float[np.ndarray, " 3"]) -> float:
        """The height of the first floor below a point, wherever in the scene that is."""
        return float(self.height(point))

    def along(self, points: Float[np.ndarray, "n 3"]) -> "Scene":
        """The scene for a body that walks over these points of its floor."""
        return self

    def seen_from(self, placement: Placement) -> "Scene":
        """The scene in the own space of a character that stands there."""
        if self.ground is None or placement == Placement():
            return self
        return Scene(placement.from_scene(self.ground))


LEVEL_GROUND = Scene()
