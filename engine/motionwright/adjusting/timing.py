"""Changing when things happen: speed, snap and holds. A timing is the source's frame behind each new frame."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.motion import Motion
from ..body.resampling import sample_at
from .adjustment import Adjustment

SourceFrames = Float[np.ndarray, " new_frames"]
Steps = Float[np.ndarray, " steps"]
"""A value for each step from a frame to the next. A loop's last step leads into its next cycle."""

_ACTIVITY_SECONDS = 0.06
"""The body's activity is smoothed over this long, so that the timing does not follow jitter."""
_BEAT_SECONDS = 0.5
"""A move is fast or slow against this much of what is around it. The time that it gains goes to those holds."""
_RESTING_SPEED = 0.15
"""Metres a second added to all activity, so that a body which keeps still has no fast moves."""
_SNAP = 0.7
"""The power of its relative activity by which a move is sped up, for each unit of energy."""
_LOOP_MARGIN_FRAMES = 4
"""How much of the cycles before and after a loop its splines see."""


def _smoothed(values: Steps, seconds: float, motion: Motion) -> Steps:
    ends = "nearest" if motion.stride is None else "wrap"
    return ndimage.gaussian_filter1d(values, seconds * motion.fps, mode=ends)


def _with_closing_frame(motion: Motion) -> Motion:
    return motion if motion.stride is None else motion.cycled(len(motion) + 1)


def _energetic_durations(motion: Motion, energy: float) -> Steps:
    """How long each step lasts at this energy, in frames. Over a beat they average one."""
    joint_steps = np.diff(_with_closing_frame(motion).positions, axis=0)
    joint_speed = np.sqrt((joint_steps**2).sum(-1).mean(-1)) * motion.fps
    activity = _smoothed(joint_speed, _ACTIVITY_SECONDS, motion) + _RESTING_SPEED
    relative_activity = activity / _smoothed(activity, _BEAT_SECONDS, motion)
    durations = relative_activity ** (_SNAP * (1 - energy))
    return durations / _smoothed(durations, _BEAT_SECONDS, motion)


def source_frames(
    motion: Motion, adjustment: Adjustment, shares: Float[np.ndarray, " frames"]
) -> SourceFrames:
    """The timing, with each frame changed by its share. Frames that have none stay whole frames."""
    is_loop = motion.stride is not None
    step_count = len(motion) if is_loop else len(motion) - 1
    step_shares = np.minimum(shares, np.roll(shares, -1))[:step_count]
    is_changed = step_shares > 0
    if not adjustment.changes_timing or not is_changed.any():
        return np.arange(len(motion), dtype=float)

    durations = adjustment.speed**-step_shares
    fewest_frames = 2 if is_loop else 1
    changed_length = max(fewest_frames, round(durations[is_changed].sum()))
    if adjustment.energy != 1:
        durations *= _energetic_durations(motion, adjustment.energy) ** step_shares
    durations[is_changed] *= changed_length / durations[is_changed].sum()

    new_times = np.r_[0, durations.cumsum()]
    new_count = round(new_times[-1]) + (not is_loop)
    frames = np.interp(np.arange(new_count), new_times, np.arange(step_count + 1))
    return frames.round(9)


def played_at(motion: Motion, frames: SourceFrames) -> Motion:
    """The motion with this timing. A loop stays a loop."""
    if motion.stride is None:
        return sample_at(motion, frames, motion.fps)
    cycles = motion.cycled(np.arange(-_LOOP_MARGIN_FRAMES, len(motion) + _LOOP_MARGIN_FRAMES))
    return replace(sample_at(cycles, frames + _LOOP_MARGIN_FRAMES, motion.fps), stride=motion.stride)
