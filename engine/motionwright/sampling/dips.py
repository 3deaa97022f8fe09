"""A network meets a low pin that the prompt does not explain by dropping onto it for an instant.

A body cannot do that. So such a pin's height is told for the frames around it too, and the drop is blurred.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Int
from scipy import ndimage

from ..body.motion import Motion
from ..body.smoothing import blurred_around
from ..solve.goals import Goals

_DEPTH_METRES, _SURROUNDING_FRAMES, _HELD_FRAMES, _BLUR_FRAMES = 0.12, 21, 4, 1.7


def dipping(goals: Goals, motion: Motion) -> Int[np.ndarray, " n"]:
    """The rows for which the root sinks well below its surroundings, among lone pins on a height."""
    heights = motion.root[:, 1]
    depth = ndimage.median_filter(heights, _SURROUNDING_FRAMES, mode="mirror") - heights
    pinned = np.zeros((len(motion), 22), int)
    pinned[goals.frame, goals.joint] = 1
    lone = ndimage.convolve1d(pinned, np.ones(2 * _HELD_FRAMES + 1), 0, mode="constant") == 1
    lone &= ~pinned.all(1, keepdims=True)
    return np.flatnonzero(
        goals.position_axes[:, 1] & lone[goals.frame, goals.joint] & (depth[goals.frame] > _DEPTH_METRES)
    )


def held(dips: Goals, frames: int) -> Goals:
    """Their heights alone, over the frames around them."""
    heights = replace(
        dips,
        position_axes=dips.position_axes & [False, True, False],
        rotation_axes=dips.rotation_axes & False,
    )
    return Goals.joined([heights.delayed(shift) for shift in range(-_HELD_FRAMES, _HELD_FRAMES + 1)]).during(
        0, frames
    )


def blurred(motion: Motion, dips: Goals) -> Motion:
    return blurred_around(motion, dips.frame, _BLUR_FRAMES, 6)
