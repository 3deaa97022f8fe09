"""Smoothing an action whose rotations shake, by as much as each channel shakes and no more."""

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.jacobian import ROOT_SHIFT
from ..body.motion import Motion
from ..progress import Progress, silent
from .banded import Term
from .expectations import flat
from .noise import jitter, local_jitter, odd_steps
from .prior import Moments
from .smoother import Evidence, smooth
from .steps import step_between
from .windows import windowed

_LEAST_RADIANS = 0.001
"""The noise of a joint that has none, which keeps its weight finite."""
_LEAST_METRES = 0.0003
"""The same for the root."""
_MEASURING_FPS = 20
"""Lower than the rate at which jitter is looked for, so that its slower part is taken out with it."""
_FEWEST_FRAMES = 5
"""At that rate, for one difference of the order that measures noise."""
_STRETCH_SECONDS = 0.8
"""The shortest stretch that has a noise of its own."""
_STANDING_OUT = 2.0
"""A stretch has its own noise if that is this many times the joint's usual, plus `_VISIBLE_RADIANS`."""
_VISIBLE_RADIANS = 0.015
_CAUTION = 1.5
"""Smoothing for half as much noise again leaves the same error, and no shake that the eye can see."""


def _noise(motion: Motion) -> Float[np.ndarray, "frames joints+1 3"]:
    """Each channel's noise over the whole clip, and more in any stretch where its joint clearly shakes more."""
    least = np.full((len(motion.skeleton) + 1, 3), _LEAST_RADIANS)
    least[ROOT_SHIFT] = _LEAST_METRES
    stride = max(1, round(motion.fps / _MEASURING_FPS))
    sparse = motion[::stride]
    if len(sparse) < _FEWEST_FRAMES:
        return np.tile(least, (len(motion), 1, 1))
    steps = flat(step_between(sparse[:-1], sparse[1:]))
    usual = np.maximum(np.reshape([jitter(channel) for channel in steps.T], least.shape), least)

    window = odd_steps(_STRETCH_SECONDS, motion.fps / stride)
    local = local_jitter(steps, window).reshape(-1, *least.shape).mean(-1)
    stands_out = local > _STANDING_OUT * usual.mean(-1) + _VISIBLE_RADIANS
    local = ndimage.maximum_filter1d(local * stands_out, window // 2 + 1, 0)
    step_of_frame = np.minimum(np.arange(len(motion)) // stride, len(steps) - 1)
    return np.maximum(usual, local[..., None])[step_of_frame]


def steadied(moments: Moments, motion: Motion, strength: float = 1.0, progress: Progress = silent) -> Motion:
    """The likeliest motion behind this one, if it has `strength` times the noise that is measured in it."""
    weights = flat(_CAUTION * strength * _noise(motion)) ** -2

    def treat(frames: slice) -> Motion:
        seen = motion[frames]

        def evidence(estimate: Motion) -> Evidence:
            return Evidence(on_unknowns=[Term(0, flat(step_between(seen, estimate)), weights[frames])])

        return smooth(seen, evidence, moments)

    return windowed(motion, treat, progress)
