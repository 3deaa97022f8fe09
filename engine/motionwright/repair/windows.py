"""Treating a long clip in overlapping windows, so that memory stays flat and progress can be shown."""

from collections.abc import Callable

import numpy as np

from ..body import quaternions
from ..body.motion import Motion
from ..progress import Progress

_WINDOW, _OVERLAP_SECONDS = 400, 1.0


def windowed(start: Motion, treat: Callable[[slice], Motion], progress: Progress) -> Motion:
    """`treat` gives the new motion of some frames of `start`. Neighbouring windows are cross-faded."""
    root, rotations = start.root.copy(), start.rotations.copy()
    overlap = min(round(_OVERLAP_SECONDS * start.fps) + 2, _WINDOW // 3)
    for first in range(0, max(len(start) - overlap, 1), _WINDOW - overlap):
        progress(first / len(start))
        frames = slice(first, first + _WINDOW)
        piece = treat(frames)
        share = (2 * np.arange(len(piece)) / overlap - 0.5).clip(0 if first else 1, 1)[:, None]
        root[frames] += share * (piece.root - root[frames])
        rotations[frames] = quaternions.slerp(rotations[frames], piece.rotations, share[..., None])
    return Motion(root, rotations, start.fps, offsets=start.offsets)
