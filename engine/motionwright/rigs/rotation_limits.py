"""A rig's Limit Rotation constraints, as limits on the body's joints."""

import numpy as np
from jaxtyping import Float

from .channels import euler_solutions


def _wrapped(radians: np.ndarray) -> np.ndarray:
    return (radians + np.pi) % (2 * np.pi) - np.pi


def excess_over(
    turns: Float[np.ndarray, "*b 4"], order: str, low: Float[np.ndarray, " 3"], high: Float[np.ndarray, " 3"]
) -> Float[np.ndarray, "*b 3"]:
    """By how many radians each Euler angle passes its limits."""
    angles, flipped = map(_wrapped, euler_solutions(turns, order))
    angles = np.where(
        abs(flipped).sum(-1, keepdims=True) < abs(angles).sum(-1, keepdims=True), flipped, angles
    )
    return angles - angles.clip(low, high)
