"""Finding the floor under a motion that may not stand on zero."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from .motion import Motion
from .skeleton import CONTACT_JOINTS, UP

_STILL_SPEED, _FLOOR_SLACK = 0.3, 0.015
_STANCE_SECONDS, _LOWEST_STANDING = 0.15, 0.65


def _resting(
    motion: Motion, step: float = 0.0
) -> tuple[Float[np.ndarray, "frames 4"], Bool[np.ndarray, "frames 4"]]:
    """The height of the floor that each heel and toe would stand on, and where it is still and the body's lowest."""
    feet = motion.positions[:, CONTACT_JOINTS]
    soles = feet[..., 1] - motion.rest_positions[CONTACT_JOINTS, 1]
    still = np.linalg.norm(np.diff(feet, axis=0, append=feet[-2:][:1]), axis=-1) * motion.fps < _STILL_SPEED
    lowest_part = (
        soles - step <= np.fmin.reduce(np.hstack([soles, motion.positions[..., 1] + 0.15]), 1)[:, None]
    )
    return soles, still & lowest_part


def floor_level(motion: Motion) -> float:
    """The level on which feet come to rest; zero if that is about right, or they never do."""
    soles, resting = _resting(motion)
    level = float(np.percentile(soles[resting], 25)) if resting.any() else 0.0
    return level if abs(level) > _FLOOR_SLACK else 0.0


def footholds(motion: Motion, step: float = 0.0) -> Float[np.ndarray, "points 3"]:
    """The places on which the body is seen to stand, for longer than the top of a jump lasts.

    A foot that rests up to `step` above the other counts too.
    """
    soles, resting = _resting(motion, step)
    lasting = ndimage.grey_opening(
        resting.any(1), max(2, round(_STANCE_SECONDS * motion.fps)), mode="constant"
    )
    standing = resting & lasting[:, None] & (motion.root[:, 1:2] - soles > _LOWEST_STANDING)
    return np.insert(motion.positions[:, CONTACT_JOINTS][standing][:, ::2], 1, soles[standing], 1)


def grounded(motion: Motion) -> tuple[Motion, Float[np.ndarray, " 3"]]:
    """The motion with its floor at zero, and the shift that puts it back."""
    lift = floor_level(motion) * UP
    return motion.moved(shift=-lift) if lift.any() else motion, lift
