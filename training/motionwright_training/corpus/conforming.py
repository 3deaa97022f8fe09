"""Any motion as a clip of a corpus: on the default body, at the corpus's frame rate, with its feet planted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from motionwright.body.motion import Motion
from motionwright.errors import InputError, MotionwrightError
from motionwright.rigs.retarget import at_rate, retarget

from .clip import SHORTEST_SECONDS, Clip, Span

log = logging.getLogger(__name__)


@contextmanager
def skipping(name: str) -> Iterator[None]:
    """A take that cannot be used is named in the log, and the rest go on."""
    try:
        yield
    except (MotionwrightError, OSError, EOFError, ValueError) as error:
        log.warning("Skipped %s: %s", name, error)


def conformed(motion: Motion, fps: float) -> Motion:
    """The motion as a corpus holds it, starting at the origin and facing +Z."""
    motion = replace(at_rate(motion, fps), stride=None)
    if len(motion) < SHORTEST_SECONDS * fps:
        raise InputError(f"It lasts less than {SHORTEST_SECONDS} seconds.")
    return retarget(motion.at_origin(), None)


def captioned(name: str, motion: Motion, spans: list[Span], split: str) -> Clip:
    """The clip with these spans cut to its length. Those over the same frames become one."""
    merged: dict[tuple[int, int, str], Span] = {}
    for span in spans:
        span = replace(span, end=min(span.end, len(motion)))
        if span.end - span.start < SHORTEST_SECONDS * motion.fps:
            raise InputError(
                f"The caption {span.texts[0]!r} covers under {SHORTEST_SECONDS} of its "
                f"{len(motion) / motion.fps:g} seconds."
            )
        key = span.start, span.end, span.origin
        if key in merged:
            span = replace(span, texts=merged[key].texts + span.texts)
        merged[key] = span
    return Clip.of(name, motion, *merged.values(), split=split)
