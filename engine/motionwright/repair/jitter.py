"""Smoothing an action whose rotations shake, by as much as each channel shakes and no more."""

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..body.skeleton import FPS
from ..progress import Progress, silent
from .banded import Term
from .expectations import change
from .noise import jitter
from .prior import Moments
from .smoother import smooth
from .windows import windowed

_LEAST = np.repeat([0.0003, 0.001], [3, 66])
_CAUTION = 1.5
"""Smoothing for half as much noise again leaves the same error, and no shake that the eye can see."""


def channel_noise(motion: Motion) -> Float[np.ndarray, " 69"]:
    """Measured at about 20 frames a second, where jitter that was interpolated to a higher rate still shows."""
    sparse = motion[:: max(1, round(motion.fps / FPS))]
    if len(sparse) < 5:
        return _LEAST
    return np.maximum([jitter(channel) for channel in change(sparse[:-1], sparse[1:]).T], _LEAST)


def steadied(moments: Moments, motion: Motion, strength: float = 1.0, progress: Progress = silent) -> Motion:
    weight = (_CAUTION * strength * channel_noise(motion)) ** -2

    def treat(frames: slice) -> Motion:
        seen = motion[frames]
        return smooth(seen, lambda estimate: ([], [Term(0, change(seen, estimate), weight)]), moments)

    return windowed(motion, treat, progress)
