"""How far and how fast a body travels over the floor, leaving out the sway of single steps."""

import numpy as np
from jaxtyping import Float

from .motion import Motion
from .skeleton import HORIZONTAL
from .smoothing import gaussian_smoothed

_SWAY_SECONDS = 0.24
"""Smoothing over this long takes the sway of single steps out of a path."""
_STANDING_SPEED = 0.1
"""Metres a second. A root that moves slower belongs to a body that only shifts its weight."""


def smoothed_path(motion: Motion) -> Float[np.ndarray, "frames 3"]:
    """The root's path on the floor, without its sway."""
    return gaussian_smoothed(motion.root * HORIZONTAL, _SWAY_SECONDS * motion.fps)


def step_lengths(motion: Motion) -> Float[np.ndarray, " steps"]:
    """The metres travelled from each frame to the next. A loop has one more step, into its next cycle."""
    if motion.stride is None:
        path = smoothed_path(motion)
    else:
        margin = round(motion.fps)
        cycles = motion.cycled(np.arange(-margin, len(motion) + 1 + margin))
        path = smoothed_path(cycles)[margin:-margin]
    steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
    return np.where(steps * motion.fps < _STANDING_SPEED, 0, steps)


def travel_speed(motion: Motion) -> float:
    """The mean over the whole clip, in metres a second."""
    steps = step_lengths(motion)
    return float(steps.mean() * motion.fps) if len(steps) else 0.0
