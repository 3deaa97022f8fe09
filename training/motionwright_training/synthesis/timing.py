"""Making a piece of motion last as long as a prompt may ask."""

import numpy as np

from motionwright.body.motion import Motion
from motionwright.body.resampling import sample_at
from motionwright.body.skeleton import FPS

_EASE_FRAMES = 4


def at_rest(motion: Motion, frame: int) -> bool:
    """Whether the first (0) or last (-1) pose could be held."""
    pair = motion.positions[:2] if frame == 0 else motion.positions[-2:]
    speeds = np.linalg.norm(pair[1] - pair[0], axis=-1) * FPS
    return bool(speeds[0] < 0.45 and speeds.max() < 1.1 and pair[..., 1].min() < 0.1)


def retimed(
    motion: Motion, speed: float, before: int = 0, after: int = 0, regardless: bool = False
) -> Motion:
    """Played at `speed`, easing out of and into held poses for so many frames at each end.

    An end that is not at rest is not held, unless `regardless`.
    """
    before, after = before * (regardless or at_rest(motion, 0)), after * (regardless or at_rest(motion, -1))
    last = len(motion) - 1
    frames = np.arange(-before, int(last / speed) + 1 + after) * speed
    if before:
        eased = _EASE_FRAMES * np.exp((frames / _EASE_FRAMES - 1).clip(max=0))
        frames = np.where(frames < _EASE_FRAMES, eased, frames)
    if after:
        past = ((frames - last) / _EASE_FRAMES + 1).clip(0)
        frames = np.where(past > 0, last - _EASE_FRAMES * np.exp(-past), frames)
    return sample_at(motion, frames, FPS)


def lingering(motion: Motion, frames: int, phase: float) -> Motion:
    """A held posture of any length, played forth and back."""
    middle = (len(motion) - 1) / 2
    return sample_at(motion, middle * (1 + np.sin(phase + np.arange(frames) / middle)), FPS)
