"""Making a movement larger or smaller, about the poses that the body holds around it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.arrays import length, unit
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import PELVIS
from ..solve.limits import joint_limits

Column = Float[np.ndarray, "frames 1"]

_HELD_SECONDS = 3.0
"""The held pose is the median over this long. A gesture departs from it, while sitting down changes it."""
_SETTLING_SECONDS = 0.25
"""Smooths the corners of that median."""
_SAMPLE_SECONDS = 0.1
"""The median is taken of poses this far apart, so that its cost does not grow with the frame rate."""
_SWING_SECONDS = 0.4
"""An arm swings about its mean pose over this long."""
_SWING_SHARE = 0.75
"""How far a larger arm grows about that pose. About its hanging one, a throw would only rise, and not reach further."""
_PELVIS_SWING = np.radians((50, 100))
"""A pelvis that departs by the first angle swings. By the second it spins or flips, which keeps its size."""
_LARGEST_SHIFT_METRES = 0.3
"""A longer departure of the hips is a leap or a fall, and grows no more than one of this length."""


def held_values(values: Float[np.ndarray, "frames ..."], fps: float) -> Float[np.ndarray, "frames ..."]:
    """What the values stay near, or swing about, around each frame."""
    step = max(1, round(_SAMPLE_SECONDS * fps))
    samples = values[::step]
    window = 2 * round(_HELD_SECONDS * fps / step / 2) + 1
    padded = np.pad(samples, [(window // 2, window // 2)] + [(0, 0)] * (values.ndim - 1), "symmetric")
    medians = np.median(np.lib.stride_tricks.sliding_window_view(padded, window, axis=0), axis=-1)
    on_every_frame = medians.repeat(step, axis=0)[: len(values)]
    return ndimage.gaussian_filter1d(on_every_frame, _SETTLING_SECONDS * fps, axis=0, mode="nearest")


def within_limits(rotations: np.ndarray, motion: Motion) -> np.ndarray:
    """The rotations, no further past a joint's range than the motion's own are.

    Joints that can come near a half turn are left free, since their rotation vectors jump there.
    """
    skeleton = motion.skeleton
    free = [PELVIS, *skeleton.hips, *skeleton.pair("shoulder"), *skeleton.wrists]
    lower, upper = joint_limits(skeleton)
    own = quaternions.log(motion.rotations)
    limited = quaternions.exp(quaternions.log(rotations).clip(np.minimum(lower, own), np.maximum(upper, own)))
    limited[:, free] = rotations[:, free]
    return limited


def with_turns_scaled(motion: Motion, size: Column, upright: Column) -> Motion:
    """The motion with the pelvis and the upper body turning `size` times as far. The legs follow the feet later."""
    rotations = quaternions.continuous(motion.rotations)
    held = unit(held_values(rotations, motion.fps))
    arms = list(motion.skeleton.parts["arms"])
    nearby = unit(
        ndimage.gaussian_filter1d(rotations[:, arms], _SWING_SECONDS * motion.fps, axis=0, mode="nearest")
    )
    held[:, arms] = unit(held[:, arms] + _SWING_SHARE * (size > 1)[..., None] * (nearby - held[:, arms]))
    growth = (size - 1) * motion.skeleton.mask(["upper_body"])

    swing = length(quaternions.difference(held[:, PELVIS], rotations[:, PELVIS]))
    swinging, spinning = _PELVIS_SWING
    is_swing = smoothstep((spinning - swing) / (spinning - swinging))
    growth[:, [PELVIS]] = (size - 1) * is_swing * upright

    scaled = unit(rotations + growth[..., None] * (rotations - held))
    return replace(motion, rotations=within_limits(scaled, motion))


def hip_shifts(motion: Motion, size: Column, footing: Float[np.ndarray, "frames 3"]) -> np.ndarray:
    """What to add to the root so that it bobs and sways `size` times as far over its `footing`."""
    over_footing = motion.root - footing
    departure = over_footing - held_values(over_footing, motion.fps)
    return (size - 1) * _LARGEST_SHIFT_METRES * np.tanh(departure / _LARGEST_SHIFT_METRES)
