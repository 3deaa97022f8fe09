"""Telling jitter from motion that is merely fast, keyed or stepped.

Jitter is white: a low and a high difference in time measure it alike, and it never rests. Fast motion is far
larger in the low difference, the corners of linear keys are larger in the high one, and stepped keys hold still.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.jacobian import ROOT_SHIFT
from ..body.motion import Motion
from ..body.skeleton import BODY_PARTS, HUMAN, JOINT_COUNT
from .breaks import LEEWAY
from .faults import Marks
from .noise import noise_samples, odd_steps
from .steps import Steps, dead_still, sizes, steps_of

_LOW_ORDER = 2
_HIGH_ORDER = 6
_FEWEST_FRAMES = _HIGH_ORDER + 2
"""At the measuring rate. Fewer say nothing about jitter."""
_MEASURING_FPS = 25
"""At about this rate, jitter that was interpolated to a higher one still shows."""
_STRETCH_SECONDS = 0.8
"""The shortest stretch that is judged by itself."""
_MEDIAN_LENGTH = 1.538
"""Of a vector of three Gaussian numbers with a deviation of one."""
_HELD_SHARE = 0.2
"""A joint that is dead still for this share of the time is keyed, and has no jitter."""

# Each limit is a deviation in radians, less this share of what the low difference gives.
_LIMITS_FPS = 20
"""The limits are for this rate. At a higher one less of the motion passes for noise, and they are lowered."""
_HIGHEST_RATE_GAIN = 1.4
_MOTION_SHARE_OF_BODY = 0.35
_MOTION_SHARE_OF_JOINT = 0.5
_QUIET_JOINTS = 25
"""A tracker's noise is in every joint, and motion is not. So the body is judged by this percentile of its joints."""
_FAINT_BODY = 0.0015
"""Above this the body has some jitter, though too little to be sure that it is not meant."""
_SHAKING_BODY = 0.0065
"""A degree of noise on each axis gives about this, and the noisiest clean takes a little less."""
_QUIET_MOMENTS = 25
"""An impact is brief, and jitter is not. So a stretch is judged by this percentile of its steps."""
_SHAKING_ALONE = 0.04
"""For one joint in one stretch."""
_SHAKING_TOGETHER = 0.018
"""For a joint and its parent in one stretch."""
_SHAKING_THROUGHOUT = np.full(JOINT_COUNT + 1, 0.014)
"""For one joint over the whole clip, as with a loose sensor. Limbs are livelier than the trunk, and legs land hard."""
_SHAKING_THROUGHOUT[list(BODY_PARTS["arms"])] = 0.025
_SHAKING_THROUGHOUT[list(BODY_PARTS["legs"])] = 0.04


class Shaking(NamedTuple):
    marks: Marks
    """Where there is jitter beyond doubt."""
    is_faint: bool
    """Whether there is some in the body as a whole."""


def _deviations(steps: Steps, order: int) -> Float[np.ndarray, "steps joints+1"]:
    """A number for each step, whose median is the deviation of white noise."""
    samples = sizes(noise_samples(steps, order)) / (_MEDIAN_LENGTH * LEEWAY)
    return np.pad(samples, ((order // 2, order // 2 - 1), (0, 0)), "symmetric")


def _whiteness(low: np.ndarray, high: np.ndarray, motion_share: float) -> np.ndarray:
    """The deviation that both differences agree on, less a share of the low one for the motion in it."""
    return np.minimum(low, high) - motion_share * low


def _shaking_stretches(local: Float[np.ndarray, "steps joints+1"]) -> Marks:
    shaking = local > _SHAKING_ALONE
    for joint in range(1, JOINT_COUNT):
        pair = [joint, HUMAN.parents[joint]]
        shaking[:, pair] |= (local[:, pair] > _SHAKING_TOGETHER).all(1, keepdims=True)
    return shaking


def find_shaking(motion: Motion, strength: float) -> Shaking:
    """Where a motion with no gaps shakes, if its jitter counts `strength` times."""
    marks = np.zeros((len(motion), JOINT_COUNT + 1), bool)
    stride = max(1, round(motion.fps / _MEASURING_FPS))
    if len(motion[::stride]) < _FEWEST_FRAMES:
        return Shaking(marks, False)
    steps = steps_of(motion[::stride])
    gain = strength * np.clip(motion.fps / stride / _LIMITS_FPS, 1, _HIGHEST_RATE_GAIN) ** 2
    low = gain * _deviations(steps, _LOW_ORDER)
    high = gain * _deviations(steps, _HIGH_ORDER)
    still = dead_still(steps_of(motion), motion.fps)

    usual_low = np.median(low, 0)
    usual_high = np.where(still.mean(0) > _HELD_SHARE, 0, np.median(high, 0))
    usual = _whiteness(usual_low, usual_high, _MOTION_SHARE_OF_BODY)
    is_animated = ~still[:, :ROOT_SHIFT].all(0)
    body = np.percentile(usual[:ROOT_SHIFT][is_animated], _QUIET_JOINTS) if is_animated.any() else 0.0
    if body > _SHAKING_BODY:
        return Shaking(~marks, True)

    window = odd_steps(_STRETCH_SECONDS, motion.fps / stride)
    local_low = ndimage.median_filter(low, (window, 1), mode="mirror")
    local_high = ndimage.percentile_filter(high, _QUIET_MOMENTS, (window, 1), mode="mirror")
    held = ndimage.uniform_filter1d(still.astype(float), window * stride, 0)[::stride][: len(steps)]
    local = np.where(held > _HELD_SHARE, 0, _whiteness(local_low, local_high, _MOTION_SHARE_OF_JOINT))
    # Once a stretch is known to shake, it is followed outwards for as long as it plainly does.
    plainly = _whiteness(local_low, local_high, 0) > _SHAKING_TOGETHER / 2
    shaking = ndimage.binary_propagation(_shaking_stretches(local), np.ones((3, 1), bool), plainly)
    shaking = ndimage.maximum_filter1d(shaking, window, 0)
    shaking |= _whiteness(usual_low, usual_high, _MOTION_SHARE_OF_JOINT) > _SHAKING_THROUGHOUT
    step_of_frame = np.minimum(np.arange(len(motion)) // stride, len(steps) - 1)
    return Shaking(shaking[step_of_frame], bool(body > _FAINT_BODY))
