"""Putting a motion on a body of other proportions, before the solve plants its feet."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from . import quaternions
from .motion import Motion
from .skeleton import ANKLES, HIPS, KNEES, LINEAGE


def leg_length(offsets: Float[np.ndarray, "*frames 22 3"]) -> float:
    return float(np.linalg.norm(offsets[..., KNEES + ANKLES, :], axis=-1).mean() * 2)


def fitted(motion: Motion, offsets: Float[np.ndarray, "*frames 22 3"]) -> Motion:
    """The same rotations. The point between the hips keeps its path, scaled by the legs about the ankles' height."""
    if np.array_equal(offsets, motion.offsets):
        return motion
    scale, pelvis = leg_length(offsets) / leg_length(motion.offsets), motion.rotations[:, 0]
    old_hips, new_hips = (
        quaternions.rotate(pelvis, o[..., HIPS, :].mean(-2)) for o in (motion.offsets, offsets)
    )
    old_ankles, new_ankles = (
        (LINEAGE[ANKLES] @ o.reshape(-1, 22, 3)[0]).mean(0) * (0, 1, 0) for o in (motion.offsets, offsets)
    )
    root = (motion.root + old_hips - old_ankles) * scale + new_ankles - new_hips
    return replace(
        motion, root=root, offsets=offsets, stride=None if motion.stride is None else motion.stride * scale
    )
