"""Splitting a motion's travel from the body's own movement, whose bounce and sway stay on the hips."""

from dataclasses import replace
from typing import Literal

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.motion import Motion
from .matrices import X, compose

RootMotion = Literal["hips", "root", "object", "in_place"]

_SMOOTHING_SECONDS = 0.3
_LEVEL = np.array([1.0, 0.0, 1.0])


def _smoothed(values: Float[np.ndarray, "frames 3"], fps: float) -> Float[np.ndarray, "frames 3"]:
    """Mirrored through both ends, so that they stay where they are and a steady pace is kept."""
    margin = int(4 * _SMOOTHING_SECONDS * fps) + 1
    padded = np.pad(values, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return gaussian_filter1d(padded, _SMOOTHING_SECONDS * fps, axis=0)[margin:-margin]


def in_place(motion: Motion) -> Motion:
    """The motion on a treadmill. It still turns."""
    if motion.stride is not None:
        travel = np.arange(len(motion))[:, None] / len(motion) * motion.stride
        return replace(motion, root=motion.root - travel, stride=np.zeros(3))
    return replace(motion, root=motion.root - (_smoothed(motion.root, motion.fps) - motion.root[0]) * _LEVEL)


def ground_track(motion: Motion) -> Float[np.ndarray, "frames 4 4"]:
    """A frame on the floor under the pelvis that turns with it, but not with each swing of the hips."""
    left = _smoothed(quaternions.rotate(motion.rotations[:, 0], X), motion.fps)
    return compose(
        quaternions.to_matrix(quaternions.yaw(np.arctan2(-left[:, 2], left[:, 0]))), motion.root * _LEVEL
    )
