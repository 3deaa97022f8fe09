"""Filtering a motion over time."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from scipy import ndimage

from . import quaternions
from .motion import Motion


def _convolved(values: np.ndarray, kernel: Float[np.ndarray, " taps"]) -> np.ndarray:
    """Over the first axis, mirrored through both ends so that they stay where they are."""
    margin, rows = len(kernel) // 2, values.reshape(len(values), -1)
    padded = np.pad(rows, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return ndimage.convolve1d(padded, kernel / kernel.sum(), 0)[margin:-margin].reshape(values.shape)


def _bell(deviation: float, radius: int) -> Float[np.ndarray, " taps"]:
    return np.exp(-0.5 * (np.arange(-radius, radius + 1) / deviation) ** 2)


def gaussian_smoothed(
    values: Float[np.ndarray, "frames n"], deviation: float
) -> Float[np.ndarray, "frames n"]:
    return _convolved(values, _bell(deviation, max(1, round(4 * deviation))))


def filtered(
    motion: Motion, kernel: Float[np.ndarray, " taps"], share: Float[np.ndarray, " frames"] | float = 1.0
) -> Motion:
    """`share` is how much of the filter each frame takes."""
    root, rotations, weight = (
        motion.root,
        quaternions.continuous(motion.rotations),
        np.reshape(share, (-1, 1)),
    )
    return replace(
        motion,
        root=root + weight * (_convolved(root, kernel) - root),
        rotations=rotations + weight[..., None] * (_convolved(rotations, kernel) - rotations),
    )


def blurred_around(motion: Motion, frames: Int[np.ndarray, " n"], deviation: float, radius: int) -> Motion:
    """A Gaussian blur within `radius` of these frames, fading out over as many again. All are in frames."""
    if not len(frames):
        return motion
    distance = ndimage.distance_transform_edt(~np.isin(np.arange(len(motion)), frames))
    share = (1 + np.cos(np.pi * (distance / radius - 1).clip(0, 1))) / 2
    return filtered(motion, _bell(deviation, 6), share)
