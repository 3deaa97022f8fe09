"""What the smoother expects of human motion, as least-squares terms whose weights follow the estimate.

A pose wanders about the prior's mean as a Matérn-3/2 process with the prior's covariance, so joints that move
together in people are smoothed together. Limbs that have been quiet are held harder than lively ones.
The weights were tuned for the least error on noisy copies of recorded clips.
"""

import numpy as np
from jaxtyping import Float
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.floor import sole_heights
from ..body.jacobian import ROOT_SHIFT
from ..body.motion import Motion
from ..body.skeleton import BODY_PARTS, CONTACT_JOINTS, JOINT_COUNT, MIRROR
from .banded import Term
from .steps import step_between

UNKNOWNS = 3 * (JOINT_COUNT + 1)
"""Of one frame."""
_POSE = slice(3, 3 * JOINT_COUNT)
"""The unknowns that turn the joints below the pelvis."""

_FORGETTING_RATE = 3.0
"""How fast a pose forgets itself, per second."""
_LEAST_SPREAD = 0.07
"""Radians by which any joint may differ from the prior's, whose knees and elbows are perfect hinges."""
_PELVIS_SPREAD = np.array([0.2, 0.5, 0.2])
"""Radians of pitch, heading and roll."""
_USUAL_ENERGY = (
    (BODY_PARTS["lower_body"], 2.0),
    (BODY_PARTS["left_arm"], 2.5),
    (BODY_PARTS["right_arm"], 2.5),
    (BODY_PARTS["spine"] + BODY_PARTS["neck_and_head"], 0.2),
)
"""The mean squared angular speed of each part's joints."""
_ENERGY_SECONDS = 0.3
"""A part's energy is averaged over about this long."""
_STEADINESS = 0.4
"""Over a part's share of its usual energy, this scales the terms on its speed and acceleration."""
_QUIETEST = 0.2
"""Added to that share, so that a still part is not held infinitely hard."""

_LIVELINESS_SECONDS = 0.2
"""A joint's speed and acceleration in the world are averaged over about this long."""
_INERTIA = 0.7 * np.array([1, 0.4, 1])
"""Against acceleration along each axis. Landings make the vertical one rougher."""
_CALM_ACCELERATION = 0.4
"""Metres a second squared, below which a joint counts as calm."""
_OTHER_SIDE_SHARE = 0.25
"""Of a joint's liveliness, which its twin is expected to have too."""
_DRAG = 0.1
"""Against speed."""
_CALM_SPEED = 0.1
"""Metres a second, below which a joint counts as calm."""

_FOOT_SECONDS = 0.02
"""A foot's speed is averaged over so little that a footfall stays sharp."""
_FRICTION = 7.5
"""Takes the place of `_DRAG` for a foot on the floor."""
_STUCK_SPEED = 0.018
"""Takes the place of `_CALM_SPEED`."""
_FRICTION_HEIGHT = 0.1
"""Metres over the floor at which half of the friction is left."""
_FLOOR_PULL = 8.0
"""Draws slow feet to the floor."""
_FLOOR_REACH = 0.03
"""Metres beyond which that pull fades."""
_SLOW_SPEED = 0.3
"""Metres a second at which a foot is half slow."""
_FLOOR_QUANTILE = 0.3
"""Of the lowest foot's heights: the first guess at the floor."""


def flat(vectors: Float[np.ndarray, "frames n 3"]) -> Float[np.ndarray, "frames channels"]:
    """Each frame's vectors in one row, as a `Term` takes them."""
    return vectors.reshape(len(vectors), 3 * vectors.shape[1])


def whitening(covariance: Float[np.ndarray, "63 63"]) -> Float[np.ndarray, "unknowns unknowns"]:
    """Takes a step to numbers of unit spread, each mostly about one joint. The root's shift is left free."""
    widened = covariance + _LEAST_SPREAD**2 * np.eye(len(covariance))
    joints = np.linalg.inv(np.linalg.cholesky(widened))
    return block_diag(np.diag(1 / _PELVIS_SPREAD), joints, np.zeros((3, 3)))


def _averaged(values: np.ndarray, frames: float) -> np.ndarray:
    return gaussian_filter1d(values, frames, 0) if len(values) else values


def _firmness(
    steps: Float[np.ndarray, "steps joints+1 3"], fps: float
) -> Float[np.ndarray, "steps unknowns"]:
    """How hard each unknown is held to its course: the quieter its body part, the harder."""
    energy = _averaged((steps**2).sum(-1), _ENERGY_SECONDS * fps) * fps**2
    for joints, usual in _USUAL_ENERGY:
        energy[:, joints] = energy[:, joints].mean(1, keepdims=True) / usual
    firmness = _STEADINESS / (_QUIETEST + energy)
    firmness[:, ROOT_SHIFT] = 0
    return firmness.repeat(3, 1)


