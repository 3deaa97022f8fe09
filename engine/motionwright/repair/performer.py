"""The performer's proportions, from noisy joint positions: the default body, changed only where they leave no doubt."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.skeleton import ANKLES, COLLARS, HIPS, KNEES, NECK, OFFSETS, PELVIS, joint_index
from .first_guess import rigid_turn
from .mirror import POSE_MIRROR
from .noise import BONE_LENGTHS, Positions, bone_lengths

_FORKS = (
    (PELVIS, [*HIPS, joint_index("spine1")]),
    (joint_index("spine3"), [NECK, *COLLARS]),
)
"""The joints with three children."""
_SIZE_SPREAD = 0.2
"""How much people differ in size from the default body, as a share."""
_BEYOND_DOUBT = 3.0
"""Standard deviations."""
_NOISE_IN_SQUARED_LENGTH = 4.2
"""Noise adds about this many of its variances to the median of a bone's squared length."""
_FORK_BIAS = 0.7
"""Laying noisy points on a model distorts their mean by this share of the noise, however many frames there are."""
_BLOCK_SECONDS = 1.2
"""Times the root of the noise in metres: how long a stretch is averaged before a fork's shape is measured."""


def _fork(
    points: Float[np.ndarray, "frames 4 3"], usual: Float[np.ndarray, "3 3"], noise: float
) -> Float[np.ndarray, "3 3"]:
    """The offsets of three bones from one joint. They form a rigid shape, which no rotation can make up for."""
    points = points[np.isfinite(points).all((1, 2))]
    if not len(points):
        return usual
    turns = rigid_turn(points, np.vstack([np.zeros(3), usual]), np.ones(4))
    seen = np.median(quaternions.rotate(turns[:, None], points[:, 1:] - points[:, :1]), 0)
    doubt = noise * (_FORK_BIAS + 2 * _BEYOND_DOUBT / np.sqrt(len(points)))
    return seen if abs(seen - usual).max() > doubt else usual


def _length_factors(positions: Positions, noise: float) -> Float[np.ndarray, " bones"]:
    """Each bone's length over the default body's, drawn towards the whole body's size as far as it is in doubt."""
    usual = BONE_LENGTHS[1:]
    squares = np.ma.masked_invalid(bone_lengths(positions)[:, 1:] ** 2)
    squares = np.ma.concatenate([squares, squares[:, POSE_MIRROR]])
    unbiased = np.ma.median(squares, 0).filled(0) - _NOISE_IN_SQUARED_LENGTH * noise**2
    factors = np.sqrt(unbiased.clip(0)) / usual

    # One over each factor's variance, which grows faster than the noise once that nears the bone's length.
    relative_variance = (noise / usual) ** 2
    precisions = squares.count(0) / (4 * relative_variance * (1 + 3 * relative_variance))

    size = np.average(np.append(factors, 1), weights=np.append(precisions, 1 / _SIZE_SPREAD**2))
    if (size - 1) ** 2 * precisions.sum() <= _BEYOND_DOUBT**2:
        size = 1.0

    # The variance of the true factors about the size is what their scatter has beyond that of the noise.
    scatter = ((factors - size) ** 2 * precisions).sum()
    true_variance = max(scatter - _BEYOND_DOUBT * len(factors), 0) / (precisions.sum() + 1)
    belief = true_variance * precisions / (1 + true_variance * precisions)
    return size + belief * (factors - size)


def performer_offsets(positions: Positions, noise: float, fps: float) -> Float[np.ndarray, "joints 3"]:
    factors = np.append(1.0, _length_factors(positions, noise))
    factors[PELVIS] = factors[KNEES + ANKLES].mean()
    offsets = OFFSETS * factors[:, None]

    block = int(np.clip(round(_BLOCK_SECONDS * fps * np.sqrt(noise)), 1, len(positions)))
    whole_blocks = positions[: len(positions) // block * block].reshape(-1, block, *OFFSETS.shape)
    means = np.ma.masked_invalid(whole_blocks).mean(1).filled(np.nan)
    for parent, children in _FORKS:
        offsets[children] = _fork(means[:, [parent, *children]], offsets[children], noise / np.sqrt(block))
    return offsets
