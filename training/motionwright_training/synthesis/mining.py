"""The library of actions that rules find in a corpus's training takes."""

import re
from collections.abc import Iterator
from random import Random

import numpy as np

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS

from ..captions.events import events
from ..captions.finding import title
from ..captions.patterns import any_of
from ..captions.postures import change_pattern, changes, holds
from ..captions.travel import is_plain, journeys, step_pattern
from ..corpus.clip import TITLES, Clip
from ..geometry import Body, Y
from .action import Action
from .strides import find_stride
from .timing import at_rest

_STYLED_GAIT = (
    r"^(?!.*\b(and|then|to|with|on|up|over|start|stop|turn|left|right)\b)"
    r".*(walk|run|march|sneak|creep|limp|skip|tiptoe)"
)
_LOW_GAITS = {"crawl": "crawl( forward)?", "crouch_walk": "crouch(ed)? (walk|tiptoe)"}
_STRIDE_SEARCH = 30 * FPS


def _titled(clip: Clip, motion: Motion) -> Iterator[Action]:
    """Takes that keep their own words: one short action, a routine on the spot, or business with the hands."""
    for span in (span for span in clip.spans if span.origin in TITLES):
        part, pattern = motion[span.start : span.end], any_of(span.texts)
        body = Body(part.positions)
        if not span.steady and FPS < len(part) < 6 * FPS and at_rest(part, 0) and at_rest(part, -1):
            yield Action("titled" if body.standing[[0, -1]].all() else "titled low", pattern, part)
        if span.steady and 3 * FPS < len(part) <= 11 * FPS and body.stays:
            yield Action("routine", pattern, part)
        if span.steady and len(part) > 3 * FPS and body.stays and body.standing.all():
            busy = body.hand_speed.max(1).mean() > 0.25 and np.median(body.hands[..., Y].max(1)) > -0.35
            if busy and not re.search("idle|stand|wait|danc|like|impression", span.texts[0]):
                yield Action("handiwork", any_of(span.texts[:2]), part, steady=True)


def _styled_stride(clip: Clip, motion: Motion) -> Iterator[Action]:
    """A gait that its title gives a style. Crawling and crouching also get the words of `phrases.toml`."""
    name = title(clip).lower()
    gait = next((gait for gait, words in _LOW_GAITS.items() if re.fullmatch(words, name)), "")
    if is_plain(clip) or not (gait == "crawl" or re.search(_STYLED_GAIT, name)):
        return
    if stride := find_stride(motion[:_STRIDE_SEARCH]):
        words = any_of(next(span.texts[:2] for span in clip.spans if span.texts[0] == title(clip)))
        pattern = f"(${gait}|${gait}|{words})" if gait else words
        yield Action(f"styled {gait}".strip(), pattern, stride, steady=True)


def _travel(clip: Clip, motion: Motion, rng: Random) -> Iterator[Action]:
    """Crops of plain walking and running, and one stride of each straight kind."""
    strode = set()
    for found in journeys(clip, Body(motion.positions), rng):
        part = motion[found.start : found.end]
        yield Action(found.kind, found.pattern, part)
        if found.kind == "step forward":
            yield Action("step backward", step_pattern("backward"), part[::-1])
        if found.kind.endswith("straight") and found.kind not in strode and (stride := find_stride(part)):
            strode.add(found.kind)
            yield Action(f"stride {found.kind.removesuffix(' straight')}", found.pattern, stride, steady=True)


def _postures_and_events(clip: Clip, motion: Motion) -> Iterator[Action]:
    body = Body(motion.positions)
    for found in (*holds(clip, body), *events(clip, body), *changes(clip, body)):
        part = motion[found.start : found.end]
        yield Action(found.kind, found.pattern, part, found.steady)
        # Played backwards, getting up is a fair way of getting down.
        if " to " in found.kind:
            after, before = found.kind.split(" to ")
            yield Action(f"{before} to {after}", change_pattern(before, after), part[::-1])


def actions_in(clip: Clip, motion: Motion, rng: Random) -> Iterator[Action]:
    yield from _travel(clip, motion, rng)
    if clip.recorded:
        yield from _postures_and_events(clip, motion)
        yield from _titled(clip, motion)
        yield from _styled_stride(clip, motion)
