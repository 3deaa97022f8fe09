"""Choosing the best of a few takes of a one-off move."""

import re

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL, LEFT, PELVIS, UP
from ..directing.dead_air import joint_speeds
from .studio import Studio

_TAKES = 4
"""To choose from. Some do next to nothing."""
_BLUR_SECONDS = 0.08
"""Takes a single frame's twitch out of a take's speeds."""
_LEAST_UPRIGHT = 0.5
"""The height of the pelvis's up axis. A body that lies faces no way in particular."""
_WAYS = (
    (re.compile(r"\b(forwards?|face ?(down|first))\b", re.IGNORECASE), FORWARD),
    (re.compile(r"\b(backwards?|back\W*$)", re.IGNORECASE), -FORWARD),
    (re.compile(r"\b(to the left|left\W*$)", re.IGNORECASE), LEFT),
    (re.compile(r"\b(to the right|right\W*$)", re.IGNORECASE), -LEFT),
)
_TURNING = re.compile(
    r"\b(turn\w*|pivot\w*|about[- ]face|(spin|whirl|wheel)\w* a?round|180)\b", re.IGNORECASE
)
_COMING_FROM = re.compile(r"\bfrom (the )?\w+", re.IGNORECASE)
_UNASKED_TRAVEL_METRES = 2.0
"""A take counts for half if it travels this far when no way was named."""
_WRONG_WAY_METRES = 0.15
"""A take counts for half if its head ever goes this far against the way that was asked for."""


def best_take(studio: Studio, prompt: str, seed: int, seconds: float | None) -> Motion:
    """The liveliest that goes the way that the prompt says, or else stays near its place."""
    takes = studio.takes(prompt, seed, _TAKES, seconds)
    going = _COMING_FROM.sub("", prompt)
    ways = [way for words, way in _WAYS if words.search(going)]

    def merit(take: Motion) -> float:
        course = (
            _agreement(take, ways[0]) if len(ways) == 1 else 1 / (1 + _travel(take) / _UNASKED_TRAVEL_METRES)
        )
        facing = 1.0 if asks_for_a_turn(prompt) else _share_unturned(take)
        return _liveliness(take) * course * facing

    return max(takes, key=merit)


def asks_for_a_turn(prompt: str) -> bool:
    return bool(_TURNING.search(prompt))


def _share_unturned(take: Motion) -> float:
    """From 1 for a take that ends facing as it began to 0 for one that ends facing the other way."""
    is_upright = quaternions.rotate(take.rotations[[0, -1], PELVIS], UP)[:, 1].min() > _LEAST_UPRIGHT
    return float(1 + np.cos(take.headings[-1] - take.headings[0])) / 2 if is_upright else 1.0


def _liveliness(take: Motion) -> float:
    """The top speed of its fastest joint, and of its joints on the whole. Takes mostly fail by doing too little."""
    if len(take) < 2:
        return 0.0
    speeds = np.linalg.norm(np.gradient(take.positions, axis=0), axis=-1) * take.fps
    return float(joint_speeds(take).max() + gaussian_filter1d(speeds.mean(1), _BLUR_SECONDS * take.fps).max())


def _travel(take: Motion) -> float:
    return float(np.linalg.norm((take.root[-1] - take.root[0]) * HORIZONTAL))


def _agreement(take: Motion, way: np.ndarray) -> float:
    """From 1 for a take whose head only ever goes this way towards 0 for one that goes the other."""
    head = take.positions[:, take.skeleton.index("head")]
    along = ((head - head[0]) * HORIZONTAL * way).sum(-1)
    return float(1 / (1 + (along.min() / _WRONG_WAY_METRES) ** 2))
