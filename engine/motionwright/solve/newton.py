"""One damped Gauss-Newton step on a whole clip, in a metric that is smooth in time.

The step is K W J' (J K W J' + C)^-1 r: W says how readily each joint gives, K spreads a change over nearby
frames, C softens rows that are far from met. K has finite support, so the system is banded.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy.lib.stride_tricks import as_strided
from scipy import linalg, ndimage

from ..body import quaternions
from ..body.arrays import cross
from ..body.motion import Motion
from ..body.skeleton import JOINTS, LINEAGE, MIRROR, PARENTS
from .easing import bump
from .goals import Goals
from .posing import ROOT_SHIFT

SPREAD_SECONDS = 0.8
_LARGEST_TURN, _CHUNK = 0.6, 256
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
    moments = (
        cross(rows.point[:, None] - motion.positions[rows.frame], rows.force[:, None]) + rows.torque[:, None]
    )
    parents = quaternions.inverse(motion.world_rotations[rows.frame][:, PARENTS[1:]])
    moments[:, 1:] = quaternions.rotate(parents, moments[:, 1:])
    return np.concatenate([moments * rows.chain[..., None], rows.force[:, None]], 1)


def _banded_system(jacobian: Float[np.ndarray, "n 69"], times: Float[np.ndarray, " n"]) -> np.ndarray:
    """The lower bands of J K J' for rows in time order, where K ends one unit of time away."""
    count = len(times)
    width = int((np.searchsorted(times, times + 1) - np.arange(count)).max())
    jacobian, times = np.pad(jacobian, ((0, width), (0, 0))), np.pad(times, (0, width), "edge")
    bands = np.empty((width, count))
    for start in range(0, count, _CHUNK):
        here = slice(start, min(start + _CHUNK, count))
        near = slice(start, here.stop + width)
        products, gaps = (
            as_strided(block, (len(block), width), (sum(block.strides), block.strides[1]))
            for block in (jacobian[here] @ jacobian[near].T, times[near] - times[here, None])
        )
        bands[:, here] = (products * bump(gaps)).T
    return bands


def newton_step(
    motion: Motion, conditions: Sequence[Rows], give: Float[np.ndarray, "#frames 23 3"]
) -> tuple[Motion, list[np.ndarray]]:
    """The moved motion, and for each set of rows the push that each row needed."""
    rows = Rows(*map(np.concatenate, zip(*conditions, strict=True)))
    order = np.argsort(rows.frame, kind="stable")
    rows, give = Rows(*(column[order] for column in rows)), np.broadcast_to(give, (len(motion), *GIVE.shape))
    jacobian, reach = (
        (_jacobian(motion, rows) * give[rows.frame]).reshape(len(order), -1),
        SPREAD_SECONDS * motion.fps,
    )
    bands = _banded_system(jacobian, rows.frame / reach)
    bands[0] += rows.softness
    push = linalg.cho_solve_banded((linalg.cholesky_banded(bands, lower=True), True), rows.residual)

    frames, starts = np.unique(rows.frame, return_index=True)
    impulses = np.zeros((len(motion), jacobian.shape[1]))
    impulses[frames] = np.add.reduceat(jacobian * push[:, None], starts)
    kernel = bump(abs(np.arange(-int(reach), int(reach) + 1)) / reach)
    step = ndimage.convolve1d(impulses, kernel, 0, mode="constant").reshape(give.shape) * give
    step *= _LARGEST_TURN / max(abs(step).max(), _LARGEST_TURN)
    moved = replace(
        motion,
        root=motion.root + step[:, ROOT_SHIFT],
        rotations=quaternions.turned(motion.rotations, step[:, :ROOT_SHIFT]),
    )
    return moved, np.split(push[np.argsort(order)], np.cumsum([len(c.frame) for c in conditions])[:-1])
