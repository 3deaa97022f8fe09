"""A motion on another body's proportions, with hands that bear its weight still on the floor."""

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.motion import Motion
from ..body.proportions import fitted
from ..body.skeleton import CONTACT_JOINTS, ELBOWS, JOINTS, WRISTS
from .matrices import Y, ramp

_SUPPORTS = [*WRISTS, *ELBOWS, JOINTS.index("head")]
_EASE_SECONDS = 0.06
_TIPPED = 0.5
"""The height of the pelvis's up axis below which the hands may be on the floor."""


def dressed(motion: Motion, offsets: Float[np.ndarray, "22 3"]) -> Motion:
    """Legs set the hips' height, which is wrong for a cartwheel or a handstand. There the arms set it."""
    result = fitted(motion, offsets)
    if result is motion or not (quaternions.rotate(motion.rotations[:, 0], Y)[:, 1] < _TIPPED).any():
        return result
    before, after = (m.positions[:, _SUPPORTS, 1].min(1) for m in (motion, result))
    feet = motion.positions[:, CONTACT_JOINTS, 1].min(1)
    lift = np.nan_to_num((before - after) * ramp(before, 0.35, 0.15) * ramp(feet, 0.1, 0.4))
    mode = "nearest" if motion.stride is None else "wrap"
    return result.moved(shift=Y * gaussian_filter1d(lift, _EASE_SECONDS * motion.fps, mode=mode)[:, None])
