"""A prompt as a row of words, numbers and marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

NEXT_ITEM = ";"
"""The mark for all that starts the next item of a list: a semicolon, an arrow, a bullet, a number or a new line."""
FULL_STOP = "."
COMMA = ","
"""Also stands for a colon, a dash and a bracket."""
MARKS = (NEXT_ITEM, FULL_STOP, COMMA)

_TOKEN = re.compile(
    r"""
      (?P<label> \b (?:animation|description|prompt|action|motion|title|details|step\ ?\d{1,3}) \*{0,2} : )
    | (?P<abbreviation> \b (?:e\.g|i\.e|etc|approx|vs|dr|mr|mrs|ms|prof) \. )
    | (?P<high_five> \b hi(?:gh)? [ -]? (?:5|five) \b )
    | (?P<item> (?<![^\s(]) [a-f] \) | -{1,2}> | => | [;\n\r|>→⇒➜➡•] | (?<=[a-z]{2}\ ) / (?=\ [a-z]{3}) )
    | (?P<number> (?<![\w)°-]) - \d+ (?:\.\d+)? | \d+ / \d+ | [1-9]\d{0,2} (?:,\d{3}){1,3} (?!\d) | \d+ (?:[.,]\d+)?
                | (?<![\w.]) \.\d+ )
    | (?P<word> [^\W\d_]+ (?: ['-] [^\W\d_]+ )* )
    | (?P<stop> [.!?…] )
    | (?P<comma> [,:()\[\]{}–—] | (?<!\w) - (?!\w) )
    | (?P<ignored> [\s_*#`"'“”~\ufeff\u200b\ufe0f-] )
    | (?P<symbol> . )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARK_OF = {"item": NEXT_ITEM, "stop": FULL_STOP, "comma": COMMA}
_SYMBOL_WORDS = {"&": "and", "+": "and", "°": "degrees", "º": "degrees", "×": "x", "%": "percent", "@": "at"}
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_AFTER_A_LIST_NUMBER = re.compile(r"[.)] ?[^\W\d]")
_WRAPPED_LINE = re.compile(r"\b(a|an|the|and|of|to|with|his|her|their|in|on|at|while) ?\r?\n(?=[a-z])")
"""A line of pasted text that ends in the middle of a phrase."""


@dataclass(frozen=True)
class Token:
    text: str
    """As the model is to read it."""
    word: str
    """In lower case."""
    value: float | None = None
    """If it is a number."""
    note: str | None = None
    """What to tell the user, if it was corrected."""

    @classmethod
    def of(cls, text: str, value: float | None = None) -> "Token":
        return cls(text, text.lower(), value)


def _value_of(digits: str) -> float:
    if "/" in digits:
        numerator, denominator = map(float, digits.split("/"))
        return numerator / denominator if denominator else float("inf")
    has_thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", digits)
    return float(digits.replace(",", "" if has_thousands else "."))


def _starts_a_list_item(number: re.Match[str], items_so_far: int, previous: Token | None) -> bool:
    """Whether it is the 1, 2 or 3 of "1. wave 2. bow 3. sit"."""
    if number[0] != str(items_so_far + 1) or not _AFTER_A_LIST_NUMBER.match(number.string, number.end()):
        return False
    return items_so_far > 0 or previous is None or previous.word in MARKS


def tokens_of(prompt: str) -> list[Token]:
    text = _WRAPPED_LINE.sub(r"\1 ", prompt.replace("’", "'"))
    tokens: list[Token] = []
    list_items = 0
    for match in _TOKEN.finditer(_CAMEL_CASE.sub(" ", text)):
        kind = match.lastgroup
        if kind == "label" and match[0].lower().startswith("step"):
            tokens.append(Token.of(NEXT_ITEM))
        elif kind == "label":
            if tokens and tokens[-1].word == NEXT_ITEM:  # A labelled line describes the same action.
                tokens.pop()
            tokens.append(Token.of(FULL_STOP))
        elif kind == "high_five":  # Neither a greeting nor a number.
            tokens.append(Token("high five", "high-five"))
        elif kind in _MARK_OF:
            tokens.append(Token.of(_MARK_OF[kind]))
        elif kind == "number" and _starts_a_list_item(match, list_items, tokens[-1] if tokens else None):
            list_items += 1
            tokens.append(Token.of(NEXT_ITEM))
        elif kind == "number":
            tokens.append(Token.of(match[0], _value_of(match[0])))
        elif kind != "ignored":
            tokens.append(Token.of(_SYMBOL_WORDS.get(match[0], match[0])))
    return tokens


def text_of(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens)


def words_of(tokens: Sequence[Token]) -> list[str]:
    return [token.word for token in tokens]


def tokens_saying(text: str) -> list[Token]:
    """Tokens for words of the parser's own."""
    return [Token.of(word) for word in text.split()]


def word_at(tokens: Sequence[Token], index: int) -> str:
    """The word at this place, or an empty one outside the row."""
    return tokens[index].word if 0 <= index < len(tokens) else ""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Phrases(Mapping[str, T]):
    """A table of phrases of one or more words, for finding the longest one at a place in a row of tokens."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        """Each key holds one phrase, or several with commas between them."""
        self._meanings = {
            " ".join(phrase.split()): meaning
            for key, meaning in meanings.items()
            for phrase in key.split(",")
        }
        self._first_words = {phrase.split()[0] for phrase in self._meanings}
        self._most_words = max(len(phrase.split()) for phrase in self._meanings)

    def __getitem__(self, phrase: str) -> T:
        return self._meanings[phrase]

    def __iter__(self) -> Iterator[str]:
        return iter(self._meanings)

    def __len__(self) -> int:
        return len(self._meanings)

    def at(self, tokens: Sequence[Token], index: int) -> tuple[T, int] | None:
        """The meaning of the longest phrase that starts here, and the index after it."""
        if word_at(tokens, index) not in self._first_words:
            return None
        words = words_of(tokens[index : index + self._most_words])
        for count in range(len(words), 0, -1):
            phrase = " ".join(words[:count])
            if phrase in self._meanings:
                return self._meanings[phrase], index + count
        return None
