"""Compliance: how readily each joint turns, and the root shifts, when the solve has to bend the body.

Only the ratios count. A joint with twice the compliance takes four times the share of a correction.
"""

from functools import cache

import numpy as np
from jaxtyping import Float

from ..body.skeleton import Skeleton

Compliance = Float[np.ndarray, "#frames joints+1 3"]
"""For each frame, in the unknowns of `body.jacobian`. Zero holds a joint still."""

# Radians about the parent's x, y and z. Knees and elbows are hinges; a wrist's x is the forearm's twist.
_RADIANS = {
    "pelvis": (0.14, 0.1, 0.06),
    "hip": (0.4, 0.25, 0.3),
    "knee": (0.6, 0.0, 0.0),
    "ankle": (0.5, 0.3, 0.3),
    "foot": (0.5, 0.1, 0.1),
    "spine1": (0.18, 0.14, 0.12),
    "spine2": (0.13, 0.14, 0.1),
    "spine3": (0.12, 0.14, 0.1),
    "neck": (0.25, 0.3, 0.2),
    "head": (0.4, 0.45, 0.3),
    "collar": (0.02, 0.2, 0.2),
    "shoulder": (0.6, 0.6, 0.6),
    "elbow": (0.0, 0.8, 0.0),
    "wrist": (1.2, 0.6, 0.9),
}
_RIGID = (0.0, 0.0, 0.0)
"""For any other joint that a skeleton has: it keeps the rotation that it came with."""
_ROOT_METRES = (0.05, 0.1, 0.05)
"""The hips drop more readily than they sway."""


@cache
def full_compliance(skeleton: Skeleton) -> Float[np.ndarray, "joints+1 3"]:
    """The compliance of a body in which nothing is held."""
    kinds = [name.removeprefix("left_").removeprefix("right_") for name in skeleton.names]
    return np.array([*(_RADIANS.get(kind, _RIGID) for kind in kinds), _ROOT_METRES])
