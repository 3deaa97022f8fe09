"""Finding what is broken in a capture: gaps, spikes, flips, frozen stretches and impossible joint angles.

A fault is a break in a joint's velocity that its own neighbourhood does not explain, so motion that is merely
fast or upside down is left alone. The root is tested as a 23rd joint and reported as the pelvis.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.arrays import dot, unit
from ..body.easing import runs
from ..body.motion import Motion
from ..body.skeleton import ANKLES, COLLARS, ELBOWS, FPS, JOINTS, KNEES, PARENTS, TOES, WRISTS
from ..solve.limits import LOWER, UPPER
from .interpolation import interpolated
from .shifts import lifts_of, lowered

KINDS = ("gap", "frozen", "flip", "spike", "impossible")
ROOT = 22
_ROOT_RADIANS_PER_METRE = 3.0
_JUMP, _JUMP_OVER_UNREST = 0.28, 3.5
_SPIKE_SECONDS, _EDGE_SECONDS, _PAIRING_SECONDS, _HALF_FLIP = 0.15, 0.5, 2.0, 1.2
_STILL_SPEED, _FROZEN_SECONDS, _CATCH_UP, _ABRUPT_SPEED = 1e-3, 0.2, 0.08, 0.03
_LIMIT_MARGIN, _BACKWARDS, _STILL_WRONG = np.radians(60), np.radians(22), 0.5
_HINGES, _LOWER_ENDS = KNEES + ELBOWS, ANKLES + WRISTS
_BENDS = np.array([[0, 0, -1], [0, 0, -1], [0, 0, 1], [0, 0, 1]])
"""The way that each hinge's lower bone swings, in its upper bone's frame."""
_LEEWAY = np.ones(23)
_LEEWAY[TOES], _LEEWAY[COLLARS], _LEEWAY[ANKLES] = 5, 3, 1.2
"""Trackers swing these short bones about even in a good take, and it hardly shows."""


@dataclass(frozen=True)
class Fault:
    """Frames `start` to `end`, inclusive, of these joints."""

    kind: str
    start: int
    end: int
    joints: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Faults:
    marks: Bool[np.ndarray, "kinds frames 23"]
    lifts: Float[np.ndarray, " frames"]
    """How far the whole body is shifted up. That is taken off, and nothing is replaced for it."""

    @cached_property
    def mask(self) -> Bool[np.ndarray, "frames 22"]:
        """What `repair` should replace."""
        return _on_joints(self.marks.any(0))

    @property
    def root(self) -> Bool[np.ndarray, " frames"]:
        """Where the root's position is at fault."""
        return self.marks[..., ROOT].any(0)

    def __iter__(self) -> Iterator[Fault]:
        """In order of time. Joints with the same fault at the same time come together."""
        found = [
            Fault(kind, run.start, run.stop - 1, tuple(JOINTS[j] for j in np.flatnonzero(marks[run].any(0))))
            for kind, marks in zip(KINDS, _on_joints(self.marks), strict=True)
            for run in runs(marks.any(1))
        ]
        found += [Fault("shift", run.start, run.stop - 1, ("pelvis",)) for run in runs(self.lifts != 0)]
        return iter(sorted(found, key=lambda fault: fault.start))


def _on_joints(marks: Bool[np.ndarray, "*b 23"]) -> Bool[np.ndarray, "*b 22"]:
    return np.concatenate([marks[..., :1] | marks[..., ROOT:], marks[..., 1:ROOT]], -1)


def _jumps(steps: Float[np.ndarray, "steps 23 3"], fps: float) -> tuple[np.ndarray, np.ndarray]:
    """By how much each step departs from those around it, and that as a multiple of what would be natural."""
    jumps = steps - ndimage.median_filter(steps, (5, 1, 1), mode="mirror")
    size = np.linalg.norm(jumps, axis=-1)
    bends = np.linalg.norm(np.diff(steps, axis=0, prepend=steps[1:2]), axis=-1)
    unrest = ndimage.median_filter(bends, (13, 1), mode="mirror")
    return jumps, size / (_LEEWAY * _JUMP * min(1, FPS / fps) ** 0.25 + _JUMP_OVER_UNREST * unrest)


def _way_back(jumps: Float[np.ndarray, "steps 3"], score: np.ndarray, at: int, others: range) -> int | None:
    """The nearest of the other steps that undoes the jump at this one."""
    steps = np.array(others, int)
    steps = steps[score[steps] > 0.5]
    left = np.linalg.norm(
        quaternions.difference(quaternions.exp(-jumps[at]), quaternions.exp(jumps[steps])), axis=-1
    )
    undoing = steps[left < 0.6 * np.linalg.norm(jumps[at])]
    return int(undoing[0]) if len(undoing) else None


