"""Short spans of a clip. A smooth condition needs only one row in each, and more would add only time."""

import numpy as np
from jaxtyping import Int

Spans = Int[np.ndarray, "spans length"]
"""The frames of each span, with its last repeated if it is short."""

_SPAN_SECONDS = 0.13
"""A sixth of the time over which a Newton step spreads a correction."""


def spans_of(clip_frames: Int[np.ndarray, " frames"], fps: float) -> Spans:
    """The spans of a run that shows these frames of a clip. Every cycle of a loop is divided alike."""
    length = max(1, round(_SPAN_SECONDS * fps))
    starts = np.union1d([0], np.flatnonzero(clip_frames % length == 0))
    lasts = np.append(starts[1:], len(clip_frames)) - 1
    return np.minimum(starts[:, None] + np.arange(length), lasts[:, None])
