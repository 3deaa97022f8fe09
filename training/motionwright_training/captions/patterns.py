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


def times(count: int) -> str:
    """The pattern that says how often something is done."""
    words = (
        "|||once|one time",
        "twice|two times|2 times",
        "three times|3 times",
        "four times|4 times",
        "five times|5 times",
    )
    return (
        f"({words[count - 1]})"
        if count <= len(words)
        else "(repeatedly|many times|again and again|over and over)"
    )
