"""Putting the members of a crowd out of step. Different seeds alone often start an action on the same beat."""

from dataclasses import replace

import numpy as np

from ..body.motion import Motion
from ..body.resampling import sample_at

_MOST_LEAD_SHARE = 0.04
"""Of a clip's length: how far ahead or behind its middle may come. The tempo then varies by an eighth."""
_MOST_LEAD_SECONDS = 0.5


def from_phase(motion: Motion, phase: float) -> Motion:
    """A loop that starts this share of a cycle later, or another clip that runs a little ahead or behind meanwhile."""
    if not phase:
        return motion
    if motion.stride is not None:
        first = round(phase * len(motion)) % len(motion)
        later = replace(motion.cycled(first + np.arange(len(motion))), stride=motion.stride)
        return later.moved(shift=-motion.stride * first / len(motion))
    signed_phase = 2 * ((phase + 0.5) % 1 - 0.5)
    lead_frames = signed_phase * min(_MOST_LEAD_SHARE * len(motion), _MOST_LEAD_SECONDS * motion.fps)
    frames = np.arange(len(motion))
    return sample_at(motion, frames + lead_frames * np.sin(np.linspace(0, np.pi, len(motion))), motion.fps)