def pose_terms(
    motion: Motion, mean: Float[np.ndarray, "21 4"], whiten: Float[np.ndarray, "unknowns unknowns"]
) -> list[Term]:
    """The integral of (rate^4 x^2 + 2 rate^2 x'^2 + x''^2) / (4 rate^3), with half of x^2 at each end."""
    rate_a_frame = _FORGETTING_RATE / motion.fps
    from_mean = np.zeros((len(motion), UNKNOWNS))
    from_mean[:, _POSE] = flat(quaternions.difference(mean, motion.rotations[:, 1:]))
    weights = np.zeros_like(from_mean)
    weights[:, _POSE] = rate_a_frame / 4
    weights[[0, -1], _POSE] += 0.5
    near_mean = Term(0, from_mean @ whiten.T, weights)
    if len(motion) == 1:
        return [near_mean]

    steps = step_between(motion[:-1], motion[1:])
    firmness = _firmness(steps, motion.fps)
    velocities = flat(steps) @ whiten.T
    slow = Term(1, velocities, firmness / (2 * rate_a_frame))
    steady = Term(2, np.diff(velocities, axis=0), firmness[1:] / (4 * rate_a_frame**3))
    return [near_mean, slow, steady]


def _slowness(squared_speeds: Float[np.ndarray, "steps 4"]) -> Float[np.ndarray, "frames 4"]:
    """One for a foot that is still on both sides of a frame, falling to zero."""
    padded = np.pad(squared_speeds, ((1, 1), (0, 0)), "edge")
    return 1 / (1 + (padded[1:] + padded[:-1]) / (2 * _SLOW_SPEED**2))


def _heights_over_floor(
    motion: Motion, slowness: Float[np.ndarray, "frames 4"]
) -> Float[np.ndarray, "frames 4"]:
    """The floor is wherever the low, slow feet are."""
    heights = sole_heights(motion)
    heights = heights - np.quantile(heights.min(1), _FLOOR_QUANTILE)
    return heights - np.average(heights, weights=slowness**2 / (1 + (heights / _FLOOR_REACH) ** 2))


def _floor_term(
    heights: Float[np.ndarray, "frames 4"], slowness: Float[np.ndarray, "frames 4"], fps: float
) -> Term:
    """Slow feet near the floor are drawn down to it, and any foot under it is drawn up."""
    residuals = np.zeros((len(heights), JOINT_COUNT, 3))
    residuals[:, CONTACT_JOINTS, 1] = heights
    pull = _FLOOR_PULL / fps / (_FLOOR_REACH**2 + heights**2)
    weights = np.zeros_like(residuals)
    weights[:, CONTACT_JOINTS, 1] = pull * np.where(heights > 0, slowness, 1)
    return Term(0, flat(residuals), flat(weights))


def world_terms(motion: Motion) -> list[Term]:
    """Joints accelerate little in the world, and a foot that is low and nearly still is probably planted."""
    if len(motion) == 1:
        return []
    fps = motion.fps
    steps = np.diff(motion.positions, axis=0)
    squared_speeds = (steps**2).sum(-1) * fps**2
    foot_speeds = _averaged(squared_speeds[:, CONTACT_JOINTS], _FOOT_SECONDS * fps)
    slowness = _slowness(foot_speeds)
    heights = _heights_over_floor(motion, slowness)

    drag = _DRAG * fps / (_CALM_SPEED**2 + _averaged(squared_speeds, _LIVELINESS_SECONDS * fps))
    nearness = 1 / (1 + (heights[1:] / _FRICTION_HEIGHT) ** 2)
    drag[:, CONTACT_JOINTS] = _FRICTION * fps * nearness / (_STUCK_SPEED**2 + foot_speeds)

    bends = np.diff(steps, axis=0)
    liveliness = _averaged((bends**2).mean(-1, keepdims=True), _LIVELINESS_SECONDS * fps) * fps**4
    inertia = (
        _INERTIA * fps**3 / (_CALM_ACCELERATION**2 + liveliness + _OTHER_SIDE_SHARE * liveliness[:, MIRROR])
    )
    return [
        _floor_term(heights, slowness, fps),
        Term(1, flat(steps), drag.repeat(3, 1)),
        Term(2, flat(bends), flat(inertia)),
    ]
