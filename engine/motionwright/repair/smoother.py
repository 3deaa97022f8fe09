"""The most likely motion of a rigid skeleton, given noisy evidence: Gauss-Newton over all frames at once.

The unknowns of a frame are those of `body/jacobian.py`: a turn of each joint, then a shift of the root.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..body.jacobian import ROOT_SHIFT, apply_step, jacobian
from ..body.motion import Motion
from ..body.skeleton import JOINT_COUNT, LINEAGE
from ..threads import one_blas_thread
from .banded import Channels, Term, least_squares_step
from .expectations import UNKNOWNS, flat, pose_terms, whitening, world_terms
from .prior import Moments

_DAMPING = 1.0
"""Levenberg's. It holds still whatever no term asks about."""
_LARGEST_TURN = 0.6
"""Radians in one iteration. The linear model is poor beyond it."""
_SETTLED_METRES = 5e-4
"""The iterations stop once no frame's joints move further on average."""
_ANCESTORS = LINEAGE & ~np.eye(JOINT_COUNT, dtype=bool)
"""A joint's own turn does not move it."""


class Evidence(NamedTuple):
    """The data terms of an estimate."""

    on_positions: Sequence[Term] = ()
    on_unknowns: Sequence[Term] = ()


def _position_jacobian(motion: Motion) -> Float[np.ndarray, "frames coordinates unknowns"]:
    """The gradient of each coordinate of each joint."""
    frames, joints, axes = np.indices(motion.positions.shape).reshape(3, -1)
    points = motion.positions[frames, joints]
    rows = jacobian(motion, frames, _ANCESTORS[joints], points, np.eye(3)[axes])
    return rows.reshape(len(motion), -1, UNKNOWNS)


def _limited(step: Float[np.ndarray, "frames joints+1 3"]) -> Float[np.ndarray, "frames joints+1 3"]:
    excess = np.maximum(np.linalg.norm(step, axis=-1, keepdims=True) / _LARGEST_TURN, 1)
    excess[:, ROOT_SHIFT] = 1
    return step / excess


@one_blas_thread()
def smooth(
    start: Motion, evidence: Callable[[Motion], Evidence], moments: Moments, iterations: int = 6
) -> Motion:
    """The motion near `start` that best meets the evidence and what is expected of human motion."""
    motion = start
    whiten = whitening(moments.covariance)
    for _ in range(iterations):
        on_positions, on_unknowns = evidence(motion)
        groups = [
            Channels(_position_jacobian(motion), [*on_positions, *world_terms(motion)]),
            Channels(whiten, pose_terms(motion, moments.mean, whiten)),
        ]
        if on_unknowns:
            groups.append(Channels(np.eye(UNKNOWNS), on_unknowns))
        step = least_squares_step(len(motion), groups, _DAMPING).reshape(len(motion), -1, 3)
        before = motion
        motion = apply_step(motion, _limited(step))
        if flat(abs(motion.positions - before.positions)).mean(1).max() < _SETTLED_METRES:
            break
    return motion
