"""A prompt in another language as English, by finding the known action that means the same.

Numbers in digits keep their units. Anything else that no known action's name says is lost, so the user is shown
the English.
"""

import re
from functools import cache, lru_cache

from ..errors import InputError
from . import multilingual
from .english import foreign_actions, foreign_words, is_foreign, without_accents

_QUOTED_CHARACTERS = 40
_MOST_CHARACTERS = 2000
"""Each action takes a pass of the encoder."""
_LEAST_LIKENESS = 0.5
"""The cosine below which the nearest action is taken to mean something else."""
_WORDS_THAT_EXPLAIN_EACH_OTHER = 3
"""The encoder mistakes many verbs that have less around them, so it is given their English."""
_PROMPTS_KEPT = 64

_SPACELESS_SCRIPT = re.compile("[\u3040-\u9fff]")
"""Chinese and Japanese."""


def _any_of(phrases: list[str]) -> str:
    """A pattern for these as whole words, where their script has spaces between words."""
    return "|".join(
        re.escape(phrase) if _SPACELESS_SCRIPT.match(phrase) else rf"(?<!\w){re.escape(phrase)}(?!\w)"
        for phrase in phrases
    )


@cache
def _breaks() -> re.Pattern[str]:
    return re.compile(rf"{_any_of(foreign_words()['then'])}|[;!\n。、]|[,.](?!\d)")


@cache
def _negations() -> re.Pattern[str]:
    return re.compile(_any_of(foreign_words()["not"]))


@cache
def _units() -> dict[str, str]:
    """The English unit for each beginning of a word, the longest beginnings first."""
    units = {start: unit for unit, starts in foreign_words()["units"].items() for start in starts}
    return dict(sorted(units.items(), key=lambda item: -len(item[0])))


@cache
def _quantities() -> re.Pattern[str]:
    starts = "|".join(
        re.escape(start) + (r"(?![a-zа-я])" if start in ("m", "s", "м") else "") for start in _units()
    )
    return re.compile(rf"(\d+(?:[.,]\d+)?) ?({starts})[a-zа-я]*")


def _quoted(text: str) -> str:
    return f'"{text.strip()[:_QUOTED_CHARACTERS]}"'


def _english_action(clause: str) -> str:
    plain = without_accents(clause)
    if _negations().search(plain):
        raise InputError(f"{_quoted(clause)} says what not to do, which is understood only in English.")
    quantities = [
        f"{number.replace(',', '.')} {_units()[start]}" for number, start in _quantities().findall(plain)
    ]
    words = _as_typed(clause, plain, _quantities()).split()
    if len(words) < _WORDS_THAT_EXPLAIN_EACH_OTHER:
        words = [foreign_actions().get(without_accents(word), word) for word in words]
    name, likeness = multilingual.nearest_action(" ".join(words))
    if likeness < _LEAST_LIKENESS:
        raise InputError(
            f'No known action means {_quoted(clause)}. The nearest is "{name}". Try it in English.'
        )
    return " ".join([name, *quantities])


def _as_typed(text: str, plain: str, pattern: re.Pattern[str]) -> str:
    """The text with a line break in place of whatever the pattern finds in its `plain` form.

    The encoder needs the accents back: they are kept wherever the two forms line up.
    """
    typed = text if len(text) == len(plain) else plain
    for found in reversed(list(pattern.finditer(plain))):
        typed = f"{typed[: found.start()]}\n{typed[found.end() :]}"
    return typed


@lru_cache(_PROMPTS_KEPT)
def in_english(prompt: str) -> str:
    """The prompt itself if it is English. Raises `InputError` if it is not and cannot be translated."""
    if not is_foreign(prompt):
        return prompt
    if not multilingual.is_installed():
        raise InputError(
            f"{_quoted(prompt)} does not look like English. Write it in English, or download Other Languages: "
            "in the add-on's preferences, or with the command motionwright languages."
        )
    if len(prompt) > _MOST_CHARACTERS:
        raise InputError(f"A prompt in another language may have at most {_MOST_CHARACTERS} characters.")
    clauses = _as_typed(prompt, without_accents(prompt), _breaks()).splitlines()
    return ", then ".join(_english_action(clause) for clause in clauses if re.search(r"\w", clause))


def translation_note(prompt: str) -> str | None:
    english = in_english(prompt)
    return None if english == prompt else f'{_quoted(prompt)} was read as "{english}".'
