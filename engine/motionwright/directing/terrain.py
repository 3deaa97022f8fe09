"""Ramps and steps. The models move on level ground; the route's heights are added before the solve."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..body.motion import Motion
from ..solve.feet import Floor, level_floor
from ..solve.goals import Goals

_CLIMB_SECONDS = 0.15


def levelled(goals: Goals, floor: Floor) -> Goals:
    """The goals with their heights taken from the floor under them."""
    heights = floor(goals.position) * goals.on_floor
    return replace(goals, position=goals.position - heights[:, None] * (0, 1, 0))


def raised(motion: Motion, floor: Floor) -> Motion:
    if floor is level_floor:
        return motion
    heights = ndimage.gaussian_filter1d(floor(motion.root), _CLIMB_SECONDS * motion.fps, mode="nearest")
    lifted = motion.moved(shift=heights[:, None] * np.array([0, 1, 0]))
    if motion.stride is None:
        return lifted
    ends = floor(motion.root[0] + np.outer([0, 1], motion.stride))
    return replace(lifted, stride=motion.stride + (0, ends[1] - ends[0], 0))
