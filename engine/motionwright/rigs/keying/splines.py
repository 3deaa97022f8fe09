"""Least-squares Hermite splines with as few keys as keep them near their data."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.linalg import solveh_banded

Rows = Float[np.ndarray, "frames width"]

_UNKNOWNS_A_KEY = 2
"""A value and a slope."""
_UNKNOWNS_A_SPAN = 2 * _UNKNOWNS_A_KEY
_END_WEIGHT = 1e6
"""Makes the curve meet the first and last frames, so that a loop still closes."""
_SLOPE_WEIGHT = 1e-3
"""Where keys are too close for the frames between to settle a slope, this pulls it to the data's own."""
_FAR_OUT = 3
"""A span that strays this many times as far as allowed is split without waiting for a worse neighbour."""


class Spline(NamedTuple):
    times: Int[np.ndarray, " keys"]
    values: Float[np.ndarray, "keys width"]
    slopes: Float[np.ndarray, "keys width"]
    curve: Rows
    """Its value on every frame."""


def _fit(data: Rows, times: Int[np.ndarray, " keys"]) -> Spline:
    """The spline with keys at these times that lies nearest to the data."""
    frames = np.arange(len(data))
    span = np.minimum(np.searchsorted(times, frames, "right") - 1, len(times) - 2)
    width = np.diff(times)[span]
    t = (frames - times[span]) / width
    # What a span's first value and slope, and its last value and slope, each add at `t`.
    basis = np.stack(
        [(1 + 2 * t) * (1 - t) ** 2, t * (1 - t) ** 2 * width, t * t * (3 - 2 * t), t * t * (t - 1) * width]
    )
    weighted = basis.copy()
    weighted[:, [0, -1]] *= _END_WEIGHT
    products = np.add.reduceat(weighted[:, None] * basis, times[:-1], axis=2)
    moments = np.add.reduceat(weighted[..., None] * data, times[:-1], axis=1)

    # The normal equations are banded, since a span touches only its own two keys.
    unknowns = _UNKNOWNS_A_KEY * len(times)
    bands = np.zeros((_UNKNOWNS_A_SPAN, unknowns))
    right_side = np.zeros((unknowns, data.shape[1]))
    for row in range(_UNKNOWNS_A_SPAN):
        of_each_span = slice(row, unknowns - _UNKNOWNS_A_KEY + row, _UNKNOWNS_A_KEY)
        right_side[of_each_span] += moments[row]
        bands[: _UNKNOWNS_A_SPAN - row, of_each_span] += products[row, row:]
    values = slice(0, None, _UNKNOWNS_A_KEY)
    slopes = slice(1, None, _UNKNOWNS_A_KEY)
    bands[0, slopes] += _SLOPE_WEIGHT
    right_side[slopes] += _SLOPE_WEIGHT * np.gradient(data, axis=0)[times]

    solution = solveh_banded(bands, right_side, lower=True, check_finite=False)
    of_each_frame = solution[_UNKNOWNS_A_KEY * span + np.arange(_UNKNOWNS_A_SPAN)[:, None]]
    return Spline(times, solution[values], solution[slopes], np.einsum("if,ifw->fw", basis, of_each_frame))


def fit_within(data: Rows, times: Int[np.ndarray, " keys"], allowed: Float[np.ndarray, " frames"]) -> Spline:
    """A spline with keys at these times, and one more in the middle of each span that strays too far."""
    while True:
        spline = _fit(data, times)
        excess = np.linalg.norm(spline.curve - data, axis=1) / allowed
        worst = np.maximum(np.maximum.reduceat(excess, times[:-1]), excess[times[1:]])
        worst[np.diff(times) == 1] = 0
        padded = np.pad(worst, 1)
        is_local_worst = worst >= np.maximum(padded[:-2], padded[2:])
        split = (worst > 1) & (is_local_worst | (worst > _FAR_OUT))
        if not split.any():
            return spline
        middles = (times[:-1] + times[1:]) // 2
        times = np.union1d(times, middles[split])
