"""Bending the wrists so that hands lie on the ground, where the solve has left their fingers pointing into it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.arrays import unit
from ..body.easing import freedom
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, LEFT, UP
from ..pins.goals import Goals
from ..solve.scene import Scene
from .palms_down import pressing, with_palms_down

_HAND_LENGTH = 0.18
"""Metres from the wrist to the fingertips."""
_FINGER_CLEARANCE = 0.015
"""Metres from the ground to a fingertip that lies on it."""
_BACK_OF_HAND_SHARE = 0.5
"""A hand that points straight down folds towards its back, so that it lands on its palm."""
_STEADYING_SECONDS = 0.3
"""The way that a hand folds is averaged over this long, so that it does not spin on the spot."""
_STEADY_WEIGHT = 2
"""Of that way against the hand's own heading, for a hand that would be wholly under the ground."""
_FREEING_SECONDS = 0.15
"""The time over which a wrist becomes free to bend beside a frame on which it is fixed."""


def _fixed_wrists(motion: Motion, goals: Goals, frozen: Bool[np.ndarray, "frames joints"]) -> np.ndarray:
    """Where a wrist is frozen, or turning it would miss a goal."""
    fixed = frozen.copy()
    turning_matters = goals.rotation_axes.any(1) | goals.offset.any(1)
    fixed[goals.frame[turning_matters], goals.joint[turning_matters]] = True
    return fixed[:, motion.skeleton.wrists]


def with_hands_on_ground(
    motion: Motion, scene: Scene, goals: Goals, frozen: Bool[np.ndarray, "frames joints"]
) -> Motion:
    """The motion with its fingertips out of the ground, and its weight on its palms. No joint moves."""
    free = freedom(_fixed_wrists(motion, goals, frozen), _FREEING_SECONDS * motion.fps)
    return with_palms_down(_with_fingertips_out(motion, scene, free[..., None]), scene, free)


def _with_fingertips_out(motion: Motion, scene: Scene, free: Float[np.ndarray, "frames 2 1"]) -> Motion:
    wrists = motion.skeleton.wrists
    positions = motion.positions[:, wrists]
    hands = motion.world_rotations[:, wrists]
    pointing = quaternions.rotate(hands, np.array([LEFT, -LEFT]))
    room = positions[..., 1] - scene.height(positions) - _FINGER_CLEARANCE
    steepest = (room / _HAND_LENGTH).clip(0, 1)[..., None]
    excess = (-pointing[..., 1:2] - steepest).clip(0)
    shares = free * np.where(excess > 0, 1, pressing(motion, scene)[..., None])
    if not shares.any():
        return motion

    folding = (pointing + _BACK_OF_HAND_SHARE * quaternions.rotate(hands, UP)) * HORIZONTAL
    ends = "nearest" if motion.stride is None else "wrap"
    steady = unit(gaussian_filter1d(folding * excess, _STEADYING_SECONDS * motion.fps, axis=0, mode=ends))
    heading = unit(pointing * HORIZONTAL + _STEADY_WEIGHT * excess * steady)
    wanted = heading * np.sqrt(1 - steepest**2) - UP * steepest

    bent = quaternions.turned(hands, shares * quaternions.log(quaternions.between(pointing, wanted)))
    forearms = motion.world_rotations[:, motion.skeleton.elbows]
    rotations = motion.rotations.copy()
    rotations[:, wrists] = np.where(
        shares > 0, quaternions.multiply(quaternions.inverse(forearms), bent), rotations[:, wrists]
    )
    return replace(motion, rotations=quaternions.continuous(rotations))
