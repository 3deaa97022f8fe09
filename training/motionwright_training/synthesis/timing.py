"""Making a piece of motion last as long as a prompt may ask."""

from random import Random

import numpy as np

from motionwright.body.motion import Motion
from motionwright.body.resampling import sample_at
from motionwright.body.skeleton import PELVIS

from ..geometry import Y
from .action import Action

LONGEST_SECONDS = 10
"""The longest clip that is made, which is what training sees at once."""
_SHORTEST_ASKED_SECONDS = 1.5
_ASKED_LOG_MEAN = 1.35
_ASKED_LOG_DEVIATION = 0.42
"""The lengths that users ask for are taken to be log-normal, and mostly two to five seconds."""
_EASE_SECONDS = 0.2
"""The time constant with which a motion leaves and reaches a held pose."""


def asked_frames(fps: float, rng: Random) -> int:
    """A length that users ask for."""
    seconds = rng.lognormvariate(_ASKED_LOG_MEAN, _ASKED_LOG_DEVIATION)
    return round(fps * np.clip(seconds, _SHORTEST_ASKED_SECONDS, LONGEST_SECONDS))


def cut_to_longest(motion: Motion) -> Motion:
    return motion[: round(LONGEST_SECONDS * motion.fps)]


def at_rest(motion: Motion, frame: int) -> bool:
    """Whether the first (0) or last (-1) pose could be held: slow, in m/s, and on the floor."""
    pair = motion.positions[:2] if frame == 0 else motion.positions[-2:]
    speeds = np.linalg.norm(pair[1] - pair[0], axis=-1) * motion.fps
    slow = speeds[PELVIS] < 0.45 and speeds.max() < 1.1
    on_the_floor = pair[..., Y].min() < 0.1
    return bool(slow and on_the_floor)


def retimed(motion: Motion, speed: float, before: int = 0, after: int = 0) -> Motion:
    """The motion at `speed`, easing out of and into poses that are held for so many frames at its ends."""
    last = len(motion) - 1
    ease = _EASE_SECONDS * motion.fps
    frames = np.arange(-before, int(last / speed) + 1 + after) * speed
    if before:
        leaving = ease * np.exp((frames / ease - 1).clip(max=0))
        frames = np.where(frames < ease, leaving, frames)
    if after:
        into_the_hold = ((frames - last) / ease + 1).clip(0)
        arriving = last - ease * np.exp(-into_the_hold)
        frames = np.where(into_the_hold > 0, arriving, frames)
    return sample_at(motion, frames, motion.fps)


def retimed_at_rest(motion: Motion, speed: float, before: int, after: int) -> Motion:
    """`retimed`, holding only those ends that are at rest."""
    if not at_rest(motion, 0):
        before = 0
    if not at_rest(motion, -1):
        after = 0
    return retimed(motion, speed, before, after)


def sustained(action: Action, frames: int, rng: Random) -> Motion:
    """So many frames of a steady action: a stride is repeated, and a held posture played forth and back."""
    motion = action.motion
    if motion.stride is not None:
        return motion.cycled(rng.randrange(len(motion)) + np.arange(frames))
    middle = (len(motion) - 1) / 2
    phase = rng.uniform(0, 2 * np.pi) + np.arange(frames) / middle
    return sample_at(motion, middle * (1 + np.sin(phase)), motion.fps)
