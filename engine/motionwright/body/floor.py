"""Finding the floor under a motion that may not stand on zero."""

import numpy as np
from jaxtyping import Float

from .motion import Motion
from .skeleton import CONTACT_JOINTS, UP

_STILL_SPEED, _FLOOR_SLACK = 0.3, 0.015


def floor_level(motion: Motion) -> float:
    """The level on which feet come to rest; zero if that is about right, or they never do."""
    feet = motion.positions[:, CONTACT_JOINTS]
    soles = feet[..., 1] - motion.rest_positions[CONTACT_JOINTS, 1]
    still = np.linalg.norm(np.diff(feet, axis=0, append=feet[-2:][:1]), axis=-1) * motion.fps < _STILL_SPEED
    lowest_part = soles <= np.fmin.reduce(np.hstack([soles, motion.positions[..., 1] + 0.15]), 1)[:, None]
    resting = soles[still & lowest_part]
    level = float(np.percentile(resting, 25)) if len(resting) else 0.0
    return level if abs(level) > _FLOOR_SLACK else 0.0


def grounded(motion: Motion) -> tuple[Motion, Float[np.ndarray, " 3"]]:
    """The motion with its floor at zero, and the shift that puts it back."""
    lift = floor_level(motion) * UP
    return motion.moved(shift=-lift) if lift.any() else motion, lift
