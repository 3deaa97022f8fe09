"""A network may meet a lone pin with a twitch, and a low one that the prompt does not explain by dropping onto it.

A body cannot do either. So the frames around such a pin are blurred before it is projected onto smoothly, and
the network is given a dip's height for those frames too.
"""

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body.motion import Motion
from ..body.skeleton import JOINT_COUNT
from ..body.smoothing import blurred_around
from ..pins.goals import Goals

_NEARBY_SECONDS = 0.2
"""A pin is lone if its joint has no other this near. A dip's height is held for as long on each side."""
_SURROUNDINGS_SECONDS = 0.5
"""On each side of a pin, the time over which the root's usual height is taken."""
_DIP_METRES = 0.12
"""A root this far below its surroundings has dropped onto the pin; a step's bounce is half of it."""
_BLUR_SECONDS = 0.06
_TWITCH_RADIUS_SECONDS = 0.15
_DIP_RADIUS_SECONDS = 0.3


class LonePins:
    """Those of one clip's goals that have no other on their joint nearby, and are no part of a whole pose."""

    def __init__(self, goals: Goals, frames: int, fps: float) -> None:
        self._goals = goals
        self._frames = frames
        self._nearby = round(_NEARBY_SECONDS * fps)
        pinned = np.zeros((frames, JOINT_COUNT), int)
        pinned[goals.frame, goals.joint] = 1
        pins_nearby = ndimage.convolve1d(pinned, np.ones(2 * self._nearby + 1), 0, mode="constant")
        is_lone = (pins_nearby == 1) & ~pinned.all(1, keepdims=True)
        self._is_lone = is_lone[goals.frame, goals.joint] & goals.fixes_height
        self._is_dip: Bool[np.ndarray, " n"] = np.zeros(len(goals), bool)

    def softened(self, motion: Motion) -> Motion:
        """The motion blurred around the pins. It also notes those for which the root dips."""
        heights = motion.root[:, 1]
        frames = self._goals.frame
        window = 2 * round(_SURROUNDINGS_SECONDS * motion.fps) + 1
        depth = ndimage.median_filter(heights, window, mode="mirror") - heights
        self._is_dip |= self._is_lone & (depth[frames] > _DIP_METRES)
        motion = blurred_around(motion, frames[self._is_lone], _BLUR_SECONDS, _TWITCH_RADIUS_SECONDS)
        return blurred_around(motion, frames[self._is_dip], _BLUR_SECONDS, _DIP_RADIUS_SECONDS)

    def widened(self, goals: Goals) -> Goals:
        """The same goals, on any body, with each dip's height held over the frames around it."""
        if not self._is_dip.any():
            return goals
        heights = goals[self._is_dip].limited_to("y", "")
        held = [heights.delayed(shift) for shift in range(-self._nearby, self._nearby + 1)]
        return Goals.joined([Goals.joined(held).during(0, self._frames), goals])
