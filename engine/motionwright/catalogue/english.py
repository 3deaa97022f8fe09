"""Telling English, however mistyped, from other languages."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..networks.device import CPU
from ..networks.text_encoder import bundled_encoder
from .index import bundled_index
from .stems import stem

_WORD = re.compile(r"[^\W\d_]+")
_LATIN_ACCENT = re.compile("(?<=[a-zA-Z])[\u0300-\u036f]+")
_UNACCENTED_LETTERS = str.maketrans({"ł": "l", "ı": "i", "ß": "ss", "đ": "d", "ø": "o", "æ": "ae", "œ": "oe"})
"""Unicode does not take these apart."""

_MOST_WORDS = 60
"""The language is clear from this many."""
_TYPO_LIKENESS = 0.74
"""Two swapped letters in a word of four leave 0.75."""
_COMMON_CAPTIONS = 20
"""A typo is taken to be of a word that is in at least this many captions."""
_SHORTEST_TELLING_WORD = 4
"""Letters. The encoder's vocabulary has nearly every shorter word of every language."""


@cache
def foreign_words() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("foreign_words.toml").read_text("utf-8"))


@cache
def _common_foreign_words() -> frozenset[str]:
    return frozenset(foreign_words()["common"].split())


def without_accents(text: str) -> str:
    """The text in lower case, with plain Latin letters. Other scripts keep their marks."""
    apart = unicodedata.normalize("NFKD", text.lower().translate(_UNACCENTED_LETTERS))
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", apart))


def known_words() -> Mapping[str, int]:
    """The words of the captions that the weights learned, and in how many captions each is."""
    return bundled_index().word_counts


def is_english_word(word: str) -> bool:
    """Whether the captions or the encoder's vocabulary have it, with this ending or another."""
    word = word.lower()
    if word in known_words() or stem(word) in bundled_index().stem_counts:
        return True
    _network, tokenizer = bundled_encoder(CPU)
    return any(tokenizer.token_to_id(form) is not None for form in (word, stem(word), stem(word) + "e"))


@cache
def _common_words() -> list[str]:
    return [word for word, count in known_words().items() if count >= _COMMON_CAPTIONS]


def _is_typo(word: str) -> bool:
    return bool(difflib.get_close_matches(word, _common_words(), 1, _TYPO_LIKENESS))


def is_foreign(text: str) -> bool:
    """Whether the text is in another language.

    A lone strange word, such as "hadouken", is left to be named as an unknown action.
    """
    words = _WORD.findall(without_accents(text))[:_MOST_WORDS]
    foreign = [word for word in words if not word.isascii() or word in _common_foreign_words()]
    others = [word for word in words if word not in foreign and len(word) >= _SHORTEST_TELLING_WORD]
    english = [word for word in others if is_english_word(word)]
    if foreign:
        short_english = [word for word in words if known_words().get(word, 0) >= _COMMON_CAPTIONS]
        return len(foreign) > len({*english, *short_english} - {*foreign, "a", "in"})
    strange = [word for word in others if word not in english]
    return len(strange) > len(english) + 1 and not all(map(_is_typo, strange))
