"""Hermite splines through given frames, fitted by least squares with a weight matrix for each frame.

The fit minimises the sum of x' W x - 2 x' p over the frames, for the spline's value x, the weights W and the pull p.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.linalg import solveh_banded

Rows = Float[np.ndarray, "frames width"]
Weights = Float[np.ndarray, "frames width width"]

_FIXED_WEIGHT = 1e6
"""Times the mean weight, for a value or a slope that must be met."""
_SLOPE_WEIGHT = 1e-2
"""Times the mean weight. Where keys are too close to settle a slope, this pulls it to the data's own."""


class Spline(NamedTuple):
    times: Int[np.ndarray, " keys"]
    values: Float[np.ndarray, "keys width"]
    slopes: Float[np.ndarray, "keys 2 width"]
    """Into each key, and out of it."""
    curve: Rows
    """Its value on every frame."""


def constant(value: Float[np.ndarray, " width"], frames: int) -> Spline:
    """A spline of one key."""
    return Spline(np.zeros(1, int), value[None], np.zeros((1, 2, len(value))), np.tile(value, (frames, 1)))


def fit_constant(weights: Weights, pulls: Rows) -> Spline:
    return constant(np.linalg.solve(weights.sum(0), pulls.sum(0)), len(pulls))


@cache
def _band_places(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each band and column of a square matrix's lower half: its row, its column, and whether it is inside."""
    band, column = np.indices((size, size))
    return (band + column) % size, column, band + column < size


def _hermite_basis(
    times: Int[np.ndarray, " keys"], span: Int[np.ndarray, " frames"], has_corners: bool
) -> np.ndarray:
    """What each unknown of the key before a frame, and then of the key after it, adds on that frame.

    A key's unknowns are its value and its slope or, with corners, its value and its slopes in and out.
    """
    duration = np.diff(times)[span]
    t = (np.arange(len(span)) - times[span]) / duration
    first_value = (1 + 2 * t) * (1 - t) ** 2
    slope_out = t * (1 - t) ** 2 * duration
    last_value = t * t * (3 - 2 * t)
    slope_in = t * t * (t - 1) * duration
    if has_corners:
        return np.stack([first_value, 0 * t, slope_out, last_value, slope_in, 0 * t], 1)
    return np.stack([first_value, slope_out, last_value, slope_in], 1)


def _normal_equations(
    basis: np.ndarray, weights: Weights, pulls: Rows, times: Int[np.ndarray, " keys"]
) -> tuple[Float[np.ndarray, "keys bands unknowns"], Float[np.ndarray, "keys unknowns"]]:
    """The bands and the right side. There are only a few bands, since a span touches only its own two keys."""
    frames, width = pulls.shape
    of_a_span = basis.shape[1] * width
    of_a_key = of_a_span // 2
    products = (basis[:, :, None] * basis[:, None]).reshape(frames, -1, 1) * weights.reshape(frames, 1, -1)
    by_span = np.add.reduceat(products, times[:-1]).reshape(-1, basis.shape[1], basis.shape[1], width, width)
    rows, columns, is_inside = _band_places(of_a_span)
    span_bands = by_span.swapaxes(2, 3).reshape(-1, of_a_span, of_a_span)[:, rows, columns] * is_inside
    bands = np.zeros((len(times), of_a_span, of_a_key))
    bands[:-1] += span_bands[..., :of_a_key]
    bands[1:] += span_bands[..., of_a_key:]

    moments = np.add.reduceat((basis[..., None] * pulls[:, None]).reshape(frames, -1), times[:-1])
    right_side = np.zeros((len(times), of_a_key))
    right_side[:-1] += moments[:, :of_a_key]
    right_side[1:] += moments[:, of_a_key:]
    return bands, right_side


def fit_spline(
    weights: Weights,
    pulls: Rows,
    times: Int[np.ndarray, " keys"],
    data: Rows,
    is_cyclic: bool,
    has_corners: bool,
) -> Spline:
    """The spline with keys at these times that fits best, and starts and ends on the `data`.

    If it `has_corners` its slope may break at each key. If not, a cyclic one ends with the slope that it starts with.
    """
    frames, width = data.shape
    span = np.minimum(np.searchsorted(times, np.arange(frames), "right") - 1, len(times) - 2)
    basis = _hermite_basis(times, span, has_corners)
    bands, right_side = _normal_equations(basis, weights, pulls, times)

    slope_count = 2 if has_corners else 1
    own_slopes = np.gradient(data, axis=0)
    firmness = np.zeros((len(times), 1 + slope_count, 1))
    firmness[:, 1:] = _SLOPE_WEIGHT
    firmness[[0, -1], 0] = _FIXED_WEIGHT
    if is_cyclic and not has_corners:
        own_slopes[[0, -1]] = own_slopes[[0, -1]].mean(0)
        firmness[[0, -1], 1] = _FIXED_WEIGHT
    firmness = (firmness * np.einsum("fii->i", weights) / frames).reshape(len(times), -1)
    bands[:, 0] += firmness
    right_side += firmness * np.hstack([data[times], *[own_slopes[times]] * slope_count])

    flat_bands = bands.swapaxes(0, 1).reshape(bands.shape[1], -1)
    solution = solveh_banded(flat_bands, right_side.ravel(), lower=True, check_finite=False)
    keys = solution.reshape(len(times), -1, width)
    of_each_frame = np.concatenate([keys[span], keys[span + 1]], axis=1)
    return Spline(times, keys[:, 0], keys[:, [1, -1]], np.einsum("fa,faw->fw", basis, of_each_frame))
