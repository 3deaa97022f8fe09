"""Reading a bone's name: which side it is on, and its words."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[左右先捩]|[^\W\dA-Za-z_左右先捩]+")
_SIDES = dict.fromkeys(("l", "left", "lf", "lt", "左"), "left") | dict.fromkeys(
    ("r", "right", "rt", "右"), "right"
)
_CENTRE = {"c", "m", "x"}
_GLUED_SIDE = re.compile(r"(left|right|[lr](?=humerus|radius|wrist|femur|tibia|foot|toes|clavicle))(.+)")


class Name(NamedTuple):
    side: str
    """ "left", "right" or empty."""
    words: tuple[str, ...]
    runs: dict[str, str]
    """Every run of neighbouring words, joined, and the rest of the name with `*` in the run's place."""

    def mentions(self, alternatives: str) -> bool:
        return any(word in self.runs for word in alternatives.split("|"))


@lru_cache(maxsize=8192)
def parse(name: str) -> Name:
    side, words = "", []
    for found in _WORD.findall(unicodedata.normalize("NFKC", name[-128:]).rpartition(":")[2]):
        word = found.lower()
        if glued := _GLUED_SIDE.fullmatch(word):
            side, word = _SIDES[glued[1]], glued[2]
        if word in _SIDES:
            side = _SIDES[word]
        elif word not in _CENTRE:
            words.append(word)
    runs = {
        "".join(words[start:end]): "".join([*words[:start], "*", *words[end:]])
        for start in range(len(words))
        for end in range(start + 1, min(start + 4, len(words)) + 1)
    }
    return Name(side, tuple(words), runs)
