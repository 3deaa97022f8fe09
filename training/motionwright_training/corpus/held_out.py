"""Holding whole actions out of training, so that a test on them cannot be passed by recalling a take."""

import re
from collections.abc import Iterable, Sequence

from .clip import TITLES, Clip

_NAMING_ORIGINS = (*TITLES, "model-labelled library")
"""The origins of spans whose first caption names the clip's action."""


def _any_begins_a_word(words: Sequence[str], texts: Iterable[str]) -> bool:
    return any(re.search(rf"\b{re.escape(word)}", text, re.IGNORECASE) for text in texts for word in words)


def without_actions(clips: Sequence[Clip], words: Sequence[str]) -> list[Clip]:
    """The clips with no caption in which one of `words` begins a word."""
    return [
        clip
        for clip in clips
        if not _any_begins_a_word(words, (text for span in clip.spans for text in span.texts))
    ]


def takes_of(clips: Sequence[Clip], word: str) -> list[Clip]:
    """The recordings whose action is named with this word. `without_actions` leaves all of them out."""
    return [
        clip
        for clip in clips
        if clip.recorded
        and _any_begins_a_word([word], (s.texts[0] for s in clip.spans if s.origin in _NAMING_ORIGINS))
    ]
