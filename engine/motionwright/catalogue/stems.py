"""Words without their endings, so that "waves", "waving" and "wave" count as one."""

import re

_WORD = re.compile("[a-z]+")
_ENDING = re.compile("(?<=...)(?:ing|ed|es|ly|er)$|(?<=..[^s])s$")
"""It leaves at least three letters, so that "sing" and "bed" stay whole."""
_LAST_LETTERS = re.compile(r"(?<=..)(?:(.)\1|([^e]?)e)$")
"""What an ending adds to a word or takes from it: "running" doubles a letter, and "waving" drops an e."""


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def stem(word: str) -> str:
    return _LAST_LETTERS.sub(r"\1\2", _ENDING.sub("", word))


def stems_of(text: str) -> set[str]:
    return {stem(word) for word in words_of(text)}
