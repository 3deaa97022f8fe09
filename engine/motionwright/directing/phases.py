"""Putting the members of a crowd out of step."""

from dataclasses import replace

import numpy as np

from ..body.motion import Motion


def from_phase(motion: Motion, phase: float) -> Motion:
    """A loop that starts this share of a cycle later, from the same place. Any other motion is left as it is."""
    first = round(phase * len(motion)) % len(motion)
    if motion.stride is None or not first:
        return motion
    later = replace(motion.cycled(first + np.arange(len(motion))), stride=motion.stride)
    return later.moved(shift=-motion.stride * first / len(motion))
