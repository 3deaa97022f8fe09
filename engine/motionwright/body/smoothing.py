"""Filtering a motion over time."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage

from . import quaternions
from .motion import Motion

_BELL_DEVIATIONS = 4
"""How far out a Gaussian kernel is cut."""
_LOW_PASS = np.array([-1, 4, 10, 4, -1]) / 16
"""Passes 96% at 0.15 of the frame rate, which at 20 fps is a sprint's steps, and nothing at half of it."""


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


def _buzz_in(values: Float[np.ndarray, "frames ... n"], largest: Float[np.ndarray, " frames"]) -> np.ndarray:
    """The values' fastest wobble where it stays well under `largest`, and next to none of it where it goes over."""
    wobble = values - _convolved(values, _LOW_PASS)
    size = ndimage.maximum_filter1d(np.linalg.norm(wobble, axis=-1, keepdims=True), 3, 0)
    return wobble / (1 + (size / largest.reshape(-1, *[1] * (values.ndim - 1))) ** 2)


def without_buzz(
    motion: Motion, metres: float, radians: float, of_any_size: Bool[np.ndarray, " frames"]
) -> Motion:
    """The motion less its fastest wobble, wherever that is smaller than these. The snap of a punch is larger.

    On the frames marked `of_any_size` all of it goes.
    """
    scale = np.where(of_any_size, np.inf, 1)
    rotations = quaternions.continuous(motion.rotations)
    return replace(
        motion,
        root=motion.root - _buzz_in(motion.root, metres * scale),
        rotations=rotations
        - _buzz_in(rotations, radians / 2 * scale),  # A quaternion moves by half its turn.
    )


def blurred_around(
    motion: Motion, frames: Int[np.ndarray, " n"], deviation_seconds: float, radius_seconds: float
) -> Motion:
    """The motion with a Gaussian blur within the radius of these frames, fading out over as far again."""
    if not len(frames):
        return motion
    seconds_away = ndimage.distance_transform_edt(~np.isin(np.arange(len(motion)), frames)) / motion.fps
    faded = (seconds_away / radius_seconds - 1).clip(0, 1)
    share = (1 + np.cos(np.pi * faded[:, None])) / 2
    kernel = _bell(deviation_seconds * motion.fps)
    rotations = quaternions.continuous(motion.rotations)
    return replace(
        motion,
        root=motion.root + share * (_convolved(motion.root, kernel) - motion.root),
        rotations=rotations + share[..., None] * (_convolved(rotations, kernel) - rotations),
    )
