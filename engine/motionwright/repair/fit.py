"""Noisy joint positions with gaps to smooth motion on a rigid skeleton."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from ..body.contacts import detect_contacts
from ..body.floor import grounded
from ..body.motion import Motion, check_fps
from ..body.skeleton import CONTACT_JOINTS
from ..errors import InputError
from ..progress import Progress, part, silent
from .banded import Term
from .first_guess import first_guess
from .interpolation import straight_across
from .noise import body_scale, position_noise, proportions
from .prior import Moments
from .smoother import Evidence, smooth
from .windows import windowed

MAX_FRAMES = 500_000
_LEAST_NOISE, _OUTLIER_DEVIATIONS, _OUTLIER_METRES = 0.001, 4.0, 0.05
_CLEAN, _GRIPPED_SPEED, _LOCK = 0.003, 0.1, 1e6
_SMALLEST_BODY, _LARGEST_BODY, _OUT_OF_REACH = 0.3, 3.0, 2.5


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
    middle = np.ma.median(np.ma.masked_invalid(points), 1, keepdims=True).filled(0)
    points[abs(points - middle).max(-1) > _OUT_OF_REACH * scale] = np.nan
    return points


def _seen_positions(
    points: Float[np.ndarray, "frames 22 3"],
    noise: float,
    contacts: Bool[np.ndarray, "frames 4"] | None = None,
) -> Evidence:
    """A Cauchy loss, so that a marker that jumps away is let go. Feet are locked through their contacts."""
    tolerance, locks = _OUTLIER_DEVIATIONS * noise + _OUTLIER_METRES, np.zeros((len(points) - 1, 22))
    if contacts is not None:
        locks[:, CONTACT_JOINTS] = _LOCK * (contacts[1:] & contacts[:-1])

    def evidence(motion: Motion) -> tuple[list[Term], list[Term]]:
        error, steps = motion.positions - points, np.diff(motion.positions, axis=0)
        weight = 1 / noise**2 / (1 + (error**2).sum(-1) / tolerance**2)
        seen = Term(0, np.nan_to_num(error).reshape(-1, 66), np.nan_to_num(weight).repeat(3, 1))
        return [seen, Term(1, steps.reshape(-1, 66), locks.repeat(3, 1) * motion.fps)], []

    return evidence


def _gripped(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    """The fit all but stops a foot that is down, so one that still moves is rolling or gliding, and is left to."""
    steps = np.diff(motion.positions[:, CONTACT_JOINTS], axis=0)
    still = np.linalg.norm(steps, axis=-1) * motion.fps < _GRIPPED_SPEED
    low = detect_contacts(grounded(motion)[0])
    return low & (np.pad(still, ((1, 0), (0, 0))) | np.pad(still, ((0, 1), (0, 0))))


def fit_skeleton(
    moments: Moments,
    positions: ArrayLike,
    fps: float,
    *,
    body: Float[np.ndarray, "22 3"] | None = None,
    noise: float | None = None,
    plant: bool = False,
    progress: Progress = silent,
) -> Motion:
    """The noise (metres on each axis) and body are measured unless given."""
    check_fps(fps)
    points = checked_positions(positions)
    if noise is not None and not 0 <= noise <= 1:
        raise InputError(f"The noise must be between 0 and 1 metre, not {noise}.")
    deviation = max(position_noise(points) if noise is None else noise, _LEAST_NOISE)
    offsets = proportions(points, deviation, fps) if body is None else body
    typical = moments.typical(offsets, fps)
    filled = straight_across(points, np.isnan(points[..., 0]))
    start = first_guess(gaussian_filter1d(filled, 0.4 * fps * deviation**0.5, 0, mode="nearest"), typical)

    def pass_over(motion: Motion, iterations: int, stage: Progress) -> Motion:
        def treat(frames: slice) -> Motion:
            piece = motion[frames]
            return smooth(
                piece, _seen_positions(points[frames], deviation, piece.contacts), moments, iterations
            )

        return replace(windowed(motion, treat, stage), contacts=motion.contacts)

    motion = pass_over(start, 6, part(progress, 0, 0.7))
    if not plant or deviation < _CLEAN or len(motion) == 1:
        return motion
    return pass_over(replace(motion, contacts=_gripped(motion)), 2, part(progress, 0.7, 1))
