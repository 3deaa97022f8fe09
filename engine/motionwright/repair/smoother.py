"""The most likely motion of a rigid skeleton, given noisy evidence: Gauss-Newton over all frames at once.

The unknowns of a frame are a shift of the root and a turn of each joint in its parent's frame.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import LINEAGE, PARENTS
from ..threads import one_blas_thread
from .banded import Channels, Term, least_squares_step
from .expectations import pose_terms, whitening, world_terms
from .prior import Moments

_DAMPING, _LARGEST_TURN, _SETTLED = 1.0, 0.6, 5e-4

_BELOW = np.nonzero(LINEAGE & ~np.eye(22, dtype=bool))

Evidence = Callable[[Motion], tuple[list[Term], list[Term]]]
"""The data terms of an estimate: those on the 66 joint coordinates, and those on the 69 unknowns."""


def _position_jacobian(motion: Motion) -> Float[np.ndarray, "frames 66 69"]:
    joint, pivot = _BELOW
    axes = quaternions.to_matrix(motion.world_rotations[:, list(PARENTS)]).swapaxes(-1, -2)
    axes[:, 0] = np.eye(3)
    levers = motion.positions[:, joint] - motion.positions[:, pivot]
    jacobian = np.zeros((len(motion), 22, 23, 3, 3))
    jacobian[:, :, 0] = np.eye(3)
    jacobian[:, joint, pivot + 1] = np.cross(axes[:, pivot], levers[:, :, None])
    return jacobian.transpose(0, 1, 4, 2, 3).reshape(-1, 66, 69)


@one_blas_thread()
def smooth(start: Motion, evidence: Evidence, moments: Moments, iterations: int = 6) -> Motion:
    motion, whiten = start, whitening(moments.covariance)
    for _ in range(iterations):
        on_positions, on_unknowns = evidence(motion)
        groups = [
            Channels(_position_jacobian(motion), on_positions + world_terms(motion)),
            Channels(whiten, pose_terms(motion, moments.mean, whiten)),
        ]
        groups += [Channels(np.eye(69), on_unknowns)] if on_unknowns else []
        step = least_squares_step(len(motion), groups, _DAMPING).reshape(-1, 23, 3)
        turns = step[:, 1:] / np.maximum(
            1, np.linalg.norm(step[:, 1:], axis=-1, keepdims=True) / _LARGEST_TURN
        )
        before = motion
        motion = replace(
            motion, root=motion.root + step[:, 0], rotations=quaternions.turned(motion.rotations, turns)
        )
        if np.abs(motion.positions - before.positions).mean((1, 2)).max() < _SETTLED:
            break
    return motion
