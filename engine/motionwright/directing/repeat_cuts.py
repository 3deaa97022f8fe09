"""A clip cut and joined so that its best repeat is played a given number of times.

Cuts go between poses that are alike, in the lulls between the repeats.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL
from ..body.splicing import chained, crossfaded
from .counting import Peaks, has_count, peaks_in
from .dead_air import joint_speeds
from .pose_distance import pose_distances

_FADE_SECONDS = 0.1
"""Over which a cut is blended. Claps are only three times as far apart."""
_MATERIAL_SECONDS = 12
"""The repeats of a longer clip are all taken from its start, so that the time grows only with its length."""
_SHORTEST_SECONDS = 0.5
"""A shorter clip has no room for a cut."""
_MOST_REPEATS_A_CYCLE = 2
"""Punches come from each hand in turn, so the same pose may take two repeats to come round."""
_CYCLES_TRIED = 3
_SETTLING_SECONDS = 1.2
_LULL_SHARE = 0.3
"""Of the rise from the lowest point between two peaks to the lower of them, what still counts as the lull."""

# What a cut is charged, beside the metres by which its poses differ.
_SPEED_COST = 0.01
"""For each metre a second of the fastest joint."""
_PAUSE_COST = 0.02
"""For each second of the clip that it keeps."""
_SMALLNESS_COST = 0.1
"""For a repeat of no size, beside the largest."""


class _Cut(NamedTuple):
    cost: float
    leave: int
    enter: int


class _Cycle(NamedTuple):
    cost: float
    first_peak: int
    peak_count: int
    back_again: _Cut


def lulls_in(peaks: Peaks) -> Bool[np.ndarray, " frames"]:
    """The frames before, between and after the repeats on which the action is near its rest."""
    curve = peaks.curve
    is_lull = np.ones(len(curve), bool)
    for start, stop in pairwise([0, *peaks.frames, len(curve)]):
        tops = [curve[frame] for frame in (start, stop) if frame in peaks.frames]
        lowest = curve[start:stop].min()
        is_lull[start:stop] = curve[start:stop] <= lowest + _LULL_SHARE * (min(tops, default=np.inf) - lowest)
    return is_lull


class _Cutter:
    """Finds cuts between the lulls of a clip. Lull n lies before peak n, and the last one after all the peaks."""

    def __init__(self, clip: Motion, peaks: Peaks, fade: int) -> None:
        frames = np.arange(len(clip) - fade)
        middles = frames + fade // 2
        self._lull = np.where(lulls_in(peaks)[middles], np.searchsorted(peaks.frames, middles), -1)
        speeds = _SPEED_COST * joint_speeds(clip)[frames]
        self._costs = pose_distances(clip, slice(len(frames)))[:, frames] + speeds[:, None] + speeds
        self._costs += _PAUSE_COST * (frames[:, None] - frames) / clip.fps

    def best(self, from_lull: int, to_lull: int) -> _Cut | None:
        leaving = np.flatnonzero(self._lull == from_lull)
        entering = np.flatnonzero(self._lull == to_lull)
        if not (len(leaving) and len(entering)):
            return None
        costs = self._costs[np.ix_(leaving, entering)]
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        return _Cut(float(costs[row, column]), int(leaving[row]), int(entering[column]))


def _cycles(cutter: _Cutter, peaks: Peaks) -> list[_Cycle]:
    """The runs of clear repeats that lead back into themselves, the best first."""
    cycles = []
    for first in range(len(peaks.frames)):
        for size in range(1, min(_MOST_REPEATS_A_CYCLE, len(peaks.frames) - first) + 1):
            own = slice(first, first + size)
            cut = cutter.best(first + size, first) if peaks.is_clear[own].all() else None
            if cut:
                smallness = 1 - peaks.sizes[own].min() / peaks.sizes.max()
                cycles.append(_Cycle(cut.cost / size + _SMALLNESS_COST * smallness, first, size, cut))
    return sorted(cycles)


def _spliced(clip: Motion, cuts: Sequence[_Cut], frames: slice, fade: int) -> Motion:
    """The clip played through these cuts in turn, each piece carrying on from where the last has got to."""
    pieces = []
    start = frames.start
    shift = np.zeros(3)
    for cut in cuts:
        if cut.leave > start:
            pieces.append(clip[start : cut.leave].moved(shift=shift))
        leaving = clip[cut.leave : cut.leave + fade].moved(shift=shift)
        shift = shift + (clip.root[cut.leave] - clip.root[cut.enter]) * HORIZONTAL
        pieces.append(crossfaded(leaving, clip[cut.enter : cut.enter + fade].moved(shift=shift)))
        start = cut.enter + fade
    return chained([*pieces, clip[start : max(frames.stop, start + 1)].moved(shift=shift)])


def _played(clip: Motion, peaks: Peaks, cutter: _Cutter, cycle: _Cycle, count: int, fade: int) -> Motion:
    """The clip's opening, the cycle as often as is needed, and its ending."""
    whole_cycles, peaks_over = divmod(count - 1, cycle.peak_count)
    lull_after = cycle.first_peak + peaks_over + 1
    last_lull = len(peaks.frames)
    opening = cutter.best(0, cycle.first_peak) if cycle.first_peak else None
    closing = cutter.best(lull_after, last_lull) if lull_after < last_lull else None

    # Where the clip has no room for one of those cuts, it starts or ends in the cycle's own lull.
    start = cycle.back_again.enter if cycle.first_peak and not opening else 0
    stop = len(clip)
    if lull_after < last_lull and not closing:
        stop = (peaks.frames[lull_after - 1] + peaks.frames[lull_after]) // 2
    cuts = [cut for cut in (opening, *[cycle.back_again] * whole_cycles, closing) if cut]
    return _spliced(clip, cuts, slice(start, stop), fade)


def _ending_soon(clip: Motion, prompt: str) -> Motion:
    """The clip less whatever it goes on to do long after its last repeat."""
    last_busy = np.flatnonzero(~lulls_in(peaks_in(clip, prompt)))[-1]
    stop = last_busy + round(_SETTLING_SECONDS * clip.fps)
    return clip[:stop] if stop < len(clip) else clip


def with_count(clip: Motion, prompt: str, count: int) -> Motion | None:
    """The clip with this many repeats, however long that makes it. None if it has no clear one."""
    if has_count(clip, prompt, count):
        return _ending_soon(clip, prompt)
    if len(clip) < _SHORTEST_SECONDS * clip.fps:
        return None
    clip = clip[: round(_MATERIAL_SECONDS * clip.fps)]
    fade = max(1, round(_FADE_SECONDS * clip.fps))
    peaks = peaks_in(clip, prompt)
    cutter = _Cutter(clip, peaks, fade)
    attempts = (
        _played(clip, peaks, cutter, cycle, count, fade) for cycle in _cycles(cutter, peaks)[:_CYCLES_TRIED]
    )
    rebuilt = next((attempt for attempt in attempts if has_count(attempt, prompt, count)), None)
    return rebuilt and _ending_soon(rebuilt, prompt)
