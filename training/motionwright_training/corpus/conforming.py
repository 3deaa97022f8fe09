"""Any motion as a clip of a corpus: on the default body, at the model's frame rate, with its feet planted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS
from motionwright.errors import InputError, MotionwrightError
from motionwright.rigs import retarget

from .clip import SHORTEST_FRAMES, Clip, Span

log = logging.getLogger(__name__)


@contextmanager
def skipping(name: str) -> Iterator[None]:
    """A take that cannot be used is named in the log, and the rest go on."""
    try:
        yield
    except (MotionwrightError, OSError, EOFError, ValueError) as error:
        log.warning("Skipped %s: %s", name, error)


def conformed(motion: Motion) -> Motion:
    motion = replace(retarget.at_rate(retarget.Clip(motion), FPS).motion, stride=None)
    if len(motion) < SHORTEST_FRAMES:
        raise InputError(f"It lasts less than {SHORTEST_FRAMES / FPS} seconds.")
    return retarget.retarget(motion, None)


def captioned(name: str, motion: Motion, spans: list[Span], split: str) -> Clip:
    """Spans are cut to the clip, and those over the same frames become one."""
    merged: dict[tuple[int, int, str], Span] = {}
    for span in spans:
        span = replace(span, end=min(span.end, len(motion)))
        if span.end - span.start < SHORTEST_FRAMES:
            raise InputError(
                f"The caption {span.texts[0]!r} covers under half a second of its {len(motion) / FPS:g}."
            )
        key = span.start, span.end, span.origin
        merged[key] = replace(span, texts=merged[key].texts + span.texts) if key in merged else span
    return Clip.of(name, motion, *merged.values(), split=split)
