"""A network meets a lone pin with a twitch, and a low one that the prompt does not explain by dropping onto it.

A body cannot do either. So the frames around such a pin are blurred before it is projected onto smoothly, and a
dip's height is told for those frames too.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body.motion import Motion
from ..body.smoothing import blurred_around
from ..pins.goals import Goals

_DEPTH_METRES, _SURROUNDING_FRAMES, _HELD_FRAMES = 0.12, 21, 4
_TWITCH_BLUR, _DIP_BLUR = (0.06, 0.15), (0.06, 0.3)
"""Deviation and radius, in frames. A dip gets both."""


class LonePins:
    """Those of one clip's goals that have no other on their joint nearby, and are no part of a whole pose."""

    def __init__(self, goals: Goals, frames: int) -> None:
        pinned = np.zeros((frames, 22), int)
        pinned[goals.frame, goals.joint] = 1
        lone = ndimage.convolve1d(pinned, np.ones(2 * _HELD_FRAMES + 1), 0, mode="constant") == 1
        self._goals, self._frames = goals, frames
        lone &= ~pinned.all(1, keepdims=True)
        self._lone = lone[goals.frame, goals.joint] & goals.position_axes[:, 1]
        self._dips: Bool[np.ndarray, " n"] = np.zeros(len(goals), bool)

    def softened(self, motion: Motion) -> Motion:
        """It also notes the pins for which the root sinks well below its surroundings."""
        heights, frame = motion.root[:, 1], self._goals.frame
        depth = ndimage.median_filter(heights, _SURROUNDING_FRAMES, mode="mirror") - heights
        self._dips |= self._lone & (depth[frame] > _DEPTH_METRES)
        return blurred_around(
            blurred_around(motion, frame[self._lone], *_TWITCH_BLUR), frame[self._dips], *_DIP_BLUR
        )

    def widened(self, goals: Goals) -> Goals:
        """The same goals, on any body, with each dip's height held over the frames around it."""
        if not self._dips.any():
            return goals
        dips = goals[self._dips]
        heights = replace(
            dips,
            position_axes=dips.position_axes & [False, True, False],
            rotation_axes=dips.rotation_axes & False,
        )
        held = [heights.delayed(shift) for shift in range(-_HELD_FRAMES, _HELD_FRAMES + 1)]
        return Goals.joined([Goals.joined(held).during(0, self._frames), goals])
