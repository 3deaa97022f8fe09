"""Finding the verb that names a clause's action: the "flip" of "do a flip", the "look" of "a guard looking"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .lexicon import DETERMINERS, PREPOSITIONS, is_modifier
from .tokens import Token, word_at
from .verbs import PHRASAL_VERBS, Form, Kind, Verb, stems, verb_of

_LONGEST_PHRASAL_VERB = 4
"""Words."""


@dataclass(frozen=True)
class _Candidate:
    verb: Verb
    index: int
    is_a_noun: bool
    """Whether it stands after "a" or "the"."""
    is_phrasal: bool


def _candidate_at(tokens: Sequence[Token], index: int) -> _Candidate | None:
    is_a_noun = word_at(tokens, index - 1) in DETERMINERS
    for stem, form in stems(tokens[index].word):
        phrase = [Token.of(stem), *tokens[index + 1 : index + _LONGEST_PHRASAL_VERB]]
        if phrasal := PHRASAL_VERBS.at(phrase, 0):
            return _Candidate(replace(phrasal[0], form=form), index, is_a_noun, is_phrasal=True)
    verb = verb_of(tokens[index].word)
    return _Candidate(verb, index, is_a_noun, is_phrasal=False) if verb else None


def _gives_way(found: _Candidate, later: _Candidate) -> bool:
    """Whether the later verb is the one that counts, as in "do a flip", "a running jump" or "crouch walk"."""
    verb = found.verb
    if verb.kind is Kind.LIGHT or found.is_a_noun:
        return True
    if verb.lemma in ("go", "keep"):
        return later.verb.form is Form.GERUND
    if verb.lemma in ("take", "give", "throw"):  # "Take a step" is no taking.
        return later.verb.kind is not Kind.PHASE
    is_a_compound = later.index == found.index + 1 and later.verb.form in (Form.PLAIN, Form.THIRD_PERSON)
    return is_a_compound and verb.family != "stop" and later.verb.family != "backpedal"


def _leads_to_the_action(found: _Candidate, preposition: str) -> bool:
    """Whether the action is yet to be named, as in "start to run" or "sinks into a squat"."""
    if found.verb.kind is Kind.LIGHT:
        return preposition in ("to", "into")
    return found.verb.kind in (Kind.PHASE, Kind.TURN) and preposition in ("into", "through")


def _is_inside_the_phrase(candidate: _Candidate, previous: str) -> bool:
    """Whether a verb's form after a preposition is its noun, as in "with a swagger", and not the clause's verb."""
    is_finite = candidate.verb.form in (Form.THIRD_PERSON, Form.GERUND) and not is_modifier(previous)
    return candidate.is_a_noun or previous in PREPOSITIONS or not is_finite


def main_verb(tokens: Sequence[Token]) -> tuple[Verb | None, int]:
    """The verb and its index."""
    found: _Candidate | None = None
    opens_with_a_phrase = False
    is_leading_on = False
    for index, token in enumerate(tokens):
        candidate = _candidate_at(tokens, index)
        if candidate is None:
            if token.word in PREPOSITIONS and found and not _leads_to_the_action(found, token.word):
                break
            is_leading_on |= token.word == "into" or (token.word in PREPOSITIONS and found is not None)
            opens_with_a_phrase |= token.word in PREPOSITIONS and not is_leading_on
        elif opens_with_a_phrase and _is_inside_the_phrase(candidate, word_at(tokens, index - 1)):
            continue
        elif (
            found is None or _gives_way(found, candidate) or (is_leading_on and candidate.verb.is_whole_body)
        ):
            found = candidate
            if found.is_phrasal:
                break
    return (found.verb, found.index) if found else (None, 0)
