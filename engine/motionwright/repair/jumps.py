"""Spikes and flips: a joint that breaks away from its course, and breaks back onto it.

Fast is not broken. A punch or a keyed snap builds up, settles, or goes on to a new pose. So a fault needs a
break at both ends, each far larger than the joint's own accelerations nearby, and a way back that undoes it.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ..body.skeleton import COLLARS, JOINT_COUNT, TOES
from .steps import sizes

SPIKE_SECONDS = 0.3
"""A joint that is away for longer has flipped."""
_LONGEST_FLIP_SECONDS = 20.0
"""Beyond this, two jumps that undo each other are chance."""
_LONGEST_SMALL_FLIP_SECONDS = 2.0
"""The same, for jumps of under `_LARGE_JUMP`."""
_EDGE_SECONDS = 0.5
"""A large jump this near an end of the clip has had no time to come back."""
_BLUR_SECONDS = 1 / 24
"""Resampling spreads a jump over one frame of the source, which is seldom longer than this."""

_SMALLEST_JUMP = 0.3
"""Radians, or 17 degrees."""
_LARGE_JUMP = 1.7
"""Radians. A jump of about 100 degrees in one frame is odd even with no way back."""
_LEEWAY = np.ones(JOINT_COUNT + 1)
"""Multiplies both. Trackers swing short bones about even in a good take, and it hardly shows."""
_LEEWAY[TOES] = 5
_LEEWAY[COLLARS] = 2
_BREAK_OVER_UNREST = 1.0
"""How many times the joint's acceleration nearby a break must exceed the smallest jump by."""
_SHARP_OVER_UNREST = 4.0
"""How many times that acceleration a jump must be, to have come from nowhere and led to nothing."""
_LEFT_OVER = 0.45
"""The share of a jump that its way back may leave undone."""


@dataclass(frozen=True)
class _Track:
    """One joint's steps. Each spans `span` frames, and has the steps just before and after it beside it."""

    steps: Float[np.ndarray, "steps 3"]
    before: Float[np.ndarray, "steps 3"]
    after: Float[np.ndarray, "steps 3"]
    unrest_before: Float[np.ndarray, " steps"]
    """The size of the joint's acceleration just before each step."""
    unrest_after: Float[np.ndarray, " steps"]
    smallest_jump: float

    @property
    def breaks_away(self) -> Bool[np.ndarray, " steps"]:
        threshold = self.smallest_jump + _BREAK_OVER_UNREST * self.unrest_before
        return sizes(self.steps - self.before) > threshold

    @property
    def breaks_back(self) -> Bool[np.ndarray, " steps"]:
        threshold = self.smallest_jump + _BREAK_OVER_UNREST * self.unrest_after
        return sizes(self.steps - self.after) > threshold