def _excursions(jumps: Float[np.ndarray, "steps 3"], score: np.ndarray, fps: float) -> Iterator[slice]:
    """The frames between each jump and its way back; for a jump that stays, the frames around it."""
    count, done, near = len(score), -1, max(1, round(_SPIKE_SECONDS * fps))
    for at in np.flatnonzero(score > 1).tolist():
        if at <= done:
            continue
        reach = round(_PAIRING_SECONDS * fps * (10 if np.linalg.norm(jumps[at]) > _HALF_FLIP else 1))
        ahead = _way_back(jumps, score, at, range(at + 1, min(at + reach, count)))
        behind = _way_back(jumps, score, at, range(at - 1, max(at - reach, done), -1))
        following = at + 1 + np.flatnonzero(score[at + 1 : at + reach // 2] > 1)
        if behind is not None and (ahead is None or at - behind < ahead - at):
            first, done = behind, at
        elif ahead is not None:
            first, done = at, ahead
        elif len(following) and following[0] < at + _PAIRING_SECONDS * fps:
            first, done = at, following[0]
        elif at < min(_EDGE_SECONDS * fps, count / 2):
            first, done = -1, at
        elif count - at < _EDGE_SECONDS * fps:
            first, done = at, count
        else:
            first, done = max(at - near, -1), at + near
        yield slice(first + 1, done + 1)


def _frozen(steps: Float[np.ndarray, "steps 23 3"], fps: float) -> Bool[np.ndarray, "frames 23"]:
    """Joints that stop dead and then catch up at once, or that stop dead together. A keyed hold eases in and out."""
    size = np.linalg.norm(steps, axis=-1)
    around = np.pad(size, ((2, 3), (0, 0)))
    holds: dict[tuple[int, int], list[int]] = {}
    for joint in range(23):
        for run in runs(size[:, joint] < _STILL_SPEED / fps):
            if _FROZEN_SECONDS * fps <= run.stop - run.start < len(size):
                holds.setdefault((run.start, run.stop), []).append(joint)
    marks = np.zeros((len(size) + 1, 23), bool)
    for (start, stop), joints in holds.items():
        earlier, last = around[start : start + 2, joints]
        leap, after, later = around[stop + 2 : stop + 5, joints]
        catching_up = (leap > _CATCH_UP + 2 * np.maximum(after, later)) & ~np.isin(joints, TOES)
        abrupt = (last * fps > _ABRUPT_SPEED) & (last > 0.6 * earlier) | (leap > 0.02 + 3 * after)
        if catching_up.any() or abrupt.sum() >= 2:
            marks[start + 1 : stop + 1, joints] = True
    return marks


def _impossible(motion: Motion) -> Bool[np.ndarray, "frames 23"]:
    """Far past a limit, and from there outwards in time for as long as it is clearly past.

    Rigs differ in which bone carries a limb's twist, so hinges and wrists are judged by where they point.
    """
    vectors = quaternions.log(motion.rotations)
    vectors[:, WRISTS, 0] = 0
    excess = np.maximum(LOWER - vectors, vectors - UPPER).max(-1) / (_LEEWAY[:ROOT] * _LIMIT_MARGIN)
    bones = unit(quaternions.rotate(motion.rotations[:, _HINGES], motion.offsets[..., _LOWER_ENDS, :]))
    # What holds for most of a clip is the rig's own convention.
    excess[:, (excess > _STILL_WRONG).mean(0) > 0.5] = 0
    excess[:, _HINGES] = -dot(bones, _BENDS)[..., 0] / np.sin(_BACKWARDS)
    marks = ndimage.binary_propagation(excess > 1, np.ones((3, 1), bool), excess > _STILL_WRONG)
    return np.pad(marks, ((0, 0), (0, 1)))


def _steps(root: np.ndarray, rotations: np.ndarray) -> Float[np.ndarray, "steps 23 3"]:
    travel = np.diff(root, axis=0)[:, None] * _ROOT_RADIANS_PER_METRE
    return np.hstack([quaternions.difference(rotations[:-1], rotations[1:]), travel])


def detect(motion: Motion) -> Faults:
    marks = np.zeros((len(KINDS), len(motion), 23), bool)
    gap, frozen, flip, spike, impossible = marks
    gap[:, :ROOT], gap[:, ROOT] = motion.lost_rotations, motion.lost_root
    whole = interpolated(motion, gap[:, :ROOT], gap[:, ROOT])
    impossible[:], lifts = _impossible(whole), np.zeros(len(motion))
    if len(motion) > 3:
        lifts = lifts_of(whole)
        whole = lowered(whole, lifts)
        steps = _steps(whole.root, whole.rotations)
        frozen[:] = _frozen(steps, motion.fps)
        jumps, score = _jumps(steps, motion.fps)
        # A joint that only makes up for its parent stays calm in the world, and is at fault if the parent is.
        in_world = _jumps(_steps(whole.root, whole.world_rotations), motion.fps)[1]
        for joint, parent in list(enumerate(PARENTS))[1:]:
            score[:, joint] = np.minimum(
                score[:, joint], np.maximum(1.3 * in_world[:, joint], score[:, parent])
            )
        explained = gap | frozen
        score[explained[1:] | explained[:-1]] = 0
        for joint in range(23):
            for frames in _excursions(jumps[:, joint], score[:, joint], motion.fps):
                brief = frames.stop - frames.start <= 2 * max(1, round(_SPIKE_SECONDS * motion.fps))
                (spike if brief else flip)[frames, joint] = True
    return Faults(marks & (marks.cumsum(0, np.int8) == 1), lifts)
