"""Reading a bone's name: which side it is on, and its words."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(
    r"""
    [A-Z]+(?![a-z])             # capitals, as in DEF or IK
    | [A-Z]?[a-z]+              # a word of camel case or snake case
    | [左右先捩]                 # MMD's left, right, tip and twist, which are written with no separator
    | [^\W\dA-Za-z_左右先捩]+    # a word in any other script
    """,
    re.VERBOSE,
)
_SIDE_OF_WORD = {
    **dict.fromkeys(("l", "left", "lf", "lt", "lft", "左"), "left"),
    **dict.fromkeys(("r", "right", "rt", "rgt", "右"), "right"),
}
_CENTRE_WORDS = {"c", "m", "x"}
_GLUED_SIDE = re.compile(r"(left|right|[lr](?=humerus|radius|wrist|femur|tibia|foot|toes|clavicle))(.+)")
"""A side with no separator and no capital after it, as in "leftarm" or Acclaim's "lfemur"."""
_LONGEST_NAME = 128
"""Only this many characters from the end are read, so that a huge name costs no more."""
_LONGEST_RUN = 4
"""No family's term for a bone is made of more words."""


class Name(NamedTuple):
    side: str
    """Either side's name, or empty."""
    words: tuple[str, ...]
    """In lower case, without the side, digits or separators."""
    runs: dict[str, str]
    """Every run of neighbouring words, joined, and the rest of the name with `*` in the run's place."""

    def mentions(self, alternatives: str) -> bool:
        """Whether any of these terms, separated by `|`, is a run of the name's words."""
        return any(term in self.runs for term in alternatives.split("|"))


def _runs(words: list[str]) -> dict[str, str]:
    runs = {}
    for start in range(len(words)):
        last_end = min(start + _LONGEST_RUN, len(words))
        for end in range(start + 1, last_end + 1):
            runs["".join(words[start:end])] = "".join([*words[:start], "*", *words[end:]])
    return runs


@lru_cache(maxsize=8192)
def parse(name: str) -> Name:
    normalised = unicodedata.normalize("NFKC", name[-_LONGEST_NAME:])
    without_namespace = normalised.rpartition(":")[2]
    side = ""
    words = []
    for found in _WORD.findall(without_namespace):
        word = found.lower()
        if glued := _GLUED_SIDE.fullmatch(word):
            side = _SIDE_OF_WORD[glued[1]]
            word = glued[2]
        if word in _SIDE_OF_WORD:
            side = _SIDE_OF_WORD[word]
        elif word not in _CENTRE_WORDS:
            words.append(word)
    return Name(side, tuple(words), _runs(words))
