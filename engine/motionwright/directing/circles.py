"""Loops that turn. Each is one whole circle, which is the only turning loop that Blender's curves can repeat."""

import re
from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, LEFT

USUAL_SECONDS = 7.0
"""For once round. It makes a walk's circle about three metres across."""
SPIN_SECONDS = 5.0
"""For once round on the spot."""
_SPIN_STRIDES = 6
"""In once round on the spot."""
_SPIN_SWING_SHARE = 0.38
"""Of a stride, for which each foot is up."""
_LIFTING_DEGREES = (("hip", -16), ("knee", 34), ("ankle", -12))
"""About each joint's left, in the middle of such a swing."""
FEWEST_STRIDES = 3
"""In a circle. With fewer, the legs would wind round each other."""

_CIRCLING = re.compile(
    r"\b(in (an? )?(\w+ )?circles?|circling|(counter|anti)?-?clockwise|turning (to the )?(left|right))\b",
    re.I,
)
_SPINNING = re.compile(
    r"(a person |keep )?(turn|rotat|pivot)\w*"
    r"( (to|the|left|right|a?round|in|place|on|spot|slowly|by|\d+°?|degrees))*\W*",
    re.I,
)
_TO_THE_LEFT = re.compile(r"\b((counter|anti)[- ]?clockwise|left)\b", re.I)
_TO_THE_RIGHT = re.compile(r"\b(clockwise|right)\b", re.I)


def is_circling(prompt: str) -> bool:
    return bool(_CIRCLING.search(prompt))


def is_spinning(prompt: str) -> bool:
    """Whether the prompt is nothing but a turn on the spot."""
    return bool(_SPINNING.fullmatch(prompt.strip()))


def way_round(prompt: str, take: Motion) -> float:
    """1 for a circle to the left and -1 for one to the right: as the prompt says, or else as the take turns."""
    if _TO_THE_LEFT.search(prompt):
        return 1.0
    headings = np.unwrap(take.headings)
    return -1.0 if _TO_THE_RIGHT.search(prompt) or headings[-1] < headings[0] else 1.0


def round_a_circle(cycle: Motion, strides: int, way: float) -> Motion:
    """A straight loop repeated, and bent evenly into a circle that ends where it starts."""
    assert cycle.stride is not None
    frames = strides * len(cycle)
    straight = cycle.cycled(frames + 1)
    turns = way * 2 * np.pi * np.arange(frames + 1) / frames
    steps = quaternions.rotate(quaternions.yaw((turns[1:] + turns[:-1]) / 2), np.diff(straight.root, axis=0))
    root = np.r_[straight.root[:1], steps].cumsum(0)
    closing = (root[-1] - root[0]) * HORIZONTAL
    bent = replace(straight.turned_about_root(turns), root=root - turns[:, None] / turns[-1] * closing)
    return replace(bent[:-1], stride=np.zeros(3))


def on_the_spot(take: Motion, frames: int, way: float) -> Motion:
    """A loop in which the take's first pose steps once round. A model's own turns hardly lift the feet."""
    shares = np.arange(frames) / frames
    spinning = take.at_origin()[np.zeros(frames, int)].turned_about_root(way * 2 * np.pi * shares)
    through_stride = (_SPIN_STRIDES * shares[:, None] + (0, 0.5)) % 1
    is_down = through_stride >= _SPIN_SWING_SHARE
    lift = ~is_down * np.sin(np.pi * through_stride / _SPIN_SWING_SHARE) ** 2
    rotations = spinning.rotations.copy()
    for name, degrees in _LIFTING_DEGREES:
        joints = take.skeleton.pair(name)
        rotations[:, joints] = quaternions.turned(
            rotations[:, joints], np.radians(degrees) * lift[..., None] * LEFT
        )
    return replace(spinning, rotations=rotations, contacts=is_down.repeat(2, axis=1), stride=np.zeros(3))
