"""Faults that show in joint positions alone: sliding feet, shaking, and sinking into the floor."""

import numpy as np
from jaxtyping import Float

from motionwright.body.skeleton import FPS, TOES

Positions = Float[np.ndarray, "*clips frames 22 3"]

_LOW = 0.05


def skate(positions: Positions, fps: float = FPS) -> float:
    """The mean speed along the floor of toes that stay under 5 cm, in cm/s. Real motion scores above zero."""
    toes = positions[..., TOES, :]
    low = toes[..., 1] < _LOW
    low = low[..., 1:, :] & low[..., :-1, :]
    speeds = np.linalg.norm(np.diff(toes[..., ::2], axis=-3), axis=-1)[low]
    return float(100 * fps * speeds.mean()) if speeds.size else 0.0


def jerk(positions: Positions, fps: float = FPS) -> float:
    """The mean size of the joints' third derivative, in m/s^3."""
    return float(np.linalg.norm(np.diff(positions, 3, axis=-3), axis=-1).mean() * fps**3)


def penetration(positions: Positions) -> float:
    """How far the lowest joint is under the floor, in cm, averaged over frames."""
    return float(100 * (-positions[..., 1].min(-1)).clip(min=0).mean())
