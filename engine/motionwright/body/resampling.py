"""Changing a motion's frame rate, by cubic splines through the root and sign-continuous quaternions."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.interpolate import CubicSpline

from . import quaternions
from .motion import Motion

_LOOP_MARGIN_FRAMES = 4
"""How much of the cycles before and after a loop its splines see, so that they are smooth over the seam."""
_ROUNDING_FRAMES = 1e-3
"""Keeps a last frame that only rounding would put past the end."""


def _spline_at(values: np.ndarray, frames: Float[np.ndarray, " count"]) -> np.ndarray:
    return CubicSpline(np.arange(len(values)), values, bc_type="natural")(frames)


def _hands_at(hands: np.ndarray, frames: Float[np.ndarray, " count"]) -> np.ndarray:
    """Hands between their two nearest frames. A spline would not take the NaN of a missing phalanx."""
    frames = frames.clip(0, len(hands) - 1)
    before = hands[np.floor(frames).astype(int)]
    after = hands[np.ceil(frames).astype(int)]
    return quaternions.slerp(before, after, (frames % 1).reshape(-1, 1, 1, 1, 1))


def sample_at(motion: Motion, frames: Float[np.ndarray, " count"], fps: float) -> Motion:
    """The motion at rising fractional frames, which may lie up to one frame past either end."""
    nearest_frames = np.rint(frames).astype(int).clip(0, len(motion) - 1)
    misses = tuple(
        replace(miss, frame=int(abs(frames - miss.frame).argmin()))
        for miss in motion.misses
        if frames[0] - 1 < miss.frame < frames[-1] + 1
    )
    nearest = replace(motion[nearest_frames], fps=fps, misses=misses)
    if len(motion) == 1 or np.array_equal(frames, nearest_frames):
        return nearest
    return replace(
        nearest,
        root=_spline_at(motion.root, frames),
        rotations=_spline_at(quaternions.continuous(motion.rotations), frames),
        offsets=_spline_at(motion.offsets, frames) if motion.offsets.ndim == 3 else motion.offsets,
        hands=None if motion.hands is None else _hands_at(motion.hands, frames),
    )


def resample(motion: Motion, fps: float, frames: int | None = None) -> Motion:
    """The same motion in time at another rate. Without `frames` it ends at or before its last pose."""
    if frames is None:
        frames = int((len(motion) - 1) * fps / motion.fps + _ROUNDING_FRAMES) + 1
    return sample_at(motion, np.arange(frames) * (motion.fps / fps), fps)


def resample_loop(loop: Motion, frames: int, fps: float) -> Motion:
    """One cycle in exactly `frames` frames."""
    with_margins = loop.cycled(np.arange(-_LOOP_MARGIN_FRAMES, len(loop) + _LOOP_MARGIN_FRAMES))
    cycle = sample_at(with_margins, _LOOP_MARGIN_FRAMES + np.arange(frames) * len(loop) / frames, fps)
    misses = tuple(replace(miss, frame=miss.frame * frames // len(loop)) for miss in loop.misses)
    return replace(cycle, stride=loop.stride, misses=misses)
