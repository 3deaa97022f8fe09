"""Reaching a speed in metres a second as a person does, with steps that are both quicker and longer."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..body.travel import step_lengths
from ..errors import InputError
from ..wire.adjust import AMOUNTS
from .adjustment import Adjustment
from .timing import source_frames

_SLOWEST_TRAVEL = 0.15
"""Metres a second. A motion that is slower has no steps to lengthen."""
_LONGEST_STRIDE = 1.15
"""Longer steps than this sink the hips, so beyond it only the cadence rises."""


def at_travel_speed(
    adjustment: Adjustment, motion: Motion, shares: Float[np.ndarray, " frames"]
) -> Adjustment:
    """The adjustment with the speed and the stride that give its travel speed, on the frames that have a share."""
    steps = step_lengths(motion)
    step_shares = shares[: len(steps)]
    own_speed = (steps @ step_shares) / max(step_shares.sum(), 1) * motion.fps
    if own_speed < _SLOWEST_TRAVEL:
        raise InputError(
            "The motion does not travel, so it has no travel speed to set. Change its speed instead."
        )
    ratio = adjustment.travel_speed / own_speed
    speeds = AMOUNTS["speed"]
    strides = AMOUNTS["stride"]
    slowest = own_speed * speeds.least * strides.least
    fastest = own_speed * speeds.most * _LONGEST_STRIDE
    if not slowest <= adjustment.travel_speed <= fastest:
        raise InputError(f"This motion can travel at {slowest:.2f} to {fastest:.1f} metres a second.")

    stride = np.clip(np.sqrt(ratio * adjustment.stride / adjustment.speed), strides.least, _LONGEST_STRIDE)
    speed = float(np.clip(ratio / stride, speeds.least, speeds.most))
    if shares.min() == 1:
        # The length is a whole number of frames, and the stride makes up for that.
        new_frames = len(source_frames(motion, replace(adjustment, speed=speed), shares))
        new_steps = new_frames - (len(motion) - len(steps))
        stride = ratio * new_steps / len(steps)
    return replace(adjustment, speed=speed, stride=float(np.clip(stride, strides.least, strides.most)))
