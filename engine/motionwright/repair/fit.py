"""Noisy joint positions with gaps to smooth motion on a rigid skeleton."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from ..body.contacts import detect_contacts
from ..body.floor import grounded
from ..body.motion import Motion, check_fps
from ..body.skeleton import CONTACT_JOINTS, JOINT_COUNT
from ..errors import InputError
from ..progress import Progress, part, silent
from .banded import Term
from .expectations import flat
from .first_guess import first_guess
from .interpolation import straight_across
from .noise import Positions, body_scale, position_noise
from .performer import performer_offsets
from .prior import Moments
from .smoother import Evidence, smooth
from .windows import windowed

MAX_FRAMES = 500_000
_FEWEST_JOINTS = 3
"""Fewer leave the body free to spin."""
_BODY_SCALES = (0.3, 3.0)
"""Of the default body. Outside these, the unit or the joints' order is wrong."""
_OUT_OF_REACH_METRES = 2.5
"""No joint of the default body is further from the middle of the others."""
_LEAST_NOISE_METRES = 0.001
"""Keeps the weights finite for exact positions."""
_CLEAN_METRES = 0.003
"""With less noise than this, the feet are left as they were recorded."""
_OUTLIER_DEVIATIONS = 4.0
"""The Cauchy loss lets go of a marker at this many times the noise, plus `_OUTLIER_METRES`."""
_OUTLIER_METRES = 0.05
"""About how far a skeleton of other proportions is from a good marker."""
_FIRST_BLUR_SECONDS = 0.4
"""Times the root of the noise in metres: how much the positions are blurred for the first guess."""
_STUCK_SPEED = 0.1
"""Metres a second. The fit all but stops a foot that is down, so a faster one is rolling or gliding."""
_LOCK_WEIGHT = 1e6
"""Against a planted foot's motion."""
_FREE_ITERATIONS = 6
_PLANTED_ITERATIONS = 2


def checked_positions(positions: ArrayLike) -> Positions:
    """The positions, with NaN in all three coordinates of a joint that is unseen or far out of reach."""
    try:
        points = np.array(positions, float, ndmin=3)
    except (TypeError, ValueError) as error:
        raise InputError(f"Joint positions must be an array of numbers ({error}).") from error
    if points.shape[1:] != (JOINT_COUNT, 3) or not 1 <= len(points) <= MAX_FRAMES:
        raise InputError(
            f"Joint positions must have shape (frames, {JOINT_COUNT}, 3) with 1 to {MAX_FRAMES} frames, "
            f"not {points.shape}."
        )
    points[~np.isfinite(points).all(-1)] = np.nan
    scale = body_scale(points)
    if not _BODY_SCALES[0] <= scale <= _BODY_SCALES[1]:
        raise InputError(
            f"The limbs are {scale:.3g} times as long as a person's. Give positions in metres, in SMPL's joint order."
        )
    middle = np.ma.median(np.ma.masked_invalid(points), 1, keepdims=True).filled(0)
    points[abs(points - middle).max(-1) > _OUT_OF_REACH_METRES * scale] = np.nan
    if np.isfinite(points[..., 0]).any(0).sum() < _FEWEST_JOINTS:
        raise InputError("Fewer than three joints are ever seen, which is too few to fit a body to.")
    return points


def _seen_positions(
    points: Positions, noise: float, contacts: Bool[np.ndarray, "frames 4"] | None
) -> Callable[[Motion], Evidence]:
    """A Cauchy loss, so that a marker that jumps away is let go. Feet are locked through their contacts."""
    tolerance = _OUTLIER_DEVIATIONS * noise + _OUTLIER_METRES
    locks = np.zeros((len(points) - 1, JOINT_COUNT))
    if contacts is not None:
        locks[:, CONTACT_JOINTS] = _LOCK_WEIGHT * (contacts[1:] & contacts[:-1])

    def evidence(motion: Motion) -> Evidence:
        errors = motion.positions - points
        weights = 1 / noise**2 / (1 + (errors**2).sum(-1) / tolerance**2)
        seen = Term(0, flat(np.nan_to_num(errors)), np.nan_to_num(weights).repeat(3, 1))
        planted = Term(1, flat(np.diff(motion.positions, axis=0)), locks.repeat(3, 1) * motion.fps)
        return Evidence(on_positions=[seen, planted])

    return evidence


def _stuck_feet(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    """The contacts in which the foot is all but still."""
    steps = np.diff(motion.positions[:, CONTACT_JOINTS], axis=0)
    still = np.linalg.norm(steps, axis=-1) * motion.fps < _STUCK_SPEED
    still_beside = np.pad(still, ((1, 0), (0, 0))) | np.pad(still, ((0, 1), (0, 0)))
    on_floor, _lift = grounded(motion)
    return detect_contacts(on_floor) & still_beside


def fit_skeleton(
    moments: Moments,
    positions: ArrayLike,
    fps: float,
    *,
    body: Float[np.ndarray, "joints 3"] | None = None,
    noise: float | None = None,
    plant: bool = False,
    progress: Progress = silent,
) -> Motion:
    """The likeliest motion behind the positions. The noise (metres on each axis) and body are measured unless given."""
    check_fps(fps)
    points = checked_positions(positions)
    if noise is not None and not 0 <= noise <= 1:
        raise InputError(f"The noise must be between 0 and 1 metre, not {noise}.")
    deviation = max(position_noise(points) if noise is None else noise, _LEAST_NOISE_METRES)
    offsets = performer_offsets(points, deviation, fps) if body is None else body

    bridged = straight_across(points, np.isnan(points[..., 0]))
    blurred = gaussian_filter1d(bridged, _FIRST_BLUR_SECONDS * fps * np.sqrt(deviation), 0, mode="nearest")
    start = first_guess(blurred, moments.typical(offsets, fps))

    def smoothed(motion: Motion, iterations: int, stage: Progress) -> Motion:
        def treat(frames: slice) -> Motion:
            piece = motion[frames]
            return smooth(
                piece, _seen_positions(points[frames], deviation, piece.contacts), moments, iterations
            )

        return replace(windowed(motion, treat, stage), contacts=motion.contacts)

    motion = smoothed(start, _FREE_ITERATIONS, part(progress, 0, 0.7))
    if not plant or deviation < _CLEAN_METRES or len(motion) == 1:
        return motion
    return smoothed(
        replace(motion, contacts=_stuck_feet(motion)), _PLANTED_ITERATIONS, part(progress, 0.7, 1)
    )
