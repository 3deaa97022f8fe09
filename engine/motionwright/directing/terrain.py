"""Ramps and steps. The models move on level ground; the route's heights are added before the solve."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage
from scipy.spatial import KDTree

from ..body.floor import footholds
from ..body.motion import Motion
from ..pins.goals import Goals
from ..solve.feet import Floor, level_floor

_CLIMB_SECONDS, _LOWEST_STEP, _HIGHEST_STEP = 0.15, 0.08, 0.3


def floor_through(points: Float[np.ndarray, "points 3"]) -> Floor:
    """As high as the nearest of these."""
    tree = KDTree(points[:, ::2])
    return lambda places: points[tree.query(places[..., ::2])[1], 1]


def floor_under(motion: Motion) -> Floor:
    """The floor that a motion's own feet show, so that what is added to it stays on its ramp or platform."""
    if (abs(footholds(motion)[:, 1]) <= _LOWEST_STEP).all():
        return level_floor
    return floor_through(footholds(motion, _HIGHEST_STEP))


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
