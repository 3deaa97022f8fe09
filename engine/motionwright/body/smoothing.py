"""Filtering a motion over time."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from scipy import ndimage

from . import quaternions
from .motion import Motion

_BELL_DEVIATIONS = 4
"""How far out a Gaussian kernel is cut."""


def _convolved(values: np.ndarray, kernel: Float[np.ndarray, " taps"]) -> np.ndarray:
    """The values filtered over the first axis, mirrored through both ends so that those stay where they are."""
    margin = len(kernel) // 2
    rows = values.reshape(len(values), -1)
    padded = np.pad(rows, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return ndimage.convolve1d(padded, kernel / kernel.sum(), 0)[margin:-margin].reshape(values.shape)


def _bell(deviation_frames: float) -> Float[np.ndarray, " taps"]:
    radius = max(1, round(_BELL_DEVIATIONS * deviation_frames))
    return np.exp(-0.5 * (np.arange(-radius, radius + 1) / deviation_frames) ** 2)


def gaussian_smoothed(
    values: Float[np.ndarray, "frames n"], deviation_frames: float
) -> Float[np.ndarray, "frames n"]:
    return _convolved(values, _bell(deviation_frames))


def filtered(
    motion: Motion, kernel: Float[np.ndarray, " taps"], share: Float[np.ndarray, " frames"] | float = 1.0
) -> Motion:
    """The motion convolved with the kernel. `share` is how much of the filter each frame takes."""
    rotations = quaternions.continuous(motion.rotations)
    weight = np.reshape(share, (-1, 1))
    return replace(
        motion,
        root=motion.root + weight * (_convolved(motion.root, kernel) - motion.root),
        rotations=rotations + weight[..., None] * (_convolved(rotations, kernel) - rotations),
    )


def blurred_around(
    motion: Motion, frames: Int[np.ndarray, " n"], deviation_seconds: float, radius_seconds: float
) -> Motion:
    """The motion with a Gaussian blur within the radius of these frames, fading out over as far again."""
    if not len(frames):
        return motion
    seconds_away = ndimage.distance_transform_edt(~np.isin(np.arange(len(motion)), frames)) / motion.fps
    faded = (seconds_away / radius_seconds - 1).clip(0, 1)
    return filtered(motion, _bell(deviation_seconds * motion.fps), (1 + np.cos(np.pi * faded)) / 2)
