"""Captions that claim what their motion does not show."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..corpus.clip import Clip, Span
from ..geometry import LEFT, RIGHT, Geometry, X, Y, Z
from .finding import stretches

_SHORTEST_T_POSE_SECONDS = 0.1
"""Arms that swing through the pose are there for less."""
_EDGE_SECONDS = 0.2
"""A T-pose this near a take's start or end is for calibration."""
_SETTLING_SECONDS = 0.8
"""The time that an actor takes to lower the arms from it."""
_SHORTEST_KEPT_SECONDS = 1.0
"""A T-pose is left in where cutting it would leave less."""
_PARAPHRASED_ORIGINS = ("model-labelled", "rule")
"""Their later texts paraphrase the first, so all fall with it."""


def _stands_upright(body: Geometry, _span: Span) -> bool:
    return bool((body.head[:, Y] > 1.42).mean() > 0.4)


def _lies_down(body: Geometry, span: Span) -> bool:
    """A change of posture is not true of any crop, so its span cannot be steady."""
    return bool(body.lying.any()) and not body.lying[0] and not span.steady


def _gets_up(body: Geometry, span: Span) -> bool:
    return not body.standing.all() and not span.steady


def _keeps_running(body: Geometry, span: Span) -> bool:
    return body.pace > 1.3 or not span.steady


def _raises_one_hand(body: Geometry, _span: Span) -> bool:
    return body.hand_up(LEFT, -0.05) != body.hand_up(RIGHT, -0.05)


def _brings_hands_together(body: Geometry, _span: Span) -> bool:
    return bool(body.hand_gap.min() < 0.25)


def _goes_backwards(body: Geometry, _span: Span) -> bool:
    steps = np.gradient(body.pelvis, axis=0)
    ahead = body.own_axes(steps[:, None])[:, 0, Z]
    metres_backwards = -ahead.clip(max=0).sum()
    return bool(metres_backwards > 0.15)


def _turns_left(body: Geometry, _span: Span) -> bool:
    return bool(np.degrees(body.heading - body.heading[0]).max() > 12)


def _turns_right(body: Geometry, _span: Span) -> bool:
    return bool(np.degrees(body.heading - body.heading[0]).min() < -12)


class _Claim(NamedTuple):
    words: str
    """A regular expression for the captions that make it."""
    holds: Callable[[Geometry, Span], bool]


_NO_OTHER_POSTURE = r"^(?!.*(crouch|sit|seat|knee|fight|sword|ready|guard|squat|bend|\bup\b))"
_CLAIMS = (
    _Claim(_NO_OTHER_POSTURE + r".*\b(idl(e|es|ing)|stand(s|ing)? still)\b", _stands_upright),
    _Claim(r"\b(lie|lies|lay|lays) down\b", _lies_down),
    _Claim(r"^(a person )?(gets?|stands?) up\b", _gets_up),
    _Claim(r"^(jog|run|sprint)( in a (straight line|circle))?$", _keeps_running),
    _Claim(r"^wave$", _raises_one_hand),
    _Claim(r"\bclap", _brings_hands_together),
    _Claim(r"\bwalk(s|ing)? backwards?\b", _goes_backwards),
    _Claim(r"^(?!.*\bright\b).*\b(turn|veer)\w* (to (the|his|her|their) )?left\b", _turns_left),
    _Claim(r"^(?!.*\bleft\b).*\b(turn|veer)\w* (to (the|his|her|their) )?right\b", _turns_right),
)


def _performance(body: Geometry) -> tuple[int, int]:
    """The first and last frames of a take without the T-poses in which actors start and end."""
    arm_out = (body.hands[..., X] > 0.45) & (abs(body.hands[..., Y]) < 0.14)
    in_t_pose = arm_out.all(1) & body.standing
    edge = body.frames_in(_EDGE_SECONDS)
    settling = body.frames_in(_SETTLING_SECONDS)
    first = 0
    last = len(body)
    for start, end in stretches(in_t_pose, body.frames_in(_SHORTEST_T_POSE_SECONDS)):
        if start < edge:
            first = end + settling
        elif end > len(body) - edge:
            last = start - settling
    if last - first < body.frames_in(_SHORTEST_KEPT_SECONDS):
        return 0, len(body)
    return first, last


def _trimmed(span: Span, first: int, last: int, fps: float) -> Span:
    """The span cut to those frames, unless too little would be left or the caption may mean the T-pose."""
    start = max(span.start, first)
    end = min(span.end, last)
    if end - start < _SHORTEST_KEPT_SECONDS * fps or re.search("t.pose|arms", " ".join(span.texts)):
        return span
    return replace(span, start=start, end=end)


def _false_texts(span: Span, shown: Geometry) -> list[str]:
    if len(shown) < 2:
        return []
    false = [
        text
        for text in span.texts
        if any(re.search(claim.words, text.lower()) and not claim.holds(shown, span) for claim in _CLAIMS)
    ]
    if span.origin in _PARAPHRASED_ORIGINS and span.texts[0] in false:
        return list(span.texts)
    return false


def corrected(clip: Clip, body: Geometry) -> tuple[Clip, list[str]]:
    """The clip without its false captions, and those."""
    first, last = _performance(body)
    spans = []
    dropped = []
    for span in clip.spans:
        span = _trimmed(span, first, last, clip.fps)
        false = _false_texts(span, body[span.start : span.end])
        dropped += false
        if kept := tuple(text for text in span.texts if text not in false):
            spans.append(replace(span, texts=kept))
    return replace(clip, spans=tuple(spans)), dropped
