"""Faults that show in joint positions alone: sliding feet, shaking, and sinking into the floor."""

import numpy as np
from jaxtyping import Float

from motionwright.body.motion import DEFAULT_FPS
from motionwright.body.skeleton import TOES, XZ

from ..geometry import Y

Positions = Float[np.ndarray, "*clips frames joints 3"]

CENTIMETRES_A_METRE = 100
_LOW_TOE_METRES = 0.05
"""The height that published measures of foot skating use."""


def skate(positions: Positions, fps: float = DEFAULT_FPS) -> float:
    """The mean speed along the floor of toes that stay low, in cm/s. Real motion scores above zero."""
    toes = positions[..., TOES, :]
    low = toes[..., Y] < _LOW_TOE_METRES
    stays_low = low[..., 1:, :] & low[..., :-1, :]
    steps = np.linalg.norm(np.diff(toes[..., XZ], axis=-3), axis=-1)[stays_low]
    if not steps.size:
        return 0.0
    return float(CENTIMETRES_A_METRE * fps * steps.mean())


def jerk(positions: Positions, fps: float = DEFAULT_FPS) -> float:
    """The mean size of the joints' third derivative, in m/s^3."""
    return float(np.linalg.norm(np.diff(positions, 3, axis=-3), axis=-1).mean() * fps**3)


def penetration(positions: Positions) -> float:
    """How far the lowest joint is under the floor, in cm, averaged over frames."""
    depths = (-positions[..., Y].min(-1)).clip(min=0)
    return float(CENTIMETRES_A_METRE * depths.mean())
