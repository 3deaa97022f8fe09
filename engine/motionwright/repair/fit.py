"""Noisy joint positions with gaps to smooth motion on a rigid skeleton."""

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from ..body.motion import Motion, check_fps
from ..errors import InputError
from ..progress import Progress, silent
from .banded import Term
from .first_guess import first_guess
from .interpolation import bridged
from .noise import body_scale, position_noise, proportions
from .prior import Moments
from .smoother import Evidence, smooth
from .windows import windowed

MAX_FRAMES = 500_000
_LEAST_NOISE, _OUTLIER_DEVIATIONS, _OUTLIER_METRES = 0.001, 4.0, 0.05
_SMALLEST_BODY, _LARGEST_BODY = 0.3, 3.0


def checked_positions(positions: ArrayLike) -> Float[np.ndarray, "frames 22 3"]:
    """With NaN in all three coordinates of a joint that is unseen."""
    try:
        points = np.array(positions, float, ndmin=3)
    except (TypeError, ValueError) as error:
        raise InputError(f"Joint positions must be an array of numbers ({error}).") from error
    if points.shape[1:] != (22, 3) or not 1 <= len(points) <= MAX_FRAMES:
        raise InputError(
            f"Joint positions must have shape (frames, 22, 3) with 1 to {MAX_FRAMES} frames, not {points.shape}."
        )
    points[~np.isfinite(points).all(-1)] = np.nan
    if np.isfinite(points[..., 0]).any(0).sum() < 3:
        raise InputError("Fewer than three joints are ever seen, which is too few to fit a body to.")
    if not _SMALLEST_BODY <= (scale := body_scale(points)) <= _LARGEST_BODY:
        raise InputError(
            f"The limbs are {scale:.3g} times as long as a person's. Give positions in metres, in SMPL's joint order."
        )
    return points


def _seen_positions(points: Float[np.ndarray, "frames 22 3"], noise: float) -> Evidence:
    """A Cauchy loss, so that a marker that jumps away is let go."""
    tolerance = _OUTLIER_DEVIATIONS * noise + _OUTLIER_METRES

    def evidence(motion: Motion) -> tuple[list[Term], list[Term]]:
        error = motion.positions - points
        weight = 1 / noise**2 / (1 + (error**2).sum(-1) / tolerance**2)
        return [Term(0, np.nan_to_num(error).reshape(-1, 66), np.nan_to_num(weight).repeat(3, 1))], []

    return evidence


def fit_skeleton(
    moments: Moments,
    positions: ArrayLike,
    fps: float,
    *,
    body: Float[np.ndarray, "22 3"] | None = None,
    noise: float | None = None,
    progress: Progress = silent,
) -> Motion:
    """The fit alone, with no planting. The noise (metres on each axis) and body are measured unless given."""
    check_fps(fps)
    points = checked_positions(positions)
    if noise is not None and not 0 <= noise <= 1:
        raise InputError(f"The noise must be between 0 and 1 metre, not {noise}.")
    noise = max(position_noise(points) if noise is None else noise, _LEAST_NOISE)
    offsets = proportions(points, noise) if body is None else body
    typical = moments.typical(offsets, fps)
    filled = bridged(points, np.isnan(points[..., 0]))
    start = first_guess(gaussian_filter1d(filled, 0.4 * fps * noise**0.5, 0, mode="nearest"), typical)
    return windowed(
        start, lambda frames: smooth(start[frames], _seen_positions(points[frames], noise), moments), progress
    )
