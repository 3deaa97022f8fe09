"""Spreading corrections over time, so that a change at one frame eases in and out of its neighbours."""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import linalg, ndimage

from . import quaternions

EXACT = 1e8
"""The weight, in `smoothest`, of a value that must be met."""
FIRM = 1e5
"""The weight of one that gives way only to an exact one."""


def smoothest(
    ease_frames: float,
    values: Float[np.ndarray, "*curves frames n"],
    weights: Float[np.ndarray, "*curves frames"],
    steps: Float[np.ndarray, "*curves frames-1 n"] | None = None,
    step_weights: Float[np.ndarray, "*curves frames-1"] | None = None,
) -> Float[np.ndarray, "*curves frames n"]:
    """The curves d that best take these values and frame-to-frame steps, and otherwise fade to zero.

    Minimises the weighted misses plus d^2 / e^4 + 2 d'^2 / e^2 + d''^2, where e is `ease_frames`: one
    pentadiagonal system, linear in the number of frames.
    """
    diagonal, next_to, second_next = bands = np.zeros((3, *weights.shape))
    right_side = values * weights[..., None]
    diagonal += weights + ease_frames**-4

    # Each first difference ties two neighbouring frames.
    ties = np.full_like(diagonal[..., 1:], 2 / ease_frames**2)
    if steps is not None and step_weights is not None:
        ties += step_weights
        right_side[..., 1:, :] += steps * step_weights[..., None]
        right_side[..., :-1, :] -= steps * step_weights[..., None]
    diagonal[..., 1:] += ties
    diagonal[..., :-1] += ties
    next_to[..., :-1] -= ties

    # Each second difference adds the outer product of (1, -2, 1) over three frames.
    diagonal[..., :-2] += 1
    diagonal[..., 1:-1] += 4
    diagonal[..., 2:] += 1
    next_to[..., :-2] -= 2
    next_to[..., 1:-1] -= 2
    second_next[..., :-2] += 1

    # No band reaches from one curve into the next, so all curves are solved as one long system.
    flat = linalg.solveh_banded(
        bands.reshape(3, -1), right_side.reshape(weights.size, -1), lower=True, check_finite=False
    )
    return flat.reshape(values.shape)


def eased_onto(
    rotations: Float[np.ndarray, "frames joints 4"],
    wanted: Float[np.ndarray, "frames joints 4"],
    mask: Bool[np.ndarray, "frames joints"],
    ease_frames: float,
) -> Float[np.ndarray, "frames joints 4"]:
    """`wanted` where the mask is set, and `rotations` eased towards it nearby."""
    moved = mask.any(0)
    if not moved.any():
        return rotations
    now = rotations[:, moved]
    goal = wanted[:, moved]
    known = mask[:, moved]
    misses = np.zeros((*known.shape, 3))
    misses[known] = quaternions.difference(now[known], goal[known])
    turns = smoothest(ease_frames, misses.swapaxes(0, 1), EXACT * known.T).swapaxes(0, 1)
    eased = quaternions.turned(now, turns)
    result = rotations.copy()
    result[:, moved] = np.where(known[..., None], goal, eased)
    return result


def smoothstep(share: np.ndarray) -> np.ndarray:
    """0 up to 0, 1 from 1 on, and an S between."""
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def share_between(values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    """0 at the first end and 1 at the second, smoothly."""
    start, end = ends
    return smoothstep((values - start) / (end - start))


def sides(
    hidden: Bool[np.ndarray, "frames n"],
) -> tuple[Int[np.ndarray, "frames n"], Int[np.ndarray, "frames n"]]:
    """The nearest seen frame at or before each entry (-1 if none), and at or after it (`frames` if none)."""
    index = np.arange(len(hidden))[:, None]
    before = np.maximum.accumulate(np.where(hidden, -1, index))
    after = np.minimum.accumulate(np.where(hidden, len(hidden), index)[::-1])[::-1]
    return before, after


def freedom(fixed: Bool[np.ndarray, "frames n"], ramp_frames: float) -> Float[np.ndarray, "frames n"]:
    """0 at fixed frames, rising smoothly to 1 away from them."""
    index = np.arange(len(fixed))[:, None]
    before, after = sides(~fixed)
    since = np.where(before < 0, np.inf, index - before)
    until = np.where(after == len(fixed), np.inf, after - index)
    return smoothstep(since / ramp_frames) * smoothstep(until / ramp_frames)


def bump(share: np.ndarray) -> np.ndarray:
    """Wendland's kernel: 1 at 0, smoothly 0 from 1 on, and positive definite."""
    return (1 - share).clip(0) ** 4 * (4 * share + 1)


def upper_envelope(
    values: Float[np.ndarray, " frames"], radius_frames: float
) -> Float[np.ndarray, " frames"]:
    """A smooth curve that is nowhere below `values`."""
    radius = max(1, round(radius_frames))
    window = np.hanning(2 * radius + 3)[1:-1]
    peaks = ndimage.maximum_filter1d(values, 2 * radius + 1, mode="nearest")
    return ndimage.convolve1d(peaks, window / window.sum(), mode="nearest")


def runs(flags: Bool[np.ndarray, " frames"]) -> list[slice]:
    """The stretches over which `flags` is set."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
