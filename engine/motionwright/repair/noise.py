"""How noisy a capture is, by its own account. Motion is smooth, so a high difference in time is nearly all noise."""

from math import comb

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.skeleton import HUMAN, MIRROR, OFFSETS, PELVIS

Positions = Float[np.ndarray, "frames joints 3"]

_MEDIAN_TO_DEVIATION = 1 / 0.6745
"""For the absolute values of Gaussian noise."""
_ORDER = 4
"""Of the difference in time that measures noise."""
_LONG_BONE_METRES = 0.2
"""Noise of a few centimetres would swamp a shorter bone's length."""
_TIME_OVER_BONES = (0.77, 1.54)
"""Within these ratios the two measures of noise agree, and that by time is the more exact."""

BONE_LENGTHS = np.linalg.norm(OFFSETS, axis=-1)
"""Of the default body, to each joint from its parent."""
_LONG_BONES = [
    joint for joint in np.flatnonzero(BONE_LENGTHS > _LONG_BONE_METRES).tolist() if joint != PELVIS
]


def _median(values: np.ndarray, otherwise: float) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else otherwise


def odd_steps(seconds: float, fps: float) -> int:
    """The length of a window of about this long that has a middle."""
    return 2 * int(seconds * fps / 2) + 1


def noise_samples(
    steps: Float[np.ndarray, "steps *channels"], order: int
) -> Float[np.ndarray, "n *channels"]:
    """A signal's differences of this order, from its steps, scaled so that white noise keeps its deviation."""
    return np.diff(steps, order - 1, axis=0) / np.sqrt(comb(2 * order, order))


def jitter(steps: Float[np.ndarray, "steps *channels"]) -> float:
    """The deviation of white noise on a signal, from its steps."""
    return _median(abs(noise_samples(steps, _ORDER)), 0.0) * _MEDIAN_TO_DEVIATION


def local_jitter(
    steps: Float[np.ndarray, "steps channels"], window: int
) -> Float[np.ndarray, "steps channels"]:
    """As `jitter`, for each channel within this many steps."""
    samples = np.pad(abs(noise_samples(steps, _ORDER)), ((_ORDER // 2, _ORDER // 2 - 1), (0, 0)), "edge")
    return ndimage.median_filter(samples, (window, 1), mode="mirror") * _MEDIAN_TO_DEVIATION


def bone_lengths(positions: Positions) -> Float[np.ndarray, "frames joints"]:
    return np.linalg.norm(positions - positions[:, HUMAN.parent_or_self], axis=-1)


def body_scale(positions: Positions) -> float:
    """The performer's size over the default body's."""
    return _median((bone_lengths(positions) / BONE_LENGTHS)[:, _LONG_BONES], 1.0)


def position_noise(positions: Positions) -> float:
    """The deviation on each axis. Bones that change length give away noise that is smooth in time too."""
    lengths = bone_lengths(positions)
    others = np.roll(lengths, len(lengths) // 2, 0) if len(lengths) > 1 else lengths[:, MIRROR]
    # The difference of two lengths holds the noise of four joints, which doubles its deviation.
    by_bones = _median(abs(lengths - others)[:, _LONG_BONES], 0.0) * _MEDIAN_TO_DEVIATION / 2
    by_time = jitter(np.diff(positions, axis=0))
    least, most = _TIME_OVER_BONES
    return by_time if least * by_bones < by_time < most * by_bones else by_bones
