"""Smoothing an action whose rotations shake, by as much as each channel shakes and no more."""

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.motion import Motion
from ..body.skeleton import FPS
from ..progress import Progress, silent
from .banded import Term
from .expectations import change
from .noise import jitter, local_jitter
from .prior import Moments
from .smoother import smooth
from .windows import windowed

_LEAST = np.repeat([0.0003, 0.001], [3, 66])
_STRETCH_SECONDS, _STANDING_OUT, _VISIBLE = 0.8, 2.0, 0.015
_CAUTION = 1.5
"""Smoothing for half as much noise again leaves the same error, and no shake that the eye can see."""


def channel_noise(motion: Motion) -> Float[np.ndarray, "frames 69"]:
    """Each channel's noise over the whole clip, and more in any stretch where its joint clearly shakes more.

    It is measured at about 20 frames a second, where jitter that was interpolated to a higher rate still shows.
    """
    stride = max(1, round(motion.fps / FPS))
    sparse = motion[::stride]
    if len(sparse) < 5:
        return np.tile(_LEAST, (len(motion), 1))
    steps, window = change(sparse[:-1], sparse[1:]), round(_STRETCH_SECONDS * motion.fps / stride) | 1
    usual = np.maximum([jitter(channel) for channel in steps.T], _LEAST)
    local = local_jitter(steps, window).reshape(-1, 23, 3).mean(-1)
    shaking = local > _STANDING_OUT * usual.reshape(23, 3).mean(-1) + _VISIBLE
    local = ndimage.maximum_filter1d(local * shaking, window // 2 + 1, 0).repeat(3, 1)
    return np.maximum(usual, local)[np.minimum(np.arange(len(motion)) // stride, len(steps) - 1)]


def steadied(moments: Moments, motion: Motion, strength: float = 1.0, progress: Progress = silent) -> Motion:
    weight = (_CAUTION * strength * channel_noise(motion)) ** -2

    def treat(frames: slice) -> Motion:
        seen = motion[frames]
        return smooth(seen, lambda estimate: ([], [Term(0, change(seen, estimate), weight[frames])]), moments)

    return windowed(motion, treat, progress)
