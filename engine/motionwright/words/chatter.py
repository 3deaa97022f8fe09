"""The words of a request that are meant for a person and not for the model: "could you", "please", "thanks"."""

from collections.abc import Sequence

from .lexicon import DETERMINERS, MODALS, OBJECT_PRONOUNS, PLAIN_PEOPLE, PRONOUNS
from .tokens import Phrases, Token, text_of, word_at, word_set, words_of
from .verbs import verb_of

_OPENINGS = Phrases(
    {
        """hey, hi, hello, so, ok, okay, alright, yo, um, well, now, just, basically, maybe, simply, also, yeah,
        can you, could you, would you, will you, can i get, can i have, could i get, can we get, can we have,
        i want, i need, i'd like, id like, i would like, i'd love, i would love, we need, we want, i'm looking
        for, i wanna, i want you to, i need you to, to see, how about, what about, is it possible to, let's,
        lets have, lets make, lets see, give me, gimme, show me, make me, get me, generate, create, animate,
        produce, render, imagine, to be, make an animation of, make an animation where, make it so, the
        animation shows, it should be, hmm, hm, uh, oh, sure, would love, would like, would love it if,
        i'd love it if, it would be great if, i was wondering if, i'm thinking, i'm after, i think, i guess,
        perhaps""": True
    }
)
_ANYWHERE = Phrases(
    {
        """please, pls, plz, thanks, thx, thank you, thank you very much, lol, haha, or so, for me, for my game, if
        possible, if that's possible, if you can, would be great, would be nice, e.g., i.e., etc., instead,
        somehow""": True
    }
)
_CLIPS = Phrases(
    {
        """animation of, animation where, animation for, animation showing, animation in which, clip of, clip where,
        shot of, video of, motion of, motion where, sequence of, sequence where, sequence in which""": True
    }
)
_CAUSATIVES = word_set("make have let get show see")
"""As in "make him jump"."""
_TITLES = word_set("dr. mr. mrs. ms. prof.")
_WANTS = Phrases({"needs to, has to, is going to, is supposed to, gonna, proceeds to": True})
_LONGEST_SUBJECT = 4
"""Words, as in "my big old knight"."""


def _subject_end(tokens: Sequence[Token], index: int) -> int | None:
    """The index of the verb after "him" or "the knight", if such words start here."""
    if word_at(tokens, index) in OBJECT_PRONOUNS and word_at(tokens, index + 1) not in PLAIN_PEOPLE:
        return index + 1
    if word_at(tokens, index) not in DETERMINERS or word_at(tokens, index) in ("a", "an"):
        return None
    for end in range(index + 2, index + _LONGEST_SUBJECT + 1):
        if verb_of(word_at(tokens, end + (word_at(tokens, end) == "to"))):
            return end
    return None


def _after_naming_the_clip(tokens: Sequence[Token], index: int) -> int:
    """The index after "a short, realistic animation of", if such words start here."""
    for place in range(index, min(index + _LONGEST_SUBJECT + 1, len(tokens))):
        if named := _CLIPS.at(tokens, place):
            return index if any(verb_of(word) for word in words_of(tokens[index:place])) else named[1]
    return index


def _opening_end(tokens: Sequence[Token]) -> int:
    """How many of the first words only ask for the action."""
    index = 0
    while opening := _OPENINGS.at(tokens, index) or _ANYWHERE.at(tokens, index):
        index = opening[1]
    index = _after_naming_the_clip(tokens, index)
    if word_at(tokens, index) in MODALS and word_at(tokens, index + 1) in PRONOUNS:  # "Could she jump?"
        return _opening_end(tokens[index + 2 : index + 2 + _LONGEST_SUBJECT]) + index + 2
    is_causative = word_at(tokens, index) in _CAUSATIVES
    subject_end = _subject_end(tokens, index + is_causative)
    if subject_end and word_at(tokens, subject_end) == "to" and (index or is_causative):
        return subject_end + 1
    if subject_end and is_causative and subject_end < len(tokens):
        return len(tokens) if words_of(tokens[subject_end : subject_end + 2]) == ["like"] else subject_end
    if word_at(tokens, index) in _TITLES:
        return index + 2
    return index + 1 if index and word_at(tokens, index) == "to" else index


def split_chatter(tokens: Sequence[Token]) -> tuple[list[Token], list[str]]:
    """A piece's own words, and the phrases that were left out."""
    index = _opening_end(tokens)
    left_out = [text_of(tokens[:index])] if index else []
    kept = []
    while index < len(tokens):
        token = tokens[index]
        phrase = _ANYWHERE.at(tokens, index) or _WANTS.at(tokens, index)
        following = word_at(tokens, index + 1)
        is_a_modal = token.word in MODALS and (following == "be" or verb_of(following) is not None)
        is_a_symbol = token.value is None and token.word != "/" and not _has_latin_letters(token.word)
        end = phrase[1] if phrase else index + 1
        if phrase or is_a_modal or is_a_symbol:
            left_out.append(text_of(tokens[index:end]))
        else:
            kept.append(token)
        index = end
    return kept, left_out


def _has_latin_letters(word: str) -> bool:
    return any(letter.isascii() and letter.isalpha() for letter in word)
