"""Splitting a motion's travel from the body's own movement, whose bounce and sway stay on the hips."""

from dataclasses import replace
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.easing import FIRM, freedom, smoothest
from ..body.motion import Motion
from ..body.skeleton import ANKLES
from ..body.smoothing import gaussian_smoothed
from .matrices import X, compose

RootMotion = Literal["hips", "root", "object", "in_place"]

_SMOOTHING_SECONDS, _HEADING_SECONDS, _STANDING_SECONDS = 0.24, 0.3, 0.35
_LEVEL = np.array([1.0, 0.0, 1.0])


def _travel(motion: Motion, standing: Bool[np.ndarray, " frames"]) -> Float[np.ndarray, "frames 3"]:
    """The root's path without the sway of single steps. While the body stands it keeps still, between the feet."""
    places = np.where(standing[:, None], motion.positions[:, ANKLES].mean(1), motion.root)
    weights = np.where(standing, 1, (_SMOOTHING_SECONDS * motion.fps) ** -4)
    return smoothest(np.inf, places, weights, 0 * places[1:], FIRM * (standing[1:] & standing[:-1]))


def _standing(motion: Motion) -> Bool[np.ndarray, " frames"]:
    """Both feet down for longer than they are between two steps."""
    both = contacts_of(motion).reshape(-1, 2, 2).any(-1).all(-1)
    return ndimage.grey_opening(both, max(2, round(_STANDING_SECONDS * motion.fps)), mode="constant")


def in_place(motion: Motion) -> Motion:
    """The motion on a treadmill, which stops while the body stands so that its feet stay put. It still turns."""
    standing = _standing(motion)
    if motion.stride is None:
        travel = _travel(motion, standing)
        return replace(motion, root=motion.root - (travel - travel[0]) * _LEVEL)
    pace = freedom(standing[:, None], _SMOOTHING_SECONDS * motion.fps) + 1e-9
    travel = (pace.cumsum(0) - pace) / pace.sum() * motion.stride
    return replace(motion, root=motion.root - travel, stride=np.zeros(3))


def ground_track(motion: Motion) -> Float[np.ndarray, "frames 4 4"]:
    """A frame on the floor under the pelvis that turns with it, but not with each swing of the hips."""
    left = quaternions.rotate(motion.rotations[:, 0], X)
    left = gaussian_smoothed(left, _HEADING_SECONDS * motion.fps)
    return compose(
        quaternions.to_matrix(quaternions.yaw(np.arctan2(-left[:, 2], left[:, 0]))), motion.root * _LEVEL
    )
