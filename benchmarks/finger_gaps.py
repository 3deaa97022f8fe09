"""How near the fingers of the standard hand come to each other and to its palm."""

from itertools import combinations

import numpy as np
from jaxtyping import Float

from motionwright.hands.anatomy import KNUCKLES, THUMB, Bends, joint_places

FINGER_RADIUS = 0.008
PALM_HALF_THICKNESS = 0.011

_SHARES = np.linspace(0, 1, 9)[:, None]
"""The points of a phalanx that are measured."""


def _points_along(joints: Float[np.ndarray, "*b joints 3"]) -> Float[np.ndarray, "*b points 3"]:
    points = joints[..., :-1, None, :] + _SHARES * np.diff(joints, axis=-2)[..., None, :]
    return points.reshape(*joints.shape[:-2], -1, 3)


def _least_distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.linalg.norm(a[..., :, None, :] - b[..., None, :, :], axis=-1).min((-1, -2))


def least_gap(bends: Bends) -> Float[np.ndarray, "*b"]:
    """Metres between the nearest two fingers, or a finger and the palm. It is negative where they overlap."""
    joints = joint_places(bends)
    fingers = [_points_along(joints[..., finger, :, :]) for finger in range(len(KNUCKLES))]
    gaps = [_least_distance(a, b) - 2 * FINGER_RADIUS for a, b in combinations(fingers, 2)]

    # The first phalanges grow out of the palm, and the thumb's second lies beside it.
    metacarpals = np.stack([np.zeros_like(KNUCKLES), KNUCKLES], 1)[THUMB + 1 :]
    palm = _points_along(metacarpals).reshape(-1, 3)
    for finger in range(len(KNUCKLES)):
        outer = _points_along(joints[..., finger, 2 if finger == THUMB else 1 :, :])
        gaps.append(_least_distance(outer, palm) - FINGER_RADIUS - PALM_HALF_THICKNESS)
    return np.min(gaps, axis=0)
