"""One damped Gauss-Newton step on whole clips, in a metric that is smooth in time.

The step is K W J' (J K W J' + C)^-1 r: W is the squared compliance, K spreads a change over nearby frames, and
C is the rows' damping. K has finite support, so the system is banded and its cost is linear in frames.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from scipy import linalg, ndimage

from ..body.easing import bump
from ..body.jacobian import apply_step, jacobian
from ..body.motion import Motion
from .compliance import Compliance
from .rows import Rows

SPREAD_SECONDS = 0.8
"""How far from its own frame a correction is felt: about the time that a reach takes."""
_LARGEST_STEP = 0.6
"""Radians or metres. The linearisation is poor beyond it, so a longer step is scaled down."""
_ROWS_AT_ONCE = 64
"""Products of this many rows are formed together; more would mostly fall outside the band."""


def _weighted_jacobian(
    motions: Sequence[Motion], compliances: Sequence[Compliance], rows: Rows
) -> Float[np.ndarray, "n unknowns"]:
    """J times the compliance, with the unknowns of all the actors side by side."""
    by_actor = [np.zeros((len(rows), *compliance.shape[1:])) for compliance in compliances]
    for term in rows.terms:
        gradient = jacobian(motions[term.actor], rows.frame, term.chain, term.point, term.along, term.about)
        by_actor[term.actor] += gradient * compliances[term.actor][rows.frame]
    return np.hstack([block.reshape(len(rows), -1) for block in by_actor])


def banded_products(
    matrix: Float[np.ndarray, "n m"], frames: Int[np.ndarray, " n"], kernel: Float[np.ndarray, " taps"]
) -> Float[np.ndarray, "width n"]:
    """The lower bands of (A A') * K, for rows of A in frame order.

    `kernel[d]` is K for rows that are d frames apart, and ends in 0.
    """
    count = len(frames)
    first_out_of_range = np.searchsorted(frames, frames + len(kernel) - 1)
    width = int((first_out_of_range - np.arange(count)).max())
    padded = np.pad(matrix, ((0, width), (0, 0)))
    products = np.empty((count, width))
    for start in range(0, count, _ROWS_AT_ONCE):
        stop = min(start + _ROWS_AT_ONCE, count)
        block = padded[start:stop] @ padded[start : stop + width].T
        # Row i of the band is block[i, i : i + width], so each row starts one column further along.
        row_stride, column_stride = block.strides
        products[start:stop] = as_strided(
            block, (len(block), width), (row_stride + column_stride, column_stride)
        )
    frames_apart = sliding_window_view(np.pad(frames, (0, width - 1), "edge"), width) - frames[:, None]
    return (products * kernel.take(frames_apart, mode="clip")).T


def _spread_over_time(
    pushes: Float[np.ndarray, "n m"], frames: Int[np.ndarray, " n"], kernel: np.ndarray, frame_count: int
) -> Float[np.ndarray, "frames m"]:
    """K applied to the sum of each frame's rows."""
    pushed_frames, first_rows = np.unique(frames, return_index=True)
    by_frame = np.zeros((frame_count, pushes.shape[1]))
    by_frame[pushed_frames] = np.add.reduceat(pushes, first_rows)
    both_sides = np.r_[kernel[:0:-1], kernel]
    return ndimage.convolve1d(by_frame, both_sides, 0, mode="constant")


def newton_step(
    motions: Sequence[Motion], compliances: Sequence[Compliance], row_sets: Sequence[Rows]
) -> tuple[list[Motion], list[np.ndarray]]:
    """The motions after the step, and each set's Lagrange multipliers. The motions share length and rate."""
    frame_count = len(motions[0])
    compliances = [np.broadcast_to(each, (frame_count, *each.shape[1:])) for each in compliances]
    frames = np.concatenate([rows.frame for rows in row_sets])
    order = np.argsort(frames, kind="stable")
    frames = frames[order]
    residuals = np.concatenate([rows.residual for rows in row_sets])[order]
    damping = np.concatenate([rows.damping for rows in row_sets])[order]
    matrix = np.vstack([_weighted_jacobian(motions, compliances, rows) for rows in row_sets if len(rows)])
    is_used = matrix.any(0)
    matrix = matrix[order][:, is_used]

    spread_frames = SPREAD_SECONDS * motions[0].fps
    kernel = bump(np.arange(np.ceil(spread_frames) + 1) / spread_frames)
    bands = banded_products(matrix, frames, kernel)
    bands[0] += damping
    multipliers = linalg.cho_solve_banded((linalg.cholesky_banded(bands, lower=True), True), residuals)

    step = np.zeros((frame_count, len(is_used)))
    step[:, is_used] = _spread_over_time(matrix * multipliers[:, None], frames, kernel, frame_count)
    step = step.reshape(frame_count, -1, 3) * np.concatenate(compliances, 1)
    step *= _LARGEST_STEP / max(abs(step).max(), _LARGEST_STEP)

    actor_ends = np.cumsum([compliance.shape[1] for compliance in compliances])
    set_ends = np.cumsum([len(rows) for rows in row_sets])
    moved = list(map(apply_step, motions, np.split(step, actor_ends[:-1], 1)))
    return moved, np.split(multipliers[np.argsort(order)], set_ends[:-1])
