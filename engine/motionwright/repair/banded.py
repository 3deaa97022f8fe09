"""Least squares over a whole clip, where each residual touches at most three frames in a row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import solveh_banded

_STENCILS = ((1,), (-1, 1), (1, -2, 1))


class Term(NamedTuple):
    """weight * residual^2, where the residual is a time difference of this order of some channels."""

    order: int
    residual: Float[np.ndarray, "rows channels"]
    weight: Float[np.ndarray, "*#rows #channels"] | float


class Channels(NamedTuple):
    """Quantities that depend on one frame's unknowns, and the terms on them."""

    jacobian: Float[np.ndarray, "*#frames channels unknowns"]
    terms: Sequence[Term]


def least_squares_step(
    frames: int, groups: Sequence[Channels], damping: float
) -> Float[np.ndarray, "frames unknowns"]:
    """Solves the normal equations by one banded Cholesky factorisation, in time linear in the frames."""
    size = groups[0].jacobian.shape[-1]
    columns, gradient = np.zeros((frames, size, 4 * size)), np.zeros((frames, size))
    for jacobian, terms in groups:
        jacobian = np.broadcast_to(jacobian, (frames, *jacobian.shape[-2:]))
        pull, coupling = np.zeros(jacobian.shape[:2]), np.zeros((3, *jacobian.shape[:2]))
        for order, residual, weight in terms:
            stencil, count = _STENCILS[order], len(residual)
            for here, share in enumerate(stencil):
                pull[here : here + count] += share * weight * residual
                for lag, other in enumerate(stencil[here:]):
                    coupling[lag, here : here + count] += share * other * weight
        gradient += np.einsum("fcu,fc->fu", jacobian, pull)
        for lag in range(min(frames, 1 + max((term.order for term in terms), default=0))):
            weighted = jacobian[: frames - lag] * coupling[lag, : frames - lag, :, None]
            columns[: frames - lag, :, lag * size : (lag + 1) * size] += (
                weighted.swapaxes(1, 2) @ jacobian[lag:]
            )
    by_frame, by_column, by_row = columns.strides
    band = as_strided(columns, (frames, size, 3 * size), (by_frame, by_column + by_row, by_row))
    band = band.reshape(-1, 3 * size).T
    band[0] += damping
    step = solveh_banded(band, -gradient.ravel(), overwrite_ab=True, lower=True, check_finite=False)
    return step.reshape(frames, size)
