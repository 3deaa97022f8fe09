"""What a capture says about itself: how noisy it is, and the lengths of the performer's bones."""

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.skeleton import MIRROR, OFFSETS, PARENTS
from .first_guess import rigid_turn

_MEDIAN_TO_DEVIATION = 1 / 0.6745
_SHAKE_TO_DEVIATION = _MEDIAN_TO_DEVIATION / np.sqrt(70)
_LENGTHS = np.linalg.norm(OFFSETS, axis=-1)
_LONG = _LENGTHS > 0.2
_LONG[0] = False
_FORKS = ([0, 1, 2, 3], [9, 12, 13, 14])
_SIZE_SPREAD, _BEYOND_DOUBT = 0.2, 3.0


def _median(values: np.ndarray, otherwise: float) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else otherwise


def jitter(steps: Float[np.ndarray, "frames *channels"]) -> float:
    """The deviation of white noise on a signal, from its steps. Motion hardly shows in a fourth difference."""
    return _median(np.abs(np.diff(steps, 3, axis=0)), 0.0) * _SHAKE_TO_DEVIATION


def local_jitter(
    steps: Float[np.ndarray, "frames channels"], window: int
) -> Float[np.ndarray, "frames channels"]:
    """As `jitter`, for each channel within this many frames."""
    shake = np.pad(np.abs(np.diff(steps, 3, axis=0)), ((2, 1), (0, 0)), "edge")
    return ndimage.median_filter(shake, (window, 1), mode="mirror") * _SHAKE_TO_DEVIATION


def _bones(positions: Float[np.ndarray, "frames 22 3"]) -> Float[np.ndarray, "frames 22"]:
    return np.linalg.norm(positions - positions[:, list(PARENTS)], axis=-1)


def body_scale(positions: Float[np.ndarray, "frames 22 3"]) -> float:
    """The performer's size over the default body's."""
    return _median((_bones(positions) / _LENGTHS)[:, _LONG], 1.0)


def position_noise(positions: Float[np.ndarray, "frames 22 3"]) -> float:
    """The deviation on each axis. Bones that change length give away noise that is smooth in time too."""
    lengths = _bones(positions)[:, _LONG]
    if len(lengths) > 1:
        stretch = lengths - np.roll(lengths, len(lengths) // 2, 0)
    else:
        stretch = lengths[:, ::2] - lengths[:, 1::2]
    by_bones = _median(np.abs(stretch), 0.0) * _MEDIAN_TO_DEVIATION / 2
    by_time = jitter(np.diff(positions, axis=0))
    return by_time if by_bones < 1.3 * by_time < 2 * by_bones else by_bones


def _fork(
    points: Float[np.ndarray, "frames 4 3"], usual: Float[np.ndarray, "3 3"], noise: float
) -> Float[np.ndarray, "3 3"]:
    """Three bones from one joint form a rigid shape, which no rotation can make up for if it differs."""
    points, model = points[np.isfinite(points).all((1, 2))], np.pad(usual, ((1, 0), (0, 0)))
    if not len(points):
        return usual
    turns = rigid_turn(points, model, np.ones(4))
    seen = np.median(quaternions.rotate(turns[:, None], points[:, 1:] - points[:, :1]), 0)
    # Laying noisy points on the model distorts their mean by a share of the noise that no more frames remove.
    return seen if abs(seen - usual).max() > noise * (0.7 + 2 * _BEYOND_DOUBT / len(points) ** 0.5) else usual


def proportions(
    positions: Float[np.ndarray, "frames 22 3"], noise: float, fps: float
) -> Float[np.ndarray, "22 3"]:
    """The default body, with the size and the bone lengths that the positions show beyond doubt."""
    squares = np.ma.masked_invalid(_bones(positions)[:, 1:] ** 2)
    squares = np.ma.concatenate([squares, squares[:, np.array(MIRROR[1:]) - 1]])
    # Noise adds about 4.2 of its variances to the median of a bone's squared length.
    factors = np.sqrt((np.ma.median(squares, 0).filled(0) - 4.2 * noise**2).clip(0)) / _LENGTHS[1:]
    relative = (noise / _LENGTHS[1:]) ** 2
    certainty = squares.count(0) / (4 * relative * (1 + 3 * relative))
    size = np.average(np.append(factors, 1), weights=np.append(certainty, 1 / _SIZE_SPREAD**2))
    size = size if (size - 1) ** 2 * certainty.sum() > _BEYOND_DOUBT**2 else 1.0
    surprise = (factors - size) ** 2 * certainty
    spread = max(surprise.sum() - _BEYOND_DOUBT * len(surprise), 0) / (certainty.sum() + 1)
    factors = size + (factors - size) * spread * certainty / (1 + spread * certainty)
    offsets = OFFSETS * np.append(factors[[3, 4, 6, 7]].mean(), factors)[:, None]
    block = min(max(1, round(1.2 * fps * noise**0.5)), len(positions))
    calm = (
        np.ma.masked_invalid(positions[: len(positions) // block * block]).reshape(-1, block, 22, 3).mean(1)
    )
    for joints in _FORKS:
        offsets[joints[1:]] = _fork(calm[:, joints].filled(np.nan), offsets[joints[1:]], noise / block**0.5)
    return offsets
