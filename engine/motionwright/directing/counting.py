"""Counting the repeats of an action in a clip, each by the measure that peaks once in a repeat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy import signal

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import ANKLES, CONTACT_JOINTS, FORWARD, HEAD, HORIZONTAL, PELVIS, SHOULDERS, UP, WRISTS
from ..words.clauses import first_clause
from ..words.numbers import in_words

Curve = Float[np.ndarray, " frames"]

_SHARE_OF_THE_LARGEST = 0.4
"""A peak that stands out by less than this share of the largest is a wobble, and no repeat."""
_CLOSEST_SECONDS = 0.2
"""No action repeats faster."""
_MOST_IN_WORDS = 5
"""The captions count no further."""


def _from_the_body(motion: Motion) -> Float[np.ndarray, "frames joints 3"]:
    """The joints as seen from the floor under the pelvis, facing as it does."""
    over_the_origin = motion.positions - motion.root[:, None] * HORIZONTAL
    return quaternions.rotate(quaternions.yaw(-motion.headings[:, None]), over_the_origin)


def _height_of_the_lower_foot(motion: Motion) -> Curve:
    return motion.positions[:, CONTACT_JOINTS, 1].min(1)


def _height_of_the_higher_foot(motion: Motion) -> Curve:
    return motion.positions[:, ANKLES, 1].max(1)


def _height_of_the_hands(motion: Motion) -> Curve:
    return motion.positions[:, WRISTS, 1].mean(1)


def _height_of_the_head(motion: Motion) -> Curve:
    return motion.positions[:, HEAD, 1]


def _depth_of_the_head(motion: Motion) -> Curve:
    return -_height_of_the_head(motion)


def _reach(motion: Motion) -> Curve:
    """How far the further hand is from its shoulder, along the floor."""
    arms = (motion.positions[:, WRISTS] - motion.positions[:, SHOULDERS]) * HORIZONTAL
    return np.linalg.norm(arms, axis=-1).max(1)


def _closeness_of_the_hands(motion: Motion) -> Curve:
    left, right = motion.positions[:, WRISTS].swapaxes(0, 1)
    return -np.linalg.norm(left - right, axis=-1).clip(max=_WIDEST_CLAP_METRES)


_WIDEST_CLAP_METRES = 0.35
"""Hands that hang further apart than this would make the claps look small beside their coming together."""


def _downward_gaze(motion: Motion) -> Curve:
    return -quaternions.rotate(motion.world_rotations[:, HEAD], FORWARD)[:, 1]


def _upside_down(motion: Motion) -> Curve:
    return -quaternions.rotate(motion.world_rotations[:, PELVIS], UP)[:, 1]


def _sweep_of_the_raised_hand(motion: Motion) -> Curve:
    """The higher hand's place from side to side, while it is up."""
    hands = _from_the_body(motion)[:, WRISTS]
    _x, heights, _z = hands.transpose(2, 0, 1)
    raised = int(heights.mean(0).argmax())
    is_up = heights[:, raised] > heights[:, raised].max() - _WAVING_BAND_METRES
    outwards = hands[:, raised, 0] * np.sign(hands[:, raised, 0].mean())
    return np.where(is_up, outwards, outwards[is_up].min())


_WAVING_BAND_METRES = 0.25
"""A waving hand stays within this much of its highest."""


def _distance_from_the_first_pose(motion: Motion) -> Curve:
    joints = _from_the_body(motion)
    return np.linalg.norm(joints - joints[0], axis=-1).max(1)


class _Measure(NamedTuple):
    curve: Callable[[Motion], Curve]
    least: float
    """The smallest peak that is a repeat, in metres or as a sine."""


_LOWERING = _Measure(_depth_of_the_head, 0.06)
_TUMBLING = _Measure(_upside_down, 0.9)
_MEASURES = {
    "jump": _Measure(_height_of_the_lower_foot, 0.03),
    "jack": _Measure(_height_of_the_hands, 0.2),
    "kick": _Measure(_height_of_the_higher_foot, 0.15),
    "punch": _Measure(_reach, 0.08),
    "clap": _Measure(_closeness_of_the_hands, 0.02),
    "nod": _Measure(_downward_gaze, 0.03),
    "wave": _Measure(_sweep_of_the_raised_hand, 0.03),
    "sit-up": _Measure(_height_of_the_head, 0.1),
    **dict.fromkeys(
        ("squat", "bow", "lunge", "push-up", "duck", "crouch", "burpee", "pick", "bend"), _LOWERING
    ),
    **dict.fromkeys(("flip", "roll", "cartwheel"), _TUMBLING),
}
"""By the family of the action's verb."""
_ANY_ACTION = _Measure(_distance_from_the_first_pose, 0.08)


def repeats_in(motion: Motion, prompt: str) -> Int[np.ndarray, " repeats"]:
    """The frame at the height of each repeat of the prompt's action."""
    clause = first_clause(prompt)
    measure = _ANY_ACTION if "shake" in clause.words else _MEASURES.get(clause.family or "", _ANY_ACTION)
    closest = max(1, round(_CLOSEST_SECONDS * motion.fps))
    peaks, found = signal.find_peaks(measure.curve(motion), distance=closest, prominence=measure.least)
    prominences = found["prominences"]
    return peaks[prominences >= _SHARE_OF_THE_LARGEST * prominences.max(initial=0)]


def counted_prompt(prompt: str, count: int | None) -> str:
    """The prompt with about this count, in words that the model knows."""
    if count is None:
        return prompt
    if count <= 2:
        return f"{prompt} {'once' if count == 1 else 'twice'}"
    return f"{prompt} {in_words(min(count, _MOST_IN_WORDS))} times"
