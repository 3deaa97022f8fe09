"""What the smoother expects of human motion, as least-squares terms whose weights follow the estimate.

A pose wanders about the prior's mean as a Matérn-3/2 process with the prior's covariance, so joints that move
together in people are smoothed together. Limbs that have been quiet are held harder than lively ones.
"""

import numpy as np
from jaxtyping import Float
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import BODY_PARTS, CONTACT_JOINTS, MIRROR
from .banded import Term

_RATE = 3.0
"""How fast a pose forgets itself, per second."""
_LEAST_SPREAD = 0.07
"""Radians by which any joint may differ from the prior's, whose knees and elbows are perfect hinges."""
_PELVIS_SPREAD = np.array([0.2, 0.5, 0.2])
_USUAL_ENERGY = (
    (BODY_PARTS["lower_body"], 2.0),
    (BODY_PARTS["left_arm"], 2.5),
    (BODY_PARTS["right_arm"], 2.5),
    (BODY_PARTS["spine"] + BODY_PARTS["neck_and_head"], 0.2),
)
"""The mean squared angular speed of each part's joints."""
_STEADINESS, _QUIETEST = 0.4, 0.2
_INERTIA, _CALM_ACCELERATION = 0.7 * np.array([1, 0.4, 1]), 0.4
_DRAG, _CALM_SPEED = 0.1, 0.1
_GRIP, _GRIP_SPEED, _GRIP_HEIGHT = 7.5, 0.018, 0.1
_FLOOR_PULL, _FLOOR_HEIGHT, _FLOOR_SPEED = 8.0, 0.03, 0.3


def change(a: Motion, b: Motion) -> Float[np.ndarray, "frames 69"]:
    """The shift of the root and the turn of each joint, in its parent's frame, that take `a` to `b`."""
    turns = quaternions.difference(a.rotations, b.rotations)
    return np.concatenate([b.root - a.root, turns.reshape(-1, 66)], 1)


def whitening(covariance: Float[np.ndarray, "63 63"]) -> Float[np.ndarray, "69 69"]:
    """Takes a change to numbers of unit spread, each mostly about one joint. The root's shift is left free."""
    joints = np.linalg.inv(np.linalg.cholesky(covariance + _LEAST_SPREAD**2 * np.eye(63)))
    return block_diag(np.zeros((3, 3)), np.diag(1 / _PELVIS_SPREAD), joints)


def _nearby(values: np.ndarray, frames: float) -> np.ndarray:
    return gaussian_filter1d(values, frames, 0) if len(values) else values


def pose_terms(
    motion: Motion, mean: Float[np.ndarray, "21 4"], whiten: Float[np.ndarray, "69 69"]
) -> list[Term]:
    """The integral of (rate^4 x^2 + 2 rate^2 x'^2 + x''^2) / (4 rate^3), with half of x^2 at each end."""
    tick = _RATE / motion.fps
    away = np.pad(quaternions.difference(mean, motion.rotations[:, 1:]).reshape(-1, 63), ((0, 0), (6, 0)))
    hold = np.full((len(motion), 1), tick / 4)
    hold[[0, -1]] += 0.5
    terms = [Term(0, away @ whiten.T, hold * (np.arange(69) >= 6))]
    if len(motion) == 1:
        return terms
    steps = change(motion[:-1], motion[1:])
    energy = _nearby((steps.reshape(-1, 23, 3)[:, 1:] ** 2).sum(-1), 0.3 * motion.fps) * motion.fps**2
    for joints, usual in _USUAL_ENERGY:
        energy[:, joints] = energy[:, joints].mean(1, keepdims=True) / usual
    firmness = np.pad(_STEADINESS / (_QUIETEST + energy), ((0, 0), (1, 0))).repeat(3, 1)
    steps = steps @ whiten.T
    return [
        *terms,
        Term(1, steps, firmness / (2 * tick)),
        Term(2, np.diff(steps, axis=0), firmness[1:] / (4 * tick**3)),
    ]


def _floor_term(motion: Motion, squared_speed: Float[np.ndarray, "steps 4"]) -> tuple[Term, np.ndarray]:
    """Slow feet near the floor are drawn to it, wherever it is. Also gives each one's height over it."""
    squared_speed = np.pad(squared_speed, ((1, 1), (0, 0)), "edge")
    slowness = 1 / (1 + (squared_speed[1:] + squared_speed[:-1]) / (2 * _FLOOR_SPEED**2))
    height = motion.positions[:, CONTACT_JOINTS, 1] - motion.rest_positions[CONTACT_JOINTS, 1]
    height = height - np.quantile(height.min(1), 0.3)
    height -= np.average(height, weights=slowness**2 / (1 + (height / _FLOOR_HEIGHT) ** 2))
    residual, weight = np.zeros((2, len(motion), 22, 3))
    residual[:, CONTACT_JOINTS, 1] = height
    weight[:, CONTACT_JOINTS, 1] = (
        _FLOOR_PULL / motion.fps / (_FLOOR_HEIGHT**2 + height**2) * np.where(height > 0, slowness, 1)
    )
    return Term(0, residual.reshape(-1, 66), weight.reshape(-1, 66)), height


def world_terms(motion: Motion) -> list[Term]:
    """Joints accelerate little in the world, and a foot that is low and nearly still is probably planted."""
    if len(motion) == 1:
        return []
    steps, fps = np.diff(motion.positions, axis=0), motion.fps
    bends, squared_speed = np.diff(steps, axis=0), (steps**2).sum(-1, keepdims=True) * fps**2
    liveliness = _nearby((bends**2).mean(-1, keepdims=True), 0.2 * fps) * fps**4
    inertia = _INERTIA * fps**3 / (_CALM_ACCELERATION**2 + liveliness + liveliness[:, MIRROR] / 4)
    drag = _DRAG * fps / (_CALM_SPEED**2 + _nearby(squared_speed, 0.2 * fps))
    feet = _nearby(squared_speed[:, CONTACT_JOINTS], 0.02 * fps)
    floor, height = _floor_term(motion, feet[..., 0])
    drag[:, CONTACT_JOINTS] = (
        _GRIP * fps / (_GRIP_SPEED**2 + feet) / (1 + (height[1:, :, None] / _GRIP_HEIGHT) ** 2)
    )
    return [
        floor,
        Term(1, steps.reshape(-1, 66), drag.repeat(3, -1).reshape(-1, 66)),
        Term(2, bends.reshape(-1, 66), inertia.reshape(-1, 66)),
    ]
