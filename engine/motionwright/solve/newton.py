"""One damped Gauss-Newton step on a whole clip, in a metric that is smooth in time.

The step is K W J' (J K W J' + C)^-1 r: W says how readily each joint gives, K spreads a change over nearby
frames, C softens rows that are far from met. K has finite support, so the system is banded.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from scipy import linalg, ndimage

from ..body import quaternions
from ..body.arrays import cross
from ..body.easing import bump
from ..body.motion import Motion
from ..body.skeleton import JOINTS, LINEAGE, MIRROR, PARENTS
from ..pins.goals import Goals
from .posing import ROOT_SHIFT

SPREAD_SECONDS = 0.8
_LARGEST_TURN, _CHUNK = 0.6, 64
_RADIAN_IN_METRES = 0.2

# Radians about the parent's x, y and z. Knees and elbows are hinges; a wrist's x is the forearm's twist.
_GIVE = {
    "pelvis": (0.14, 0.1, 0.06),
    "left_hip": (0.4, 0.25, 0.3),
    "spine1": (0.18, 0.14, 0.12),
    "left_knee": (0.6, 0.0, 0.0),
    "spine2": (0.13, 0.14, 0.1),
    "left_ankle": (0.5, 0.3, 0.3),
    "spine3": (0.12, 0.14, 0.1),
    "left_foot": (0.5, 0.1, 0.1),
    "neck": (0.25, 0.3, 0.2),
    "left_collar": (0.02, 0.2, 0.2),
    "head": (0.4, 0.45, 0.3),
    "left_shoulder": (0.6, 0.6, 0.6),
    "left_elbow": (0.0, 0.8, 0.0),
    "left_wrist": (1.2, 0.6, 0.9),
}
_ROOT_GIVE_METRES = (0.05, 0.1, 0.05)
GIVE = np.array(
    [_GIVE.get(name) or _GIVE[JOINTS[MIRROR[j]]] for j, name in enumerate(JOINTS)] + [_ROOT_GIVE_METRES]
)


class Rows(NamedTuple):
    """Linear conditions. Each asks a point to move along `force` plus its bone to turn about `torque`."""

    frame: Int[np.ndarray, " n"]
    chain: Bool[np.ndarray, "n 22"]
    """The joints that carry the point."""
    point: Float[np.ndarray, "n 3"]
    force: Float[np.ndarray, "n 3"]
    torque: Float[np.ndarray, "n 3"]
    residual: Float[np.ndarray, " n"]
    softness: Float[np.ndarray, " n"]


def goal_rows(motion: Motion, goals: Goals, errors: Float[np.ndarray, "n 6"]) -> Rows:
    """Damping by the squared miss keeps a far goal from wrecking the step, and vanishes as it is met."""
    errors = errors * np.repeat([1, _RADIAN_IN_METRES], 3)
    goal, axis = np.nonzero(np.hstack([goals.position_axes, goals.rotation_axes]))
    direction, turns = goals.basis[goal, axis % 3], (axis >= 3)[:, None]
    return Rows(
        goals.frame[goal],
        LINEAGE[goals.joint[goal]],
        goals.points(motion)[goal],
        direction * ~turns,
        direction * turns * _RADIAN_IN_METRES,
        errors[goal, axis],
        0.2 * (errors**2).sum(1)[goal] + 1e-9,
    )


def _jacobian(motion: Motion, rows: Rows) -> Float[np.ndarray, "n 23 3"]:
    row, joint = np.nonzero(rows.chain)
    frame, jacobian = rows.frame[row], np.zeros((len(rows.frame), *GIVE.shape))
    moments = cross(rows.point[row] - motion.positions[frame, joint], rows.force[row]) + rows.torque[row]
    parents = np.where(
        joint[:, None] > 0, motion.world_rotations[frame, np.take(PARENTS, joint)], quaternions.IDENTITY
    )
    jacobian[row, joint] = quaternions.rotate(quaternions.inverse(parents), moments)
    jacobian[:, ROOT_SHIFT] = rows.force
    return jacobian


def _banded_system(
    jacobian: Float[np.ndarray, "n m"], frames: Int[np.ndarray, " n"], kernel: np.ndarray
) -> np.ndarray:
    """The lower bands of J K J' for rows in frame order. `kernel[d]` is K for rows d frames apart, and ends in 0."""
    count = len(frames)
    width = int((np.searchsorted(frames, frames + len(kernel) - 1) - np.arange(count)).max())
    jacobian, products = np.pad(jacobian, ((0, width), (0, 0))), np.empty((count, width))
    for start in range(0, count, _CHUNK):
        stop = min(start + _CHUNK, count)
        block = jacobian[start:stop] @ jacobian[start : stop + width].T
        products[start:stop] = as_strided(block, (len(block), width), (sum(block.strides), block.strides[1]))
    gaps = sliding_window_view(np.pad(frames, (0, width - 1), "edge"), width) - frames[:, None]
    return (products * kernel.take(gaps, mode="clip")).T


def newton_step(
    motion: Motion, conditions: Sequence[Rows], give: Float[np.ndarray, "#frames 23 3"]
) -> tuple[Motion, list[np.ndarray]]:
    """The moved motion, and for each set of rows the push that each row needed."""
    rows = Rows(*map(np.concatenate, zip(*conditions, strict=True)))
    order = np.argsort(rows.frame, kind="stable")
    rows, give = Rows(*(column[order] for column in rows)), np.broadcast_to(give, (len(motion), *GIVE.shape))
    jacobian = (_jacobian(motion, rows) * give[rows.frame]).reshape(len(order), -1)
    used = jacobian.any(0)
    reach = SPREAD_SECONDS * motion.fps
    jacobian, kernel = jacobian[:, used], bump(np.arange(np.ceil(reach) + 1) / reach)
    bands = _banded_system(jacobian, rows.frame, kernel)
    bands[0] += rows.softness
    push = linalg.cho_solve_banded((linalg.cholesky_banded(bands, lower=True), True), rows.residual)

    frames, starts = np.unique(rows.frame, return_index=True)
    impulses = np.zeros((len(motion), jacobian.shape[1]))
    impulses[frames] = np.add.reduceat(jacobian * push[:, None], starts)
    step = np.zeros((len(motion), GIVE.size))
    step[:, used] = ndimage.convolve1d(impulses, np.r_[kernel[:0:-1], kernel], 0, mode="constant")
    step = step.reshape(give.shape) * give
    step *= _LARGEST_TURN / max(abs(step).max(), _LARGEST_TURN)
    moved = replace(
        motion,
        root=motion.root + step[:, ROOT_SHIFT],
        rotations=quaternions.turned(motion.rotations, step[:, :ROOT_SHIFT]),
    )
    return moved, np.split(push[np.argsort(order)], np.cumsum([len(c.frame) for c in conditions])[:-1])
