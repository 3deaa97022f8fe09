"""Where a character's own space lies in the scene frame that all characters share.

Each character is animated in its own space: it starts at the origin facing +Z, with legs of human length.
The scene frame is Y up as well, in the scene's own units.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from . import quaternions

Vectors = Float[np.ndarray, "*b 3"]


@dataclass(frozen=True)
class Placement:
    heading: float = 0.0
    """Radians to the left of the scene's +Z."""
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    scale: float = 1.0
    """The scene's units to one of the character's metres."""

    def to_scene(self, points: Vectors) -> Vectors:
        return (
            self.scale * quaternions.rotate(quaternions.yaw(np.float64(self.heading)), points) + self.origin
        )

    def from_scene(self, points: Vectors) -> Vectors:
        return self.directions_from_scene(points - self.origin) / self.scale

    def directions_from_scene(self, directions: Vectors) -> Vectors:
        """Directions in the character's axes, as long as they were."""
        return quaternions.rotate(quaternions.yaw(np.float64(-self.heading)), directions)
