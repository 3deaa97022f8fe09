"""Typos: a word that is neither English nor in any caption becomes the likeliest word one slip away."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from .lexicon import DIRECTIONS
from .measures import UNIT_WORDS
from .numbers import NUMBER_WORDS
from .tokens import MARKS, Token, word_set
from .verbs import stems, verb_of

_SHORTEST = 3
_SHORTEST_WITH_A_WRONG_LETTER = 4
"""Nearly any three letters are one letter from a common word."""
_LONGEST = 16
"""Letters. A longer word is in no caption, and would have many neighbours to try."""
_RARE = 3
"""A word that is in fewer captions than this may be a typo there too."""
_COMMON = 20
"""A word must be in this many captions to replace another."""
_PARSERS_OWN_COUNT = 500
"""What a verb, a unit or a joining word counts as at least, since a prompt is so likely to hold one."""
_JOINING_WORDS = word_set("then while whilst without after before dont doesnt afterwards simultaneously")
_INFORMAL = word_set("lol pls plz thx gonna wanna lets ok okay hey kinda sorta npc anim fwd im id")

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUNDS_ALIKE = ("aeiouy", "cks", "sz")

# How likely each kind of slip is, beside the others.
_SWAPPED = 1.0
_DOUBLED_OR_UNDOUBLED = 1.0
_LEFT_OUT = 0.3
_ADDED = 0.1
_WRONG_LETTER = 0.1


@dataclass(frozen=True)
class Vocabulary:
    """What the parser is told about the language and the model."""

    counts: Mapping[str, int]
    """How often each word stands in the captions that the model learned."""
    is_english: Callable[[str], bool]
    fits: Callable[[str], bool]
    """Whether the model can read all of a text."""


def _mistaken_for(letter: str) -> str:
    """The letters beside this one on the keyboard, and those that sound like it."""
    beside = [
        row[max(row.index(letter) - 1, 0) : row.index(letter) + 2] for row in _KEYBOARD_ROWS if letter in row
    ]
    return "".join([*beside, *(group for group in _SOUNDS_ALIKE if letter in group)])


def _one_slip_away(word: str) -> Iterator[tuple[str, float]]:
    """What may have been meant, each with how likely that slip is. People seldom miss a word's first letter."""
    for place, letter in enumerate(word):
        before, after = word[:place], word[place + 1 :]
        yield before + after[:1] + letter + after[1:], _SWAPPED
        if place:
            yield before + after, _DOUBLED_OR_UNDOUBLED if before.endswith(letter) else _ADDED
            for other in _mistaken_for(letter) if len(word) >= _SHORTEST_WITH_A_WRONG_LETTER else "":
                yield before + other + after, _WRONG_LETTER
        for missing in ascii_lowercase:
            yield before + letter + missing + after, _DOUBLED_OR_UNDOUBLED if missing == letter else _LEFT_OUT


def _is_the_parsers_own(word: str) -> bool:
    return word in UNIT_WORDS or word in NUMBER_WORDS or word in _JOINING_WORDS


def _count(word: str, vocabulary: Vocabulary) -> int:
    count = vocabulary.counts.get(word, 0)
    is_own = _is_the_parsers_own(word) or (count >= _RARE and verb_of(word) is not None)
    return max(count, _PARSERS_OWN_COUNT) if is_own else count


def _is_a_word(word: str, vocabulary: Vocabulary) -> bool:
    if _is_the_parsers_own(word) or word in _INFORMAL or vocabulary.is_english(word):
        return True
    verb = verb_of(word)
    return vocabulary.counts.get(word, 0) >= _RARE or (verb is not None and verb.lemma == word)


def _taken_apart(word: str) -> str:
    """ "Walkforward" as two words: a verb and a direction."""
    for place in range(_SHORTEST, len(word)):
        if verb_of(word[:place]) and word[place:] in DIRECTIONS:
            return f"{word[:place]} {word[place:]}"
    return word


def _meant(word: str, vocabulary: Vocabulary) -> str:
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()):
        return word
    if _is_a_word(word, vocabulary):
        return word
    # A form of a rare English word, such as "dabs", is right unless it only lacks a doubled letter.
    is_inflected = any(_is_a_word(stem, vocabulary) for stem, _ in stems(word))
    scores = {
        (odds * count, candidate)
        for candidate, odds in _one_slip_away(word)
        if (count := _count(candidate, vocabulary)) >= _COMMON and (odds == 1 or not is_inflected)
    }
    return max(scores)[1] if scores else _taken_apart(word)


def corrected(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[Token]:
    """The tokens with their typos put right. A name, which has a capital inside a sentence, is left alone."""
    meant = {word: _meant(word, vocabulary) for word in {token.word for token in tokens}}
    result = []
    starts_a_sentence = True
    for token in tokens:
        is_a_name = token.text.istitle() and not starts_a_sentence
        is_a_typo = meant[token.word] != token.word and not is_a_name
        if is_a_typo:
            first, *others = meant[token.word].split()
            note = f'Read "{token.text}" as "{meant[token.word]}".'
            result += [Token(first, first, note=note), *map(Token.of, others)]
        else:
            result.append(token)
        starts_a_sentence = token.word in MARKS
    return result
