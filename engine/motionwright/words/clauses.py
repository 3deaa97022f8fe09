"""What each piece of a prompt is: an action with its verb, or only a detail of one."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from .chatter import split_chatter
from .lexicon import (
    AUXILIARIES,
    BODY_PARTS,
    DETERMINERS,
    OBJECT_PRONOUNS,
    PLAIN_PEOPLE,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    QUALITIES,
    is_adverb,
    is_modifier,
)
from .links import Link, Piece, Relation, pieces_of
from .main_verb import main_verb
from .measures import Measure, split_measures
from .tokens import Token, text_of, tokens_of, word_at, words_of
from .verbs import VERBS, Form, Kind, Verb, verb_of

_OPENING_WORDS = 4
"""A clause with no verb that is about a limb names it within this many words."""
_TEXTS_KEPT = 256


def _can_be_part_of_a_subject(token: Token) -> bool:
    verb = verb_of(token.word)
    return token.word not in PREPOSITIONS and not (verb and verb.form is Form.THIRD_PERSON)


@dataclass(frozen=True)
class Clause:
    link: Link
    relation: Relation | None
    joining: list[Token]
    tokens: list[Token]
    """Without its quantities and chatter."""
    measures: list[Measure]
    unused: list[str]
    typed: list[Token]
    """All that it was made from."""
    verb: Verb | None = None
    verb_index: int = 0

    @property
    def text(self) -> str:
        return text_of(self.tokens)

    @property
    def words(self) -> list[str]:
        return words_of(self.tokens)

    @property
    def kind(self) -> Kind | None:
        return self.verb.kind if self.verb else None

    @property
    def family(self) -> str | None:
        return self.verb.family if self.verb else None

    @property
    def after_verb(self) -> list[str]:
        return self.words[self.verb_index + 1 :]

    @property
    def subject(self) -> list[Token]:
        """The words that say who acts, as "an old man" does in "an old man slowly sits"."""
        before = self.tokens[: self.verb_index]
        is_inflected = self.verb is not None and self.verb.form is not Form.PLAIN
        if not (before and is_inflected and (before[0].word in DETERMINERS or before[0].word in PRONOUNS)):
            return []
        naming = takewhile(_can_be_part_of_a_subject, before)
        return [token for token in naming if not is_adverb(token.word) or token.word == "elderly"]

    @property
    def is_about_a_part(self) -> bool:
        """Whether it tells what a limb does or what the motion is like, as "his arms swing" does."""
        before = self.words[: self.verb_index] if self.verb else self.words[:_OPENING_WORDS]
        if self.verb and self.verb.kind is Kind.GAIT and set(self.after_verb[:1]) & AUXILIARIES:
            return True  # "Each step is heavy."
        if before and before[0] in PREPOSITIONS:
            return False
        parts = [word for word in before if word in BODY_PARTS or word in QUALITIES]
        is_a_compound = self.verb is not None and self.verb.form is Form.PLAIN and before[:1] != ["the"]
        if is_a_compound and parts and not parts[-1].endswith("s") and before[0] not in POSSESSIVES:
            return False  # "Left leg kick."
        return bool(parts) or word_at(self.tokens, 0) in POSSESSIVES

    @property
    def is_detail(self) -> bool:
        """Whether it cannot be an action by itself. One with an unknown verb can."""
        if self.verb:
            return self.is_about_a_part
        words = [word for word in self.words if word not in DETERMINERS and word not in PRONOUNS]
        words = [word for word in words if not is_adverb(word)]
        if not words or self.is_about_a_part or words[-1] in QUALITIES:
            return True
        return words[0] in PREPOSITIONS or words[0] in AUXILIARIES or is_modifier(words[0])

    @property
    def has_an_object(self) -> bool:
        """Whether its second word shows the first to be a verb, as in "pet the dog"."""
        second = word_at(self.tokens, 1)
        return second in DETERMINERS or second in OBJECT_PRONOUNS

    @property
    def is_only_a_subject(self) -> bool:
        """Whether it is what "the man then sits" leaves before its "then"."""
        words = [word for word in self.words if word not in DETERMINERS and word != "first"]
        return self.verb is None and len(words) == 1 and (words[0] in PLAIN_PEOPLE or words[0] in PRONOUNS)

    def with_subject(self, subject: list[Token]) -> "Clause":
        """The clause with these words first, in place of a pronoun."""
        has_a_pronoun = self.verb_index > 0 and self.words[0] in PRONOUNS
        tokens = subject + self.tokens[has_a_pronoun:]
        return replace(self, tokens=tokens, verb_index=self.verb_index + len(tokens) - len(self.tokens))

    def without(self, subject: list[Token]) -> "Clause":
        """The clause less these words of its subject."""
        before = [token for token in self.tokens[: self.verb_index] if token not in subject]
        return replace(self, tokens=before + self.tokens[self.verb_index :], verb_index=len(before))

    def has(self, *quantities: str) -> bool:
        return any(measure.quantity in quantities for measure in self.measures)


def clause_of(piece: Piece) -> Clause:
    tokens, unused = split_chatter(piece.tokens)
    tokens, measures = split_measures(tokens)
    tokens = [token for token in tokens if token.word != "/"]
    verb, verb_index = main_verb(tokens)
    clause = Clause(
        piece.link, piece.relation, piece.joining, tokens, measures, unused, piece.joining + piece.tokens
    )
    is_only_an_angle = clause.has("degrees") and (verb.kind is Kind.LIGHT if verb else "a" in clause.words)
    if is_only_an_angle:  # "Do a 180."
        verb = VERBS["turn"]
    return replace(clause, verb=verb, verb_index=verb_index)


@lru_cache(_TEXTS_KEPT)
def clauses_in(text: str) -> list[Clause]:
    """The clauses of a step's text. Do not change them, since they are kept."""
    return [clause_of(piece) for piece in pieces_of(tokens_of(text)) or [Piece()]]


def first_clause(text: str) -> Clause:
    """The clause that a step's text opens with, which names its action."""
    return clauses_in(text)[0]
