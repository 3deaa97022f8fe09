"""Finding planted feet in motion that does not say: a heel or toe that is low and slow."""

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from .motion import Motion
from .skeleton import CONTACT_JOINTS

_HEIGHT = np.array([0.04, 0.05, 0.04, 0.05])
_STANDING_SPEED, _SHARE_OF_PACE = 0.22, 0.2
_SMOOTHING_SECONDS, _SHORTEST_SECONDS, _SHORTEST_LIFT_SECONDS = 0.025, 0.06, 0.08


def detect_contacts(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    """The speed allowed grows with the body's own, because a runner's foot never quite stops in a capture."""
    points = motion.positions[:, CONTACT_JOINTS]
    low = points[..., 1] - motion.rest_positions[CONTACT_JOINTS, 1] < _HEIGHT
    if len(motion) == 1:
        return low
    steps = ndimage.gaussian_filter1d(
        np.diff(points, axis=0), _SMOOTHING_SECONDS * motion.fps, 0, mode="nearest"
    )
    pace = np.linalg.norm(np.diff(motion.root[:, ::2], axis=0), axis=-1, keepdims=True)
    slow = np.linalg.norm(steps, axis=-1) < _STANDING_SPEED / motion.fps + _SHARE_OF_PACE * pace
    held = slow & low[1:] & low[:-1]
    lift, shortest = (max(1, round(s * motion.fps)) for s in (_SHORTEST_LIFT_SECONDS, _SHORTEST_SECONDS))
    held = ndimage.grey_opening(ndimage.grey_closing(held, (lift, 1)), (shortest, 1))
    return np.pad(held, ((1, 0), (0, 0))) | np.pad(held, ((0, 1), (0, 0)))


def contacts_of(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    return detect_contacts(motion) if motion.contacts is None else motion.contacts
