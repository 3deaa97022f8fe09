"""Caption patterns: `(a|b|)` picks one alternative at random, and `$name` stands for an entry of `phrases.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random

_CHOICE = re.compile(r"\(([^()]*)\)")
_NAME = re.compile(r"\$(\w+)")


@cache
def _phrases() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))


def phrase_names() -> list[str]:
    return list(_phrases())


def expand(pattern: str, rng: Random) -> str:
    """One of the captions that a pattern stands for. Alternatives at the top level need no brackets."""
    text = f"({pattern})"
    while "$" in text:
        text = _NAME.sub(lambda name: f"({_phrases()[name[1]]})", text)
    while "(" in text:
        text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    return " ".join(text.split()).replace(" ,", ",")


def any_of(texts: Iterable[str]) -> str:
    """The pattern for these captions as they are written."""
    return "(" + "|".join(re.sub(r"[()|$]", " ", text) for text in texts) + ")"


def count_words(count: int) -> str:
    """The pattern for a number up to six, which is more often spelt out than not."""
    name = ("one", "two", "three", "four", "five", "six")[count - 1]
    return f"({name}|{name}|{count})"


def times(count: int) -> str:
    """The pattern that says how often something is done, up to six times."""
    if count == 1:
        return "(||||once|one time)"
    if count == 2:
        return f"({count_words(count)} times|twice)"
    return f"({count_words(count)} times)"
