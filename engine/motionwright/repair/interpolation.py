"""Bridging hidden stretches of a clip from the frames on either side, and finding those stretches."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body import quaternions
from ..body.easing import EXACT, sides, smoothest
from ..body.motion import Motion
from ..body.skeleton import PELVIS

_STIFFNESS_SECONDS = 0.1
"""A curve across a longer stretch than about this falls back to the straight line."""
_NO_FADING_SECONDS = 1e3
"""`smoothest` fades a curve to zero over its ease. One this long never does."""


def run_lengths(hidden: Bool[np.ndarray, "frames n"]) -> Int[np.ndarray, "frames n"]:
    """How many frames long the hidden stretch around each entry is; zero where it is seen."""
    before, after = sides(hidden)
    return (after - before - 1) * hidden


def _ends(values: np.ndarray, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The seen values on either side, held where a side has none, and the share of the way between them."""
    frames = len(hidden)
    seen_before, seen_after = sides(hidden)
    before = np.where(seen_before < 0, seen_after, seen_before)
    after = np.where(seen_after == frames, seen_before, seen_after)
    share = np.where(after > before, (np.arange(frames)[:, None] - before) / np.maximum(after - before, 1), 0)
    first = np.take_along_axis(values, before.clip(0, frames - 1)[..., None], 0)
    last = np.take_along_axis(values, after.clip(0, frames - 1)[..., None], 0)
    return first, last, share[..., None]


def straight_across(
    values: Float[np.ndarray, "frames n d"], hidden: Bool[np.ndarray, "frames n"]
) -> Float[np.ndarray, "frames n d"]:
    """Straight lines across what is hidden. A column that is never seen comes back as NaN."""
    first, last, share = _ends(values, hidden)
    return np.where(hidden.all(0)[:, None], np.nan, first + share * (last - first))


def interpolated(
    motion: Motion, hidden: Bool[np.ndarray, "frames joints"], lost_root: Bool[np.ndarray, " frames"]
) -> Motion:
    """The motion with slerp across hidden rotations, and a line where the root is lost.

    What is never seen comes back at rest.
    """
    if not (hidden.any() or lost_root.any()):
        return motion
    rotations = np.where(hidden.all(0)[:, None], quaternions.IDENTITY, motion.rotations)
    rotations = np.where(hidden[..., None], quaternions.slerp(*_ends(rotations, hidden)), rotations)
    root = straight_across(motion.root[:, None], lost_root[:, None])[:, 0]
    root = np.where(np.isnan(root), motion.rest_positions[PELVIS], root)
    return replace(motion, root=root, rotations=rotations)


def _least_acceleration(
    lines: Float[np.ndarray, "frames n d"], hidden: Bool[np.ndarray, "frames n"], fps: float
) -> Float[np.ndarray, "frames n d"]:
    weights = np.where(hidden, (_STIFFNESS_SECONDS * fps) ** -4, EXACT)
    curves = smoothest(_NO_FADING_SECONDS * fps, lines.swapaxes(0, 1), weights.T).swapaxes(0, 1)
    return np.where(hidden[..., None], curves, lines)


def curved(
    motion: Motion, hidden: Bool[np.ndarray, "frames joints"], lost_root: Bool[np.ndarray, " frames"]
) -> Motion:
    """As `interpolated`, but with the least acceleration, so that the speed at each end is kept."""
    line = interpolated(motion, hidden, lost_root)
    rotations = _least_acceleration(quaternions.continuous(line.rotations), hidden, motion.fps)
    root = _least_acceleration(line.root[:, None], lost_root[:, None], motion.fps)[:, 0]
    return replace(motion, root=root, rotations=np.where(hidden[..., None], rotations, motion.rotations))
