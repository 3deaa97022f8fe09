"""Filtering a motion over time."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from scipy import ndimage

from . import quaternions
from .motion import Motion


def filtered(
    motion: Motion, kernel: Float[np.ndarray, " taps"], share: Float[np.ndarray, " frames"] | None = None
) -> Motion:
    """Mirrored through both ends, so that they stay where they are. `share` is how much of it each frame takes."""
    margin, weights = len(kernel) // 2, np.ones(len(motion)) if share is None else share

    def apply(values: np.ndarray) -> np.ndarray:
        rows = values.reshape(len(values), -1)
        padded = np.pad(rows, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
        smooth = ndimage.convolve1d(padded, kernel / kernel.sum(), 0)[margin:-margin]
        return (rows + weights[:, None] * (smooth - rows)).reshape(values.shape)

    return replace(motion, root=apply(motion.root), rotations=apply(quaternions.continuous(motion.rotations)))


def blurred_around(motion: Motion, frames: Int[np.ndarray, " n"], deviation: float, radius: int) -> Motion:
    """A Gaussian blur within `radius` of these frames, fading out over as many again. All are in frames."""
    if not len(frames):
        return motion
    distance = ndimage.distance_transform_edt(~np.isin(np.arange(len(motion)), frames))
    share = (1 + np.cos(np.pi * (distance / radius - 1).clip(0, 1))) / 2
    return filtered(motion, np.exp(-0.5 * (np.arange(-6, 7) / deviation) ** 2), share)
