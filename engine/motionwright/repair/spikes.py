"""Spikes: a joint breaks away from its course, and within a moment breaks back onto it."""

import numpy as np
from jaxtyping import Float

from .breaks import LEEWAY, SMALLEST_JUMP, Breaks, PerJoint, StepNumbers
from .faults import Marks
from .steps import blur_frames, sizes

SPIKE_SECONDS = 0.3
"""A joint that is away for longer has flipped."""
_OWN_UNREST = 1.3
"""The weight of the joint's accelerations nearby, against how far it strays."""
_BODY_UNREST = 1.0
"""The weight of the body's."""
_LEFT_OVER = 0.5
"""The weight of how far the joint ends from its course."""
_LARGEST_BUILD_UP = 0.62
"""Radians. A real move builds up to its peak, and a fault is there at once. No more than this is held against it."""
_FAST = 4.5
"""Metres a second. A hand or foot that is faster is striking, and the body may snap with it."""
_RADIANS_PER_SPEED = 0.1
"""What each further metre a second excuses."""
_SPEED_STEPS = 3
"""How many steps on each side of a stretch are searched for that speed."""
_COMPANION_SHARE = 0.3
"""Of the smallest jump. That is enough in a joint that breaks at the same two steps as a broken one."""
_SAMPLED_FRAMES = 9
"""The most frames of a stretch that are looked at for its peak, which keeps high frame rates quick."""


def _strays(breaks: Breaks, first: StepNumbers, count: int, frame: int) -> PerJoint:
    """How far this frame of each stretch is from the cubic that bridges the stretch."""
    before, after = breaks.velocities(first, count)
    u = frame / count
    by_velocities = count * u * (1 - u) * ((1 - u) * before - u * after)
    bridge = u**2 * (3 - 2 * u) * breaks.moves(first, count) + by_velocities
    return sizes(breaks.moves(first, frame) - bridge)


def _top_speed(breaks: Breaks, first: StepNumbers, count: int) -> Float[np.ndarray, " n"]:
    """The speed of the fastest joint about the root just outside each stretch, in metres a second."""
    motion = breaks.motion
    blur = blur_frames(motion.fps)
    outwards = blur * np.arange(_SPEED_STEPS + 1)
    frames = np.stack([first[:, None] - outwards, first[:, None] + count + outwards], 1)
    frames = frames.clip(0, len(motion) - 1)
    places = motion.positions[frames] - motion.root[frames][..., None, :]
    return sizes(np.diff(places, axis=2)).max((1, 2, 3)) * motion.fps / blur


def _unexplained(breaks: Breaks, first: StepNumbers, count: int) -> Float[np.ndarray, "n joints+1"]:
    """How far each joint strays at once, in radians, less all that makes the stretch look like a real move."""
    inset = min(blur_frames(breaks.motion.fps), count // 2)
    frames = np.unique(np.linspace(inset, count - inset, _SAMPLED_FRAMES).round().astype(int))
    strays = np.stack([_strays(breaks, first, count, frame) for frame in frames])
    at_once = np.minimum(strays[0], strays[-1])
    build_up = np.minimum(strays.max(0) - at_once, _LARGEST_BUILD_UP)
    left_over = sizes(breaks.left_over(first, count))
    own_unrest, body_unrest = breaks.unrest(first, count)
    excuses = build_up + _LEFT_OVER * left_over + _OWN_UNREST * own_unrest + _BODY_UNREST * body_unrest
    unexplained = (at_once - excuses) / LEEWAY
    if (unexplained > SMALLEST_JUMP).any():
        unexplained -= _RADIANS_PER_SPEED * (_top_speed(breaks, first, count) - _FAST).clip(0)[:, None]
    return unexplained


def find_spikes(breaks: Breaks) -> Marks:
    marks = np.zeros((len(breaks.motion), len(LEEWAY)), bool)
    longest = max(1, round(SPIKE_SECONDS * breaks.motion.fps))
    for count in range(2, longest + 2):
        first, breaking = breaks.bounded(count)
        # At an end of the clip there is no course to break from.
        inside = (first > 0) & (first + count < len(breaks.steps))
        first = first[inside]
        if not len(first):
            continue
        unexplained = np.where(breaking[inside], _unexplained(breaks, first, count), 0)
        broken = (unexplained > SMALLEST_JUMP).any(1, keepdims=True)
        spiking = broken & (unexplained > _COMPANION_SHARE * SMALLEST_JUMP)
        for frame in range(1, count):
            marks[first + frame] |= spiking
    return marks
