"""Numbers that are written in words, as single tokens with a value."""

from collections.abc import Sequence

from .tokens import Phrases, Token, text_of, word_at, word_set

_UP_TO_NINETEEN = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_UP_TO_NINETEEN.split())}
_ROUND = {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000}
NUMBER_WORDS = frozenset([*_SMALL, *_ROUND, *_SCALES])

_SET_PHRASES = Phrases(
    {
        "a couple of, a couple, couple of, a pair of": 2,
        "a dozen": 12,
        "half a, half an, a half, ½": 0.5,
        "a quarter of a, quarter of a": 0.25,
        "a hundred": 100,
        "one eighty": 180,
        "three sixty": 360,
    }
)
_FRACTIONS = Phrases({"and a half, and half": 0.5, "and a quarter": 0.25})
_AFTER_A_HYPHEN = NUMBER_WORDS | word_set("second minute meter metre yard degree step")
"""What a number may be hyphenated to, as in "a three-second wave". "One-legged" stays one word."""


def _with_hyphens_opened(tokens: Sequence[Token]) -> list[Token]:
    opened = []
    for token in tokens:
        first, *others = token.word.split("-")
        is_a_quantity = first in NUMBER_WORDS and others and others[-1] in _AFTER_A_HYPHEN
        opened += [Token.of(part) for part in token.text.split("-")] if is_a_quantity else [token]
    return opened


def _below_a_hundred(tokens: Sequence[Token], index: int) -> tuple[int, int] | None:
    word = word_at(tokens, index)
    if word in _SMALL:
        return _SMALL[word], index + 1
    if word not in _ROUND:
        return None
    units = _SMALL.get(word_at(tokens, index + 1), 0)
    return (_ROUND[word] + units, index + 2) if 0 < units < 10 else (_ROUND[word], index + 1)


def _whole_number(tokens: Sequence[Token], index: int) -> tuple[float, int] | None:
    """The number that starts here, and the index after it."""
    if (value := tokens[index].value) is not None:
        return value, index + 1
    found = _SET_PHRASES.at(tokens, index) or _below_a_hundred(tokens, index)
    if found is None:
        return None
    value, end = found
    if word_at(tokens, end) in _SCALES:
        value *= _SCALES[word_at(tokens, end)]
        end += 1
    if word_at(tokens, end - 1) in _SCALES:
        rest = _below_a_hundred(tokens, end + (word_at(tokens, end) == "and"))
        if rest:
            return value + rest[0], rest[1]
    return value, end


def _fraction(tokens: Sequence[Token], index: int) -> tuple[float, int]:
    """What "and a half" or "point five" adds here, and the index after it."""
    digit = _SMALL.get(word_at(tokens, index + 1))
    if word_at(tokens, index) == "point" and digit is not None and digit < 10:
        return digit / 10, index + 2
    return _FRACTIONS.at(tokens, index) or (0, index)


def with_numbers(tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with the words of each number as one."""
    tokens = _with_hyphens_opened(tokens)
    folded = []
    index = 0
    while index < len(tokens):
        whole = _whole_number(tokens, index)
        if whole is None:
            folded.append(tokens[index])
            index += 1
            continue
        fraction, end = _fraction(tokens, whole[1])
        text = text_of(tokens[index:end])
        folded.append(Token(text, text.lower(), whole[0] + fraction, tokens[index].note))
        index = end
    return folded


def in_words(count: int) -> str:
    """A small whole number as captions write it."""
    return _UP_TO_NINETEEN.split()[count] if count < len(_SMALL) else str(count)
