"""What the rules find in a clip."""

import re
from dataclasses import dataclass

from motionwright.body.easing import runs

from ..corpus.clip import TITLES, Clip
from ..geometry import Flags

SHORTEST_FINDING = 24

Description = tuple[str, str]
"""The kind and the pattern of a finding."""


@dataclass(frozen=True)
class Finding:
    clip: Clip
    start: int
    end: int
    kind: str
    """Findings of one kind are interchangeable. Training draws kinds evenly, however rare."""
    pattern: str
    steady: bool = False


def title(clip: Clip) -> str:
    """The first caption that covers the take as a whole."""
    return next((span.texts[0] for span in clip.spans if span.origin in TITLES), "")


def mentions(clip: Clip, start: int, end: int, words: str) -> bool:
    """Whether the take's title matches a regular expression or, if it has none, a caption of these frames does."""
    if name := title(clip):
        texts = [name]
    else:
        texts = [text for span in clip.spans if span.start < end and start < span.end for text in span.texts]
    return any(re.search(words, text.lower()) for text in texts)


def stretches(flags: Flags, shortest: int) -> list[tuple[int, int]]:
    """The starts and exclusive ends of the stretches in which a condition holds."""
    return [(run.start, run.stop) for run in runs(flags) if run.stop - run.start >= shortest]
