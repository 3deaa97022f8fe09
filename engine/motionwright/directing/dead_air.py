"""Dead air: the frames before and after a one-off action in which nothing happens."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import runs
from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import FORWARD, HEAD

_SPEED_BLUR_SECONDS = 0.08
"""Takes a single frame's twitch out of the speeds."""
_FACE_METRES = 0.2
"""A turn of the head moves no joint, so a point this far ahead of it counts as one."""
_ACTIVE_SHARE = 0.15
"""Of the action's top speed. What is slower than this is only settling."""
_ALWAYS_ACTIVE_SPEED = 0.35
"""Metres a second. A joint as fast as this is seen to move, however fast the action's peak is."""
_NEVER_ACTIVE_SPEED = 0.1
"""Metres a second. A body that only breathes and sways is slower, however slow the action's peak is."""
_STILL_SPEED = 0.13
"""Metres a second. A clip with nothing faster is a held pose, which has no action to trim to."""
_PAUSE_SPEED = 0.15
"""Metres a second. Between two actions, what is slower is a pause, and can be hurried without being seen to."""
_LONGEST_PAUSE_SECONDS = 0.5
"""A beat, which lets one action read before the next begins."""
_BEFORE_SECONDS = 0.15
"""Keeps the slow start of the first movement."""
_SHORTEST_SECONDS = 1.0
"""However brief the movement, the pose that it ends in is kept up to this length, so that it can be seen."""
_AFTER_SECONDS = 0.3
"""Keeps the settling after the last movement."""


def joint_speeds(motion: Motion) -> Float[np.ndarray, " frames"]:
    """The speed of the fastest joint on each frame, in metres a second."""
    if len(motion) < 2:
        return np.zeros(len(motion))
    face = motion.positions[:, HEAD] + _FACE_METRES * quaternions.rotate(
        motion.world_rotations[:, HEAD], FORWARD
    )
    points = np.concatenate([motion.positions, face[:, None]], axis=1)
    velocities = np.gradient(points, axis=0) * motion.fps
    fastest = np.linalg.norm(velocities, axis=-1).max(1)
    return ndimage.gaussian_filter1d(fastest, _SPEED_BLUR_SECONDS * motion.fps, mode="nearest")


def active_frames(motion: Motion) -> slice:
    """The frames from just before the first movement to just after the last. All of them, for a held pose."""
    speeds = joint_speeds(motion)
    if speeds.max() < _STILL_SPEED:
        return slice(0, len(motion))
    slowest_active = np.clip(_ACTIVE_SHARE * speeds.max(), _NEVER_ACTIVE_SPEED, _ALWAYS_ACTIVE_SPEED)
    active = np.flatnonzero(speeds >= slowest_active)
    start = active[0] - round(_BEFORE_SECONDS * motion.fps)
    stop = active[-1] + 1 + round(_AFTER_SECONDS * motion.fps)
    start = max(start, 0)
    stop = max(stop, start + round(_SHORTEST_SECONDS * motion.fps))
    return slice(int(start), int(min(stop, len(motion))))


def last_movement(motion: Motion) -> int:
    """The frame on which the action ends. What follows is settling, and the lead into the next."""
    moving = np.flatnonzero(joint_speeds(motion) > _ALWAYS_ACTIVE_SPEED)
    return int(moving[-1]) if len(moving) else len(motion)


def with_short_pauses(motion: Motion, may_shorten: Bool[np.ndarray, " frames"]) -> Motion:
    """The motion played faster through its long pauses, on the frames that allow it. Its ends stay as they are."""
    is_pause = (joint_speeds(motion) < _PAUSE_SPEED) & may_shorten
    durations = np.ones(len(motion))
    for pause in runs(is_pause):
        durations[pause] = min(1, _LONGEST_PAUSE_SECONDS * motion.fps / (pause.stop - pause.start))
    if durations.min() == 1:
        return motion
    times = np.r_[0, durations[1:].cumsum()]
    frames = np.interp(np.linspace(0, times[-1], round(times[-1]) + 1), times, np.arange(len(motion)))
    return sample_at(motion, frames, motion.fps)
