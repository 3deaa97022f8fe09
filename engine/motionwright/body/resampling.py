"""Changing a motion's frame rate, by cubic splines through the root and sign-continuous quaternions."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.interpolate import CubicSpline

from . import quaternions
from .motion import Motion


def sample_at(motion: Motion, frames: Float[np.ndarray, " count"], fps: float) -> Motion:
    """The motion at fractional frames, which may lie up to one frame past either end."""
    nearest = motion[np.rint(frames).astype(int).clip(0, len(motion) - 1)]
    if len(motion) == 1 or np.array_equal(frames, np.rint(frames).clip(0, len(motion) - 1)):
        return replace(nearest, fps=fps)
    root, rotations = (
        CubicSpline(np.arange(len(motion)), values, bc_type="natural")(frames)
        for values in (motion.root, quaternions.continuous(motion.rotations))
    )
    return replace(nearest, root=root, rotations=rotations, fps=fps)


def resample(motion: Motion, fps: float, frames: int | None = None) -> Motion:
    """The same motion in time at another rate. Without `frames` it ends at or before its last pose."""
    if frames is None:
        frames = int((len(motion) - 1) * fps / motion.fps + 1e-3) + 1
    return sample_at(motion, np.arange(frames) * (motion.fps / fps), fps)


def resample_loop(loop: Motion, frames: int, fps: float) -> Motion:
    """One cycle in exactly `frames` frames."""
    margin = 4
    around = loop.cycled(np.arange(-margin, len(loop) + margin))
    return replace(
        sample_at(around, margin + np.arange(frames) * len(loop) / frames, fps), stride=loop.stride
    )
