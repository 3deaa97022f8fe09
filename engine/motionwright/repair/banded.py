"""Least squares over a whole clip, where each residual touches at most three frames in a row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import solveh_banded

_STENCILS = ((1,), (-1, 1), (1, -2, 1))
"""The weights of neighbouring frames in a time difference of each order."""
_LAGS = len(_STENCILS)
"""A frame is coupled to itself and to the next two."""


class Term(NamedTuple):
    """weight * residual^2, where the residual is a time difference of this order of some channels."""

    order: int
    residual: Float[np.ndarray, "rows channels"]
    weight: Float[np.ndarray, "*#rows #channels"] | float


class Channels(NamedTuple):
    """Quantities that depend on one frame's unknowns, and the terms on them."""

    jacobian: Float[np.ndarray, "*#frames channels unknowns"]
    terms: Sequence[Term]


def _in_channels(
    terms: Sequence[Term], frames: int, channels: int
) -> tuple[Float[np.ndarray, "frames channels"], Float[np.ndarray, "lags frames channels"]]:
    """The terms' gradient in each channel, and their Hessian between a channel and itself some frames later."""
    gradient = np.zeros((frames, channels))
    hessian = np.zeros((_LAGS, frames, channels))
    for order, residual, weight in terms:
        stencil = _STENCILS[order]
        for tap, share in enumerate(stencil):
            touched = slice(tap, tap + len(residual))
            gradient[touched] += share * weight * residual
            for lag, later_share in enumerate(stencil[tap:]):
                hessian[lag, touched] += share * later_share * weight
    return gradient, hessian


def _lower_band(rows: Float[np.ndarray, "frames unknowns padded"]) -> Float[np.ndarray, "band all_unknowns"]:
    """LAPACK's band storage, from each unknown's row of the matrix beginning at its own frame's first column.

    The row of a frame's k-th unknown meets the diagonal k columns in, so each is read from one further along.
    """
    frames, unknowns, _padded = rows.shape
    by_frame, by_unknown, by_column = rows.strides
    from_diagonal = as_strided(
        rows, (frames, unknowns, _LAGS * unknowns), (by_frame, by_unknown + by_column, by_column)
    )
    return from_diagonal.reshape(frames * unknowns, -1).T


def least_squares_step(
    frames: int, groups: Sequence[Channels], damping: float
) -> Float[np.ndarray, "frames unknowns"]:
    """The step that solves the normal equations, by one banded Cholesky factorisation in time linear in the frames."""
    unknowns = groups[0].jacobian.shape[-1]
    gradient = np.zeros((frames, unknowns))
    # One more block of zeros than there are lags, for `_lower_band` to read into.
    rows = np.zeros((frames, unknowns, (_LAGS + 1) * unknowns))
    for jacobian, terms in groups:
        jacobian = np.broadcast_to(jacobian, (frames, *jacobian.shape[-2:]))
        channel_gradient, channel_hessian = _in_channels(terms, frames, jacobian.shape[1])
        gradient += (channel_gradient[:, None] @ jacobian)[:, 0]
        highest_order = max((term.order for term in terms), default=0)
        for lag in range(min(frames, highest_order + 1)):
            earlier = slice(frames - lag)
            weighted = jacobian[earlier] * channel_hessian[lag, earlier, :, None]
            rows[earlier, :, lag * unknowns : (lag + 1) * unknowns] += (
                weighted.swapaxes(1, 2) @ jacobian[lag:]
            )
    band = _lower_band(rows)
    band[0] += damping
    step = solveh_banded(band, -gradient.ravel(), overwrite_ab=True, lower=True, check_finite=False)
    return step.reshape(frames, unknowns)
