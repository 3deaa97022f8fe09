"""Nods and shakes of the head. They are too small for the model to make surely, so they are keyed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import HEAD, LEFT, NECK, UP
from ..words.clauses import first_clause

_SHARES = {NECK: 0.35, HEAD: 0.65}
"""Of the turn, what each joint makes."""
_LAST_SIZE = 0.8
"""Of the first repeat. People's gestures die away."""
_FEWEST_FRAMES = 3
"""A start, a height and an end."""
_MARGIN_SECONDS = 0.3
"""The head is at rest for this long at each end of the clip."""


class HeadGesture(NamedTuple):
    axis: np.ndarray
    radians: float
    seconds: float
    """Of one repeat."""
    goes_both_ways: bool


_GESTURES = {
    "nod": HeadGesture(LEFT, np.radians(22), 0.6, goes_both_ways=False),
    "shake-head": HeadGesture(UP, np.radians(24), 0.7, goes_both_ways=True),
}


def head_gesture_in(prompt: str) -> HeadGesture | None:
    return _GESTURES.get(first_clause(prompt).family or "")


def with_head_gesture(clip: Motion, gesture: HeadGesture, count: int | None) -> Motion:
    """The clip with this many repeats, or with as many as fill it, in place of whatever its neck and head did."""
    if len(clip) < _FEWEST_FRAMES:
        return clip
    seconds = np.arange(len(clip)) / clip.fps
    margin = min(_MARGIN_SECONDS, seconds[-1] / 4) + 1e-9
    count = count or max(1, int((seconds[-1] - 2 * margin) / gesture.seconds))
    duration = min(count * gesture.seconds, seconds[-1] - 2 * margin)
    shares = ((seconds - margin) / duration).clip(0, 1)
    phases = 2 * np.pi * count * shares
    if gesture.goes_both_ways:
        # The first and the last quarter of a repeat are eased, since a sine starts and ends at full speed.
        swings = np.sin(phases) * smoothstep(4 * count * np.minimum(shares, 1 - shares))
    else:
        swings = (1 - np.cos(phases)) / 2
    angles = gesture.radians * swings * (1 - (1 - _LAST_SIZE) * shares)

    rotations = clip.rotations.copy()
    for joint, share in _SHARES.items():
        steady = quaternions.slerp(
            rotations[0, joint], rotations[-1, joint], smoothstep(seconds / seconds[-1])[:, None]
        )
        rotations[:, joint] = quaternions.multiply(
            steady, quaternions.exp(share * angles[:, None] * gesture.axis)
        )
    return replace(clip, rotations=rotations)
