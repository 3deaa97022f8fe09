"""The actions that rules find in a corpus's training takes."""

import re
from collections.abc import Iterator
from random import Random

import numpy as np

from motionwright.body.motion import Motion

from ..captions.events import events
from ..captions.finding import title
from ..captions.patterns import any_of
from ..captions.postures import change_pattern, held_postures, posture_changes
from ..captions.travel import is_plain, journeys, step_pattern
from ..corpus.clip import TITLES, Clip, Span, origin_family
from ..geometry import Geometry, Y
from .action import Action
from .strides import find_stride
from .timing import at_rest

_STYLED_GAIT = re.compile(
    r"^(?!.*\b(and|then|to|with|on|up|over|start|stop|turn|left|right)\b)"
    r".*(walk|run|march|sneak|creep|limp|skip|tiptoe)"
)
"""A title that names a gait and nothing else that happens."""
_LOW_GAITS = {"crawl": "crawl( forward)?", "crouch_walk": "crouch(ed)? (walk|tiptoe)"}
"""Gaits that have words in `phrases.toml`, and the titles of their takes."""
_NOT_HANDIWORK = re.compile("idle|stand|wait|danc|like|impression")
"""Titles that speak of the whole body, and would be false of its arms over a walk."""
_NAMING_TEXTS = 2
"""A span's first texts name its action; later ones may describe the legs or set a scene."""
_STRIDE_SEARCH_SECONDS = 30
"""The search compares every two frames, so it is kept to the start of a take."""


def _with_own_words(span: Span, motion: Motion) -> Iterator[Action]:
    """A captioned span as one short action, as a routine on the spot, or as business with the hands."""
    crop = motion[span.start : span.end]
    body = Geometry.of(crop)
    seconds = len(crop) / crop.fps
    if not span.steady:
        if 1 < seconds < 6 and at_rest(crop, 0) and at_rest(crop, -1):
            kind = "titled" if body.standing[[0, -1]].all() else "titled low"
            yield Action(kind, any_of(span.texts), crop)
        return
    if seconds <= 3 or not body.stays:
        return
    if seconds <= 11:
        yield Action("routine", any_of(span.texts), crop)
    hands_move = body.hand_speed.max(1).mean() > 0.25
    a_hand_is_up = np.median(body.hands[..., Y].max(1)) > -0.35
    if body.standing.all() and hands_move and a_hand_is_up and not _NOT_HANDIWORK.search(span.texts[0]):
        yield Action("handiwork", any_of(span.texts[:_NAMING_TEXTS]), crop, steady=True)


def _styled_stride(clip: Clip, motion: Motion) -> Iterator[Action]:
    """A gait that its title gives a style. Crawling and crouching also get the words of `phrases.toml`."""
    name = title(clip)
    low_gait = next((gait for gait, words in _LOW_GAITS.items() if re.fullmatch(words, name.lower())), "")
    if is_plain(clip) or not (low_gait == "crawl" or _STYLED_GAIT.search(name.lower())):
        return
    stride = find_stride(motion[: round(_STRIDE_SEARCH_SECONDS * motion.fps)])
    if not stride:
        return
    titled_span = next(span for span in clip.spans if span.texts[0] == name)
    words = any_of(titled_span.texts[:_NAMING_TEXTS])
    if low_gait:
        yield Action(f"styled {low_gait}", f"(${low_gait}|${low_gait}|{words})", stride, steady=True)
    else:
        yield Action("styled", words, stride, steady=True)


def _travel(clip: Clip, motion: Motion, rng: Random) -> Iterator[Action]:
    """Crops of plain walking and running, and one stride of each straight kind."""
    kinds_with_a_stride = set()
    for found in journeys(clip, Geometry.of(motion), rng):
        crop = motion[found.start : found.end]
        yield Action(found.kind, found.pattern, crop)
        if found.kind == "step forward":
            yield Action("step backward", step_pattern("backward"), crop[::-1])
        needs_a_stride = found.kind.endswith("straight") and found.kind not in kinds_with_a_stride
        if needs_a_stride and (stride := find_stride(crop)):
            kinds_with_a_stride.add(found.kind)
            yield Action(f"stride {found.kind.removesuffix(' straight')}", found.pattern, stride, steady=True)


def _postures_and_events(clip: Clip, motion: Motion) -> Iterator[Action]:
    body = Geometry.of(motion)
    for found in (*held_postures(clip, body), *events(clip, body), *posture_changes(clip, body)):
        crop = motion[found.start : found.end]
        yield Action(found.kind, found.pattern, crop, found.steady)
        # Played backwards, getting up is a fair way of getting down.
        if " to " in found.kind:
            after, before = found.kind.split(" to ")
            yield Action(f"{before} to {after}", change_pattern(before, after), crop[::-1])


def actions_in(clip: Clip, motion: Motion, rng: Random) -> Iterator[Action]:
    """All that the rules find in a clip, whose `motion` is given."""
    yield from _travel(clip, motion, rng)
    if not clip.recorded:
        return
    yield from _postures_and_events(clip, motion)
    for span in clip.spans:
        if origin_family(span.origin) in TITLES:
            yield from _with_own_words(span, motion)
    yield from _styled_stride(clip, motion)
