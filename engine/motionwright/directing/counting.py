"""Counting the repeats of an action in a clip, each by the measure that peaks once in a repeat."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import signal

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import (
    ANKLES,
    CONTACT_JOINTS,
    FORWARD,
    HEAD,
    HORIZONTAL,
    LEFT,
    PELVIS,
    SHOULDERS,
    UP,
    WRISTS,
)
from ..words.clauses import first_clause

Curve = Float[np.ndarray, " frames"]

_CLEAR_SHARE = 0.7
"""Of the largest peak. One that stands out by this much is a repeat beyond doubt."""
_COUNTED_SHARE = 0.5
"""Of the largest peak. Retiming and the finish change sizes a little, so a result is counted more leniently."""
_SEEN_SHARE = 0.17
"""Of the largest peak. One that stands out by less is only a wobble."""
_FAINT_SHARE = 0.6
"""Of an action's least size. A smaller peak is not seen, even beside no larger one."""
_STROKES_END_WITHIN_METRES = 0.06
"""A stroke that stops further short of the others, as hands that do not meet, is no clear one."""
_WIDEST_CLAP_METRES = 0.35
"""Hands that are further apart are not clapping."""
_RAISED_WITHIN_METRES = 0.2
"""A waving hand stays within this much of its highest."""
_CLOSEST_SECONDS = 0.2
"""No action repeats faster."""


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


def _downward_gaze(motion: Motion) -> Curve:
    return -quaternions.rotate(motion.world_rotations[:, HEAD], FORWARD)[:, 1]


def _sideways_gaze(motion: Motion) -> Curve:
    """How far the head is turned to the left. A shake goes there once."""
    return np.sin(quaternions.heading(motion.world_rotations[:, HEAD]) - motion.headings).clip(0)


def _upside_down(motion: Motion) -> Curve:
    return -quaternions.rotate(motion.world_rotations[:, PELVIS], UP)[:, 1]


def _raised_hand(motion: Motion) -> Float[np.ndarray, "frames 3"]:
    """The higher hand's place while it is up. Its ways up and down are left out, since they are no strokes."""
    hands = _from_the_body(motion)[:, WRISTS]
    hand = hands[:, hands[..., 1].mean(0).argmax()]
    is_up = hand[:, 1] > hand[:, 1].max() - _RAISED_WITHIN_METRES
    frames = np.arange(len(motion))
    return np.column_stack([np.interp(frames, frames[is_up], values) for values in hand[is_up].T])


def _outward_sweep(motion: Motion) -> Curve:
    sideways = _raised_hand(motion) @ LEFT
    return sideways * np.sign(sideways.mean())


def _forward_sweep(motion: Motion) -> Curve:
    return _raised_hand(motion) @ FORWARD


def _distance_from_the_first_pose(motion: Motion) -> Curve:
    joints = _from_the_body(motion)
    return np.linalg.norm(joints - joints[0], axis=-1).max(1)


class _Measure(NamedTuple):
    curve: Callable[[Motion], Curve]
    least: float
    """The smallest peak that is a repeat, in metres or as a sine."""
    is_a_stroke: bool = False
    """Whether the repeats are small strokes within one large movement, which is no measure of their size."""


_LOWERING = _Measure(_depth_of_the_head, 0.06)
_TUMBLING = _Measure(_upside_down, 0.9)
_MEASURES = {
    "jump": _Measure(_height_of_the_lower_foot, 0.03),
    "jack": _Measure(_height_of_the_hands, 0.2),
    "kick": _Measure(_height_of_the_higher_foot, 0.15),
    "stomp": _Measure(_height_of_the_higher_foot, 0.05),
    "punch": _Measure(_reach, 0.08),
    "clap": _Measure(_closeness_of_the_hands, 0.03, is_a_stroke=True),
    "wave": _Measure(_outward_sweep, 0.04, is_a_stroke=True),
    "knock": _Measure(_forward_sweep, 0.02, is_a_stroke=True),
    "nod": _Measure(_downward_gaze, 0.1),
    "shake-head": _Measure(_sideways_gaze, 0.15),
    "push-up": _Measure(_depth_of_the_head, 0.04),
    "sit-up": _Measure(_height_of_the_head, 0.08),
    **dict.fromkeys(("squat", "bow", "lunge", "duck", "crouch", "burpee", "pick", "bend"), _LOWERING),
    **dict.fromkeys(("flip", "roll", "cartwheel"), _TUMBLING),
}
"""By the family of the action's verb."""
_ANY_ACTION = _Measure(_distance_from_the_first_pose, 0.08)


class Peaks(NamedTuple):
    """All that a viewer might count as a repeat."""

    curve: Curve
    frames: Int[np.ndarray, " peaks"]
    sizes: Float[np.ndarray, " peaks"]
    is_clear: Bool[np.ndarray, " peaks"]
    """Whether it is about as large as the largest, so that nobody would doubt it."""
    is_counted: Bool[np.ndarray, " peaks"]
    """Whether it is at least large enough to be taken for a repeat."""


def peaks_in(motion: Motion, prompt: str) -> Peaks:
    measure = _MEASURES.get(first_clause(prompt).family or "", _ANY_ACTION)
    closest = max(1, round(_CLOSEST_SECONDS * motion.fps))
    faintest = _FAINT_SHARE * measure.least
    curve = measure.curve(motion)
    frames, found = signal.find_peaks(curve, distance=closest, prominence=faintest)
    sizes = found["prominences"]
    largest = 0 if measure.is_a_stroke else sizes.max(initial=0)
    is_seen = sizes >= _SEEN_SHARE * largest
    is_clear = sizes >= max(measure.least, _CLEAR_SHARE * largest)
    if measure.is_a_stroke:
        is_clear &= curve[frames] >= curve[frames].max(initial=-np.inf) - _STROKES_END_WITHIN_METRES
    is_counted = is_clear if measure.is_a_stroke else sizes >= max(measure.least, _COUNTED_SHARE * largest)
    return Peaks(curve, frames[is_seen], sizes[is_seen], is_clear[is_seen], is_counted[is_seen])


def repeats_in(motion: Motion, prompt: str) -> Int[np.ndarray, " repeats"]:
    """The frame at the height of each repeat of the prompt's action."""
    peaks = peaks_in(motion, prompt)
    return peaks.frames[peaks.is_counted]


def has_count(motion: Motion, prompt: str, count: int) -> bool:
    """Whether it has just this many repeats, and nothing else that might be taken for one."""
    peaks = peaks_in(motion, prompt)
    return len(peaks.frames) == count and bool(peaks.is_clear.all())


def size_of(motion: Motion, prompt: str) -> float:
    """How large its middling repeat is, by the action's own measure."""
    sizes = peaks_in(motion, prompt).sizes
    return float(np.median(sizes)) if len(sizes) else 0.0
