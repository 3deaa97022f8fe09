"""How a point on the body moves when joints turn: the kinematic Jacobian that every Gauss-Newton fit uses."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int

from . import quaternions
from .arrays import cross
from .motion import Motion
from .skeleton import PELVIS

ROOT_SHIFT = -1
"""The column, after those of the joints' turns, that stands for the root's position."""


def parent_rotations(
    motion: Motion, frames: Int[np.ndarray, " n"], joints: Int[np.ndarray, " n"]
) -> Float[np.ndarray, "n 4"]:
    """The world rotation of each joint's parent. The pelvis's parent is the world."""
    parents = np.take(motion.skeleton.parent_or_self, joints)
    is_pelvis = joints[:, None] == PELVIS
    return np.where(is_pelvis, quaternions.IDENTITY, motion.world_rotations[frames, parents])


def jacobian(
    motion: Motion,
    frames: Int[np.ndarray, " n"],
    chains: Bool[np.ndarray, "n joints"],
    points: Float[np.ndarray, "n 3"],
    along: Float[np.ndarray, "n 3"],
    about: Float[np.ndarray, "n 3"] | float = 0.0,
) -> Float[np.ndarray, "n joints+1 3"]:
    """The gradient of `along . (the point's move) + about . (its bone's turn)` for each of n points.

    `chains` marks the joints that carry each point. The unknowns are a rotation vector for each joint, in
    its parent's axes as `apply_step` takes them, and the shift of the root.
    """
    row, joint = np.nonzero(chains)
    frame = frames[row]
    arms = points[row] - motion.positions[frame, joint]
    moments = cross(arms, along[row]) + np.broadcast_to(about, points.shape)[row]
    result = np.zeros((len(frames), len(motion.skeleton) + 1, 3))
    result[row, joint] = quaternions.rotate(
        quaternions.inverse(parent_rotations(motion, frame, joint)), moments
    )
    result[:, ROOT_SHIFT] = along
    return result


def apply_step(motion: Motion, step: Float[np.ndarray, "frames joints+1 3"]) -> Motion:
    """The motion with its joints turned and its root shifted by a step in the Jacobian's unknowns."""
    return replace(
        motion,
        root=motion.root + step[:, ROOT_SHIFT],
        rotations=quaternions.turned(motion.rotations, step[:, :ROOT_SHIFT]),
    )
