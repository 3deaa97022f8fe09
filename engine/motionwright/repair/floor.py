"""Where a capture's floor is. Trackers and exporters do not agree on it, and the models want it at zero."""

import numpy as np

from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS

_AS_GOOD_AS_ZERO = 0.04


def floor_height(motion: Motion) -> float:
    """The level that the lower foot keeps coming down to; zero if that is near zero or no foot is ever seen."""
    soles = np.fmin.reduce(
        motion.positions[:, CONTACT_JOINTS, 1] - motion.rest_positions[CONTACT_JOINTS, 1], 1
    )
    soles = soles[np.isfinite(soles)]
    height = float(np.quantile(soles, 0.2)) if len(soles) else 0.0
    return height if abs(height) > _AS_GOOD_AS_ZERO else 0.0
