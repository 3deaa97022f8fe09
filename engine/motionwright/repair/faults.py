"""What detection finds: marks on frames and joints, and the list of faults that a user reads."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body.easing import runs
from ..body.jacobian import ROOT_SHIFT
from ..body.skeleton import JOINTS, PELVIS
from ..wire import repair as wire

KINDS: tuple[wire.FaultKind, ...] = ("gap", "frozen", "flip", "spike", "impossible")
"""The faults whose rotations are replaced. Where two overlap, the earlier in this list names them."""

Marks = Bool[np.ndarray, "frames joints+1"]
"""A column for each joint's rotation, then `ROOT_SHIFT` for the root's position."""


@dataclass(frozen=True)
class Fault:
    """Frames `start` to `end`, inclusive, of these joints."""

    kind: wire.FaultKind
    start: int
    end: int
    joints: tuple[str, ...]
    certain: bool = True
    """False for what is odd but may be meant. That is listed, and repaired only when asked for."""

    def __str__(self) -> str:
        doubt = "" if self.certain else " (may be meant, so it is left alone)"
        return f"Frames {self.start}-{self.end}: {self.kind} in {', '.join(self.joints)}{doubt}"

    def retimed(self, ratio: float) -> Self:
        """The fault at `ratio` times the frame rate, with every frame that blends in one of its own."""
        start = max(math.floor((self.start - 1) * ratio) + 1, 0)
        end = math.ceil((self.end + 1) * ratio) - 1
        return replace(self, start=start, end=max(start, end))

    def to_message(self) -> wire.Fault:
        return wire.Fault(
            kind=self.kind, start=self.start, end=self.end, joints=list(self.joints), certain=self.certain
        )


@dataclass(frozen=True, eq=False)
class Faults:
    marks: dict[wire.FaultKind, Marks]
    """The certain faults of each of `KINDS`."""
    doubts: dict[wire.FaultKind, Marks]
    """What may be meant."""
    lifts: Float[np.ndarray, " frames"]
    """How far the whole body is shifted up. That is taken off, and nothing is replaced for it."""

    @cached_property
    def _marked(self) -> Marks:
        return np.logical_or.reduce(list(self.marks.values()))

    @cached_property
    def mask(self) -> Bool[np.ndarray, "frames joints"]:
        """What `repair` replaces. A fault in the root's position counts as the pelvis's."""
        return _on_joints(self._marked)

    @property
    def root(self) -> Bool[np.ndarray, " frames"]:
        """Where the root's position is at fault."""
        return self._marked[:, ROOT_SHIFT]

    def __iter__(self) -> Iterator[Fault]:
        """The faults in order of time. Joints with the same fault at the same time come together."""
        found = [fault for kind, marks in self.marks.items() for fault in _listed(kind, marks, True)]
        found += [fault for kind, marks in self.doubts.items() for fault in _listed(kind, marks, False)]
        found += [Fault("shift", run.start, run.stop - 1, (JOINTS[PELVIS],)) for run in runs(self.lifts != 0)]
        return iter(sorted(found, key=lambda fault: fault.start))


def _on_joints(marks: Marks) -> Bool[np.ndarray, "frames joints"]:
    mask = marks[:, :ROOT_SHIFT].copy()
    mask[:, PELVIS] |= marks[:, ROOT_SHIFT]
    return mask


def _listed(kind: wire.FaultKind, marks: Marks, certain: bool) -> Iterator[Fault]:
    mask = _on_joints(marks)
    for run in runs(mask.any(1)):
        joints = tuple(JOINTS[joint] for joint in np.flatnonzero(mask[run].any(0)))
        yield Fault(kind, run.start, run.stop - 1, joints, certain)
