"""Treating a long clip in overlapping windows, so that memory stays flat and progress can be shown."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.motion import Motion
from ..progress import Progress

_WINDOW_FRAMES = 400
"""The smoother's matrices take about 60 MB for this many."""
_OVERLAP_SECONDS = 1.0
"""Each window's ends are its worst, so only the middle half of an overlap is cross-faded."""
_SHORTEST_OVERLAP = 4
"""Frames, at the lowest rates."""
_LONGEST_OVERLAP = _WINDOW_FRAMES // 3
"""Frames, at the highest."""


def windowed(start: Motion, treat: Callable[[slice], Motion], progress: Progress) -> Motion:
    """`start` with the root and rotations that `treat` gives for each window of its frames, and no contacts."""
    root = start.root.copy()
    rotations = start.rotations.copy()
    overlap = int(np.clip(_OVERLAP_SECONDS * start.fps, _SHORTEST_OVERLAP, _LONGEST_OVERLAP))
    for first in range(0, max(len(start) - overlap, 1), _WINDOW_FRAMES - overlap):
        progress(first / len(start))
        frames = slice(first, first + _WINDOW_FRAMES)
        piece = treat(frames)
        fading_in = (2 * np.arange(len(piece)) / overlap - 0.5).clip(0, 1)
        share = (fading_in if first else np.ones(len(piece)))[:, None]
        root[frames] += share * (piece.root - root[frames])
        rotations[frames] = quaternions.slerp(rotations[frames], piece.rotations, share[..., None])
    return replace(start, root=root, rotations=rotations, contacts=None)
