"""Cutting the best cycle out of a longer take, where no pin fixes the timing."""

import numpy as np

from ..body.motion import Motion
from ..body.resampling import sample_at
from .pose_distance import pose_distances

_SLOWEST_TEMPO = 0.72
"""The stretch that is cut may be this much shorter than the loop, and is slowed to fit."""
_FASTEST_TEMPO = 1.35
_SEARCH_SECONDS = 1.2
"""How far into the take a cycle may start: a walk's whole stride."""

# What a cut is charged, beside the metres by which its ends differ.
_TEMPO_COST = 0.1
"""For each whole share by which the tempo changes."""
_TURN_COST = 0.1
"""For a half turn between the ends."""
_LIVELINESS_REWARD = 0.15
"""For holding all of the take's movement. Without it the stillest part would always match best."""


def frames_to_search(frames: int, overlap: int, fps: float) -> int:
    """How much to generate so that `best_cycle` has cuts to choose from."""
    search = round(_SEARCH_SECONDS * fps)
    room_to_be_faster = min(int(frames * (_FASTEST_TEMPO - 1)), search)
    return search + frames + room_to_be_faster + overlap


def best_cycle(take: Motion, frames: int, overlap: int) -> Motion:
    """The stretch whose ends match best, retimed to `frames`, with the `overlap` that follows it."""
    starts = min(round(_SEARCH_SECONDS * take.fps) + 1, len(take))
    start, end = np.ogrid[:starts, : len(take)]
    tempo = (end - start) / frames
    is_usable = (tempo >= _SLOWEST_TEMPO) & (tempo <= _FASTEST_TEMPO) & (end + overlap * tempo <= len(take))

    movement_so_far = np.r_[0, np.square(np.diff(take.positions, axis=0)).sum((1, 2)).cumsum()]
    liveliness = (movement_so_far[end] - movement_so_far[start]) / (movement_so_far[-1] + 1e-9)
    headings = np.unwrap(take.headings)
    cost = (
        pose_distances(take, slice(starts))
        + _TEMPO_COST * abs(tempo - 1)
        + _TURN_COST * abs(np.sin((headings[end] - headings[start]) / 2))
        - _LIVELINESS_REWARD * liveliness / tempo.clip(_SLOWEST_TEMPO)
    )
    first, last = np.unravel_index(np.where(is_usable, cost, np.inf).argmin(), cost.shape)
    cycle = sample_at(take, first + np.arange(frames + overlap) * (last - first) / frames, take.fps)
    return cycle.centred().moved(headings[0] - headings[first])
