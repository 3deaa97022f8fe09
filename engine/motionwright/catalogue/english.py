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
def foreign_actions() -> dict[str, str]:
    """The English for each of the commonest actions in other languages, by its spelling without accents."""
    actions = foreign_words()["actions"]
    return {word: english for english, words in actions.items() for word in words.split()}


@cache
def _common_foreign_words() -> frozenset[str]:
    return frozenset([*foreign_words()["common"].split(), *foreign_actions()])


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


def _is_strange(word: str) -> bool:
    """Whether the captions lack it, though it is long enough to tell a language by."""
    return stem(word) not in bundled_index().stem_counts and len(word) >= _SHORTEST_TELLING_WORD


def is_foreign(text: str) -> bool:
    """Whether the text is in another language: more of its words point that way than to English.

    A lone strange word, such as "hadouken", is left to be named as an unknown action.
    """
    typed = _WORD.findall(unicodedata.normalize("NFC", text))[:_MOST_WORDS]
    english = 0
    foreign = 0
    shared = 0
    strange = []
    for as_typed in typed:
        word = without_accents(as_typed)
        has_accents = word != as_typed.lower()
        if word in foreign_words()["shared"]:
            shared += 1
        elif word in _common_foreign_words() or not word.isascii() or (has_accents and _is_strange(word)):
            foreign += 1
        elif not _is_strange(word):
            english += word in known_words() or len(word) >= _SHORTEST_TELLING_WORD
        elif not is_english_word(word) and not _is_typo(word):
            strange.append(word)
    if foreign:
        return foreign + len(strange) + shared / 2 > english
    return len(strange) > english and len(strange) + shared > 1
