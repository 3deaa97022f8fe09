"""What the captioning rules find in a clip, and the tests that they share."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from motionwright.body.easing import runs

from ..corpus.clip import TITLES, Clip
from ..geometry import Flags

SHORTEST_FINDING_SECONDS = 1.2
"""A shorter crop cannot show an action with its start and its end."""


class Description(NamedTuple):
    kind: str
    """Crops of one kind are interchangeable. Synthesis draws kinds evenly, however rare."""
    pattern: str
    """The captions, in the syntax of `patterns.py`."""


@dataclass(frozen=True)
class Finding:
    """Frames `start` to `end` of a clip, exclusive, with the fields of their `Description`."""

    start: int
    end: int
    kind: str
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
        overlapping = [span for span in clip.spans if span.start < end and start < span.end]
        texts = [text for span in overlapping for text in span.texts]
    return any(re.search(words, text.lower()) for text in texts)


def stretches(flags: Flags, shortest: int) -> list[tuple[int, int]]:
    """The starts and exclusive ends of the stretches in which a condition holds for so many frames or more."""
    return [(run.start, run.stop) for run in runs(flags) if run.stop - run.start >= shortest]
