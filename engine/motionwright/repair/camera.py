"""A pinhole camera at the origin, level and looking along -Z."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.arrays import Array, like
from ..errors import InputError

VIDEO_FPS = 30
"""Assumed for keypoints, whose files do not give their rate."""
_MOST_PIXELS = 1_000_000
_NEAREST_METRES = 0.1
"""A point that is nearer, or behind the camera, is projected as if it were this far."""
_Y_DOWN = (1, -1)


@dataclass(frozen=True)
class Camera:
    """In pixels, with y down from the top left corner. Without `focal`, the picture's diagonal stands in."""

    width: float = 1920
    height: float = 1080
    focal: float | None = None

    def __post_init__(self) -> None:
        if not all(1 <= size <= _MOST_PIXELS for size in (self.width, self.height, self.focal_length)):
            raise InputError(
                f"A camera's width, height and focal length must be 1 to {_MOST_PIXELS:,} pixels."
            )

    @property
    def focal_length(self) -> float:
        return float(np.hypot(self.width, self.height)) if self.focal is None else self.focal

    @property
    def centre(self) -> tuple[float, float]:
        return self.width / 2, self.height / 2

    def project(self, points: Float[Array, "*b 3"]) -> Float[Array, "*b 2"]:
        """The pixel of each point."""
        slopes = points[..., :2] / (-points[..., 2:]).clip(_NEAREST_METRES)
        return slopes * like(_Y_DOWN, points) * self.focal_length + like(self.centre, points)

    def slopes(self, pixels: Float[np.ndarray, "*b 2"]) -> Float[np.ndarray, "*b 2"]:
        """The x and y of each pixel's ray one metre from the camera."""
        return (pixels - self.centre) * _Y_DOWN / self.focal_length
