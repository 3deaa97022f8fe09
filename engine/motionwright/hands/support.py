"""Finding the frames on which a hand lies on the ground, where curled fingers would go through it."""

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import UP
from ..solve.scene import Scene
from .anatomy import POINT_MIRRORS
from .blending import edge_mode

_UNDER_FINGERS = np.array([0.13, -0.05, 0.0])
"""Metres from the left wrist to the underside of its curled fingers."""

_NEAR_METRES = 0.04
"""A hand flattens once that point is this near to the ground."""

_PALM_DOWN = 0.1
"""The least height of the direction out of the back of the hand, for it to be the palm that lands."""

_LONGEST_LIFT_SECONDS = 0.6
"""A hand that is back on the ground within this, as in a crawl, stays flat."""


def palms_on_ground(motion: Motion, scene: Scene) -> Bool[np.ndarray, "frames 2"]:
    wrists = motion.skeleton.wrists
    turns = motion.world_rotations[:, wrists]
    lowest = motion.positions[:, wrists] + quaternions.rotate(turns, _UNDER_FINGERS * POINT_MIRRORS)
    is_near = lowest[..., 1] - scene.height(lowest) < _NEAR_METRES
    is_down = is_near & (quaternions.rotate(turns, UP)[..., 1] > _PALM_DOWN)
    lift_frames = max(1, round(_LONGEST_LIFT_SECONDS * motion.fps))
    return ndimage.grey_closing(is_down, size=(lift_frames, 1), mode=edge_mode(motion))
