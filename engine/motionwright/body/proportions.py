"""Putting a motion on a body of other proportions, before the solve plants its feet."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from . import quaternions
from .motion import Motion
from .skeleton import HUMAN, PELVIS, UP, Skeleton

Offsets = Float[np.ndarray, "*frames joints 3"]


def leg_length(offsets: Offsets, skeleton: Skeleton = HUMAN) -> float:
    """A thigh and a shin, averaged over the two legs."""
    bones = offsets[..., skeleton.knees + skeleton.ankles, :]
    return float(2 * np.linalg.norm(bones, axis=-1).mean())


def _hips_and_ankle_height(motion: Motion, offsets: Offsets) -> tuple[np.ndarray, np.ndarray]:
    """The point between the hips from the root at each frame, and the ankles' height at rest, as vectors."""
    skeleton = motion.skeleton
    hips = quaternions.rotate(motion.rotations[:, PELVIS], offsets[..., skeleton.hips, :].mean(-2))
    first_offsets = offsets if offsets.ndim == 2 else offsets[0]
    ankle_height = (skeleton.lineage[skeleton.ankles] @ first_offsets).mean(0) * UP
    return hips, ankle_height


def with_proportions(motion: Motion, offsets: Offsets) -> Motion:
    """The same rotations on another body.

    The point between the hips keeps its path, scaled by the legs about the height of the ankles.
    """
    if np.array_equal(offsets, motion.offsets):
        return motion
    scale = leg_length(offsets, motion.skeleton) / leg_length(motion.offsets, motion.skeleton)
    old_hips, old_ankle_height = _hips_and_ankle_height(motion, motion.offsets)
    new_hips, new_ankle_height = _hips_and_ankle_height(motion, offsets)
    root = (motion.root + old_hips - old_ankle_height) * scale + new_ankle_height - new_hips
    stride = None if motion.stride is None else motion.stride * scale
    return replace(motion, root=root, offsets=offsets, stride=stride)
