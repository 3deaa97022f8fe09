"""Bridging hidden stretches of a clip from the frames on either side, and finding those stretches."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body import quaternions
from ..body.easing import EXACT, sides, smoothest
from ..body.motion import Motion

_STIFFNESS_SECONDS = 0.1
"""A curve across a longer stretch than about this falls back to the straight line."""


def run_lengths(hidden: Bool[np.ndarray, "frames n"]) -> Int[np.ndarray, "frames n"]:
    """How many frames long the hidden stretch around each entry is; zero where it is seen."""
    before, after = sides(hidden)
    return (after - before - 1) * hidden


def _ends(values: np.ndarray, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The seen values on either side, held where a side has none, and the share of the way between them."""
    (before, after), frames = sides(hidden), len(hidden)
    before, after = np.where(before < 0, after, before), np.where(after == frames, before, after)
    share = (np.arange(frames)[:, None] - before) / np.maximum(after - before, 1) * (after > before)
    first, last = (
        np.take_along_axis(values, side.clip(0, frames - 1)[..., None], 0) for side in (before, after)
    )
    return first, last, share[..., None]


def straight_across(
    values: Float[np.ndarray, "frames n d"], hidden: Bool[np.ndarray, "frames n"]
) -> np.ndarray:
    """Straight lines across what is hidden. A column that is never seen comes back as NaN."""
    first, last, share = _ends(values, hidden)
    return np.where(hidden.all(0)[:, None], np.nan, first + share * (last - first))


def interpolated(
    motion: Motion, hidden: Bool[np.ndarray, "frames 22"], adrift: Bool[np.ndarray, " frames"]
) -> Motion:
    """Slerp across hidden rotations and a line where the root is adrift. What is never seen comes back at rest."""
    rotations = np.where(hidden.all(0)[:, None], quaternions.IDENTITY, motion.rotations)
    rotations = np.where(hidden[..., None], quaternions.slerp(*_ends(rotations, hidden)), rotations)
    root = straight_across(motion.root[:, None], adrift[:, None])[:, 0]
    return replace(motion, root=np.where(np.isnan(root), motion.rest_positions[0], root), rotations=rotations)


def curved(
    motion: Motion, hidden: Bool[np.ndarray, "frames 22"], adrift: Bool[np.ndarray, " frames"]
) -> Motion:
    """As `interpolated`, but with the least acceleration, so that the speed at each end is kept."""
    line = interpolated(motion, hidden, adrift)
    values = np.hstack([quaternions.continuous(line.rotations), np.pad(line.root, ((0, 0), (0, 1)))[:, None]])
    unknown = np.column_stack([hidden, adrift])
    weights = np.where(unknown, (_STIFFNESS_SECONDS * motion.fps) ** -4, EXACT)
    curves = smoothest(1e3 * motion.fps, values.swapaxes(0, 1), weights.T).swapaxes(0, 1)
    rotations = np.where(hidden[..., None], curves[:, :22], motion.rotations)
    return replace(
        motion, root=np.where(adrift[:, None], curves[:, 22, :3], motion.root), rotations=rotations
    )
