"""Splitting a motion's travel from the body's own movement, whose bounce and sway stay on the hips."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body.easing import FIRM, freedom, smoothest
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HORIZONTAL

_SMOOTHING_SECONDS = 0.24
"""Long enough to take the sway of single steps out of a path."""
_STANDING_SECONDS = 0.35
"""Between two steps both feet are down for less than this."""
_LEAST_PACE = 1e-9
"""Spreads the stride evenly over a loop that stands throughout."""


def standing_frames(motion: Motion) -> Bool[np.ndarray, " frames"]:
    """The frames on which both feet are down, and stay so for longer than between two steps."""
    both_down = feet_down(motion).all(-1)
    shortest = max(2, round(_STANDING_SECONDS * motion.fps))
    return ndimage.grey_opening(both_down, shortest, mode="constant")


def steady_path(
    motion: Motion, standing: Bool[np.ndarray, " frames"], smoothing_seconds: float = _SMOOTHING_SECONDS
) -> Float[np.ndarray, "frames 3"]:
    """The root's path without the sway of single steps. While the body stands it keeps still, between the feet."""
    between_feet = motion.positions[:, ANKLES].mean(1)
    places = np.where(standing[:, None], between_feet, motion.root)
    weights = np.where(standing, 1, (smoothing_seconds * motion.fps) ** -4)
    stays = standing[1:] & standing[:-1]
    return smoothest(np.inf, places, weights, np.zeros_like(places[1:]), FIRM * stays)


def in_place(motion: Motion) -> Motion:
    """The motion on a treadmill, which stops while the body stands so that its feet stay put. It still turns."""
    standing = standing_frames(motion)
    if motion.stride is None:
        path = steady_path(motion, standing)
        return replace(motion, root=motion.root - (path - path[0]) * HORIZONTAL)
    pace = freedom(standing[:, None], _SMOOTHING_SECONDS * motion.fps) + _LEAST_PACE
    share_travelled = (pace.cumsum(0) - pace) / pace.sum()
    return replace(motion, root=motion.root - share_travelled * motion.stride, stride=np.zeros(3))
