"""Finding the frames on which a hand lies on the ground, where curled fingers would go through it."""

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import UP
from ..solve.scene import Scene
from .anatomy import POINT_MIRRORS

_UNDER_FINGERS = np.array([0.13, -0.05, 0.0])
"""Metres from the left wrist to the underside of its curled fingers."""

_NEAR_METRES = 0.04
"""A hand flattens once that point is this near to the ground."""

_PALM_DOWN = 0.1
"""The least height of the direction out of the back of the hand, for it to be the palm that lands."""


def palms_on_ground(motion: Motion, scene: Scene) -> Bool[np.ndarray, "frames 2"]:
    wrists = motion.skeleton.wrists
    turns = motion.world_rotations[:, wrists]
    lowest = motion.positions[:, wrists] + quaternions.rotate(turns, _UNDER_FINGERS * POINT_MIRRORS)
    is_near = lowest[..., 1] - scene.height(lowest) < _NEAR_METRES
    return is_near & (quaternions.rotate(turns, UP)[..., 1] > _PALM_DOWN)
