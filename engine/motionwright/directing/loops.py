"""Closing a clip into a cycle, at the model's frame rate."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.splicing import chained, crossfaded
from ..pins.goals import Goals
from .timeline import LEAD_IN, Performer

OVERLAP = 8
"""Frames past the cycle's end that fade into its start."""
_TEMPO_RANGE, _SEARCH_FRAMES = (0.72, 1.35), 24
_SEAMLESS_METRES, _BRIDGE_FRAMES = 0.045, 30
_STANDING_METRES, _STRAIGHT_WITHIN = 0.3, np.radians(20)


def frames_to_search(frames: int) -> int:
    """How much to generate so that `best_cycle` has cuts to choose from."""
    return frames + min(int(frames * (_TEMPO_RANGE[1] - 1)), _SEARCH_FRAMES) + _SEARCH_FRAMES + OVERLAP


def recurring(goals: Goals, frames: int) -> Goals:
    """The first frames' goals again in the overlap, wherever on the floor the cycle has got to."""
    early = goals.during(0, OVERLAP).delayed(frames)
    return replace(early, position_axes=early.position_axes & [False, True, False])


def _pose_distances(motion: Motion, rows: slice) -> Float[np.ndarray, "rows frames"]:
    """The root-mean-square distance between poses, place and heading aside, counting velocity as well."""
    facing = quaternions.yaw(-quaternions.heading(motion.rotations[:, :1]))
    places = quaternions.rotate(facing, motion.positions - motion.root[:, None] * (1, 0, 1))
    speeds = quaternions.rotate(facing, np.gradient(motion.positions, axis=0))
    poses = np.hstack([places, 2 * speeds]).reshape(len(motion), -1)
    squares = (poses**2).sum(1)
    return np.sqrt((squares[rows, None] + squares - 2 * poses[rows] @ poses.T).clip(0) / 22)


def period(motion: Motion) -> int | None:
    """The fewest frames after which the motion repeats itself closely, if it does."""
    distances = _pose_distances(motion, slice(None))
    by_lag = np.array([distances.diagonal(lag).mean() for lag in range(len(motion) * 2 // 3)])
    inner = by_lag[1:-1]
    dips = 1 + np.flatnonzero((inner < by_lag[:-2]) & (inner <= by_lag[2:]) & (inner < 0.5 * by_lag.mean()))
    return int(dips[0]) if len(dips) else None


def best_cycle(motion: Motion, frames: int) -> Motion:
    """The stretch whose ends match best, retimed to `frames`, with its overlap.

    A cut is marked down for changing the tempo, for turning and for leaving out the liveliest part.
    """
    start, end = np.ogrid[: min(_SEARCH_FRAMES + 1, len(motion)), : len(motion)]
    tempo = (end - start) / frames
    usable = (tempo >= _TEMPO_RANGE[0]) & (tempo <= _TEMPO_RANGE[1]) & (end + OVERLAP * tempo <= len(motion))
    effort = np.r_[0, np.square(np.diff(motion.positions, axis=0)).sum((1, 2)).cumsum()]
    liveliness = (effort[end] - effort[start]) / (effort[-1] + 1e-9)
    headings = np.unwrap(quaternions.heading(motion.rotations[:, 0]))
    cost = (
        _pose_distances(motion, slice(len(start)))
        + 0.1 * abs(tempo - 1)
        - 0.15 * liveliness / tempo.clip(0.1)
    )
    cost += 0.1 * abs(np.sin((headings[end] - headings[start]) / 2))
    first, last = np.unravel_index(np.where(usable, cost, np.inf).argmin(), cost.shape)
    cut = sample_at(motion, first + np.arange(frames + OVERLAP) * (last - first) / frames, motion.fps)
    return cut.centred().moved(headings[0] - headings[first])


def bridged(motion: Motion, performer: Performer, prompt: str, seed: int, goals: Goals) -> Motion:
    """If the ends differ, the last part is made again so that it arrives at the first frames."""
    frames = len(motion) - OVERLAP
    ends = chained([motion[:2], motion[frames : frames + 2]])
    turn = np.diff(quaternions.heading(ends.rotations[::2, 0]))[0]
    seamless = _pose_distances(ends, slice(1))[0, 2] < _SEAMLESS_METRES and _turn_cost(turn, frames) < 1
    if seamless or frames < 2 * LEAD_IN:
        return motion
    first = max(frames - _BRIDGE_FRAMES - LEAD_IN, frames // 3)
    tail = motion[first : first + LEAD_IN]
    arrival = performer.kept(motion[:OVERLAP], placed=False).delayed(frames - first)
    own = goals[goals.frame >= first + LEAD_IN].during(first, frames)
    (clip,) = performer.clips(
        prompt, len(motion) - first, [seed], [Goals.joined([performer.kept(tail), own, arrival])]
    )
    return chained([motion[:first], crossfaded(tail, clip[:LEAD_IN]), clip[LEAD_IN:]])


def _turn_cost(turn: float, frames: int) -> float:
    """Above 1, a turn is too fast to be taken out unseen."""
    return abs(np.angle(np.exp(1j * turn))) / (0.25 + 0.012 * frames)


def _unwound(motion: Motion, frames: int) -> Motion:
    """The net turn of a cycle taken out evenly, so that the next cycle sets off the same way."""
    turn = np.angle(np.exp(1j * np.diff(quaternions.heading(motion.rotations[[0, frames], 0]))[0]))
    spin, rotations = quaternions.yaw(-turn * np.arange(len(motion)) / frames), motion.rotations.copy()
    rotations[:, 0] = quaternions.multiply(spin, rotations[:, 0])
    steps = quaternions.rotate(spin[1:], np.diff(motion.root, axis=0))
    return replace(motion, root=np.r_[motion.root[:1], steps].cumsum(0), rotations=rotations)


def _evened(motion: Motion, frames: int) -> Motion:
    """What the ends' poses still differ by, made up at a steady rate over the cycle, which accelerates nothing."""
    end, start, share = motion[frames:], motion[:OVERLAP], np.arange(len(motion))[:, None] / frames
    turns = quaternions.difference(end.rotations, start.rotations).mean(0)
    rise = (start.root - end.root).mean(0) * (0, 1, 0)
    return replace(
        motion,
        root=motion.root + share * rise,
        rotations=quaternions.turned(motion.rotations, share[..., None] * turns),
    )


def closed(motion: Motion, tidy: bool) -> Motion:
    """The overlap faded into the start. With `tidy`, a nearly straight cycle is made to follow an axis."""
    frames = len(motion) - OVERLAP
    motion = _evened(_unwound(motion, frames) if tidy else motion, frames)
    stride = (motion.root[frames:] - motion.root[:OVERLAP]).mean(0) * (1, 0, 1)
    if np.linalg.norm(stride) < _STANDING_METRES:
        motion, stride = motion.moved(shift=-stride * np.arange(len(motion))[:, None] / frames), 0 * stride
    fade = min(OVERLAP, frames)
    seam = crossfaded(motion[frames : frames + fade].moved(shift=-stride), motion[:fade])
    loop = replace(chained([seam, motion[fade:frames]] if frames > fade else [seam]), stride=stride)
    if not tidy:
        return loop
    course = np.arctan2(stride[0], stride[2])
    off_axis = course - np.round(course / (np.pi / 2)) * np.pi / 2
    return loop.centred().moved(-off_axis * (abs(off_axis) < _STRAIGHT_WITHIN))
