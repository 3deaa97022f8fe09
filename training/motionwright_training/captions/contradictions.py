"""Captions that claim what their motion does not show."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from motionwright.body.skeleton import FPS

from ..corpus.clip import Clip, Span
from ..geometry import LEFT, RIGHT, Body, X, Y, Z
from .finding import stretches

_SETTLING_FRAMES, _EDGE_FRAMES = 16, 4


def _turns(body: Body, sign: int) -> bool:
    return bool((sign * np.degrees(body.heading - body.heading[0])).max() > 12)


def _backs(body: Body) -> bool:
    steps = body.own_axes(np.gradient(body.pelvis, axis=0)[:, None])[:, 0, Z]
    return bool(-steps.clip(max=0).sum() > 0.15)


_UPRIGHT = r"^(?!.*(crouch|sit|seat|knee|fight|sword|ready|guard|squat|bend|\bup\b))"
_CLAIMS: tuple[tuple[str, Callable[[Body, Span], object]], ...] = (
    (
        _UPRIGHT + r".*\b(idl(e|es|ing)|stand(s|ing)? still)\b",
        lambda b, _: (b.head[:, Y] > 1.42).mean() > 0.4,
    ),
    (r"\b(lie|lies|lay|lays) down\b", lambda b, span: b.lying.any() and not b.lying[0] and not span.steady),
    (r"^(a person )?(gets?|stands?) up\b", lambda b, span: not b.standing.all() and not span.steady),
    (r"^(jog|run|sprint)( in a (straight line|circle))?$", lambda b, span: b.pace > 1.3 or not span.steady),
    (r"^wave$", lambda b, _: b.hand_up(LEFT, -0.05) != b.hand_up(RIGHT, -0.05)),
    (r"\bclap", lambda b, _: b.hand_gap.min() < 0.25),
    (r"\bwalk(s|ing)? backwards?\b", lambda b, _: _backs(b)),
    (r"^(?!.*\bright\b).*\b(turn|veer)\w* (to (the|his|her|their) )?left\b", lambda b, _: _turns(b, 1)),
    (r"^(?!.*\bleft\b).*\b(turn|veer)\w* (to (the|his|her|their) )?right\b", lambda b, _: _turns(b, -1)),
)
"""What a caption says, and what must then hold. A change of posture is not true of any crop, so it cannot be steady."""


def _performance(body: Body) -> tuple[int, int]:
    """The frames of a take without the T-poses in which actors start and end for calibration."""
    posing = ((body.hands[..., X] > 0.45) & (abs(body.hands[..., Y]) < 0.14)).all(1) & body.standing
    first, last = 0, len(posing)
    for start, end in stretches(posing, 2):
        if start < _EDGE_FRAMES:
            first = end + _SETTLING_FRAMES
        elif end > len(posing) - _EDGE_FRAMES:
            last = start - _SETTLING_FRAMES
    return (first, last) if last - first >= FPS else (0, len(posing))


def _trimmed(span: Span, first: int, last: int) -> Span:
    """To those frames, unless too little would be left or the caption may mean the T-pose."""
    start, end = max(span.start, first), min(span.end, last)
    if end - start < FPS or re.search("t.pose|arms", " ".join(span.texts)):
        return span
    return replace(span, start=start, end=end)


def _false_texts(span: Span, shown: Body) -> list[str]:
    """The texts of a title paraphrase it, so they fall together."""
    if len(shown) < 2:
        return []
    false = [
        text
        for text in span.texts
        if any(re.search(claim, text.lower()) and not holds(shown, span) for claim, holds in _CLAIMS)
    ]
    return list(span.texts) if span.origin in ("model-labelled", "rule") and span.texts[0] in false else false


def corrected(clip: Clip, body: Body) -> tuple[Clip, list[str]]:
    """The clip without its false captions, and those."""
    performance = _performance(body)
    spans, dropped = [], []
    for span in (_trimmed(span, *performance) for span in clip.spans):
        false = _false_texts(span, body[span.start : span.end])
        dropped += false
        if kept := tuple(text for text in span.texts if text not in false):
            spans.append(replace(span, texts=kept))
    return replace(clip, spans=tuple(spans)), dropped
