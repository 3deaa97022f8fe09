"""Finding what is broken in a capture: gaps, spikes, flips, frozen stretches, impossible angles and shifts."""

import numpy as np
from jaxtyping import Bool

from ..body.motion import Motion
from ..wire.repair import FaultKind
from .breaks import Breaks
from .cycles import Unrolled
from .faults import KINDS, Fault, Faults, Marks
from .flips import find_flips
from .freezes import find_freezes
from .impossible import find_impossible
from .interpolation import interpolated, run_lengths
from .masks import check_human
from .shifts import find_lifts, lowered
from .spikes import SPIKE_SECONDS, find_spikes
from .steps import stepped_keys, steps_of

__all__ = ["KINDS", "Fault", "Faults", "detect"]

_FEWEST_FRAMES = 4
"""A shorter clip says nothing about velocities."""

MarksByKind = dict[FaultKind, Marks]


def _steps_touching(marks: Marks) -> Bool[np.ndarray, "steps joints+1"]:
    return marks[:-1] | marks[1:]


def _faults_in_time(motion: Motion, gaps: Marks) -> tuple[MarksByKind, MarksByKind]:
    """The freezes, flips and spikes of a motion whose gaps are bridged, and those that may be meant."""
    steps = steps_of(motion)
    frozen, stopping = find_freezes(steps, motion.fps)
    explained = _steps_touching(gaps | frozen) | stepped_keys(steps, motion.fps)
    breaks = Breaks.of(motion, steps, explained)
    flipped, staying = find_flips(breaks)
    away = flipped | find_spikes(breaks)
    is_brief = run_lengths(away) <= max(1, round(SPIKE_SECONDS * motion.fps))
    marks: MarksByKind = {"frozen": frozen, "flip": away & ~is_brief, "spike": away & is_brief}
    return marks, {"frozen": stopping, "spike": staying}


def _each_marked_once(marks: MarksByKind, doubts: MarksByKind) -> tuple[MarksByKind, MarksByKind]:
    """The marks less those of an earlier kind, and the doubts less all of the marks."""
    taken = np.zeros_like(marks["gap"])
    certain = {}
    for kind in KINDS:
        certain[kind] = marks.get(kind, False) & ~taken
        taken |= certain[kind]
    return certain, {kind: doubt & ~taken for kind, doubt in doubts.items()}


def detect(motion: Motion) -> Faults:
    """The motion's faults. A loop is searched across its seam."""
    check_human(motion)
    unrolled = Unrolled(motion)
    whole = unrolled.motion
    gaps = np.column_stack([whole.lost_rotations, whole.lost_root])
    whole = interpolated(whole, whole.lost_rotations, whole.lost_root)

    marks: MarksByKind = {"gap": gaps}
    doubts: MarksByKind = {}
    marks["impossible"], doubts["impossible"] = find_impossible(whole)
    lifts = np.zeros(len(whole))
    if len(whole) >= _FEWEST_FRAMES:
        lifts = find_lifts(whole)
        marks_in_time, doubts_in_time = _faults_in_time(lowered(whole, lifts), gaps)
        marks |= marks_in_time
        doubts |= doubts_in_time

    marks, doubts = _each_marked_once(marks, doubts)
    return Faults(
        {kind: found[unrolled.middle] for kind, found in marks.items()},
        {kind: found[unrolled.middle] for kind, found in doubts.items()},
        lifts[unrolled.middle],
    )
