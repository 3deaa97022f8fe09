"""Cutting a row of tokens at every mark and joining word that could start another action."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from .lexicon import BODY_PARTS, DETERMINERS, PLAIN_PEOPLE, PRONOUNS, is_adjective, is_small_word
from .measures import split_measures
from .tokens import COMMA, FULL_STOP, MARKS, NEXT_ITEM, Phrases, Token, tokens_saying, word_at, words_of
from .verbs import Form, Kind, verb_of


class Link(IntEnum):
    """How firmly a piece is set off from the one before. Of several in a row, the firmest counts."""

    NONE = 0
    AND = 1
    COMMA = 2
    SENTENCE = 3
    THEN = 4


class Relation(Enum):
    WHILE = auto()
    BEFORE = auto()
    AFTER = auto()
    AS_IF = auto()
    NOT = auto()


@dataclass
class Piece:
    link: Link = Link.NONE
    relation: Relation | None = None
    joining: list[Token] = field(default_factory=list)
    """The words that join it to the piece before, without marks."""
    tokens: list[Token] = field(default_factory=list)


_LINKS = Phrases(
    {
        "and, plus, n": Link.AND,
        "but, or, however, though": Link.COMMA,
        "then, after that, after this, after which, afterward, afterwards, followed by, subsequently": Link.THEN,
    }
)
_MARK_LINKS = {COMMA: Link.COMMA, FULL_STOP: Link.SENTENCE, NEXT_ITEM: Link.THEN}
_OPENING_LINKS = Phrases(
    {
        "first, firstly, next, second, secondly, third, thirdly, fourth": Link.THEN,
        "finally, lastly, later, eventually, at the end, at last": Link.THEN,
    }
)
"""These are links only at the start of a piece: "land feet first" has none."""
_RELATIONS = Phrases(
    {
        "while, whilst, meanwhile, all the while": Relation.WHILE,
        "before": Relation.BEFORE,
        "after": Relation.AFTER,
        "as if, as though, like he, like she, like they, like you, like it, because, in order to": Relation.AS_IF,
        "so that": Relation.AS_IF,
        """not, no, with no, so as not to, never, without, w / o, nothing, neither, nor,
        avoid, avoids, avoiding, instead of, rather than,
        don't, dont, do not, doesn't, doesnt, does not, didn't, did not, isn't, is not, won't, will not, shouldn't,
        should not, must not, mustn't, can't, cannot, no longer, no more""": Relation.NOT,
    }
)
_BEFORE_A_PRONOUN = {
    "so": Relation.BEFORE,
    "as": Relation.WHILE,
    "when": Relation.AFTER,
    "once": Relation.AFTER,
}
_AT_THE_SAME_TIME = Phrases({"at the same time, simultaneously": True})
_UNBROKEN = Phrases(
    {
        """now and then, now and again, for a while, a while, next to, back and forth, up and down, down and up,
        side to side, to and fro, round and round, over and over, again and again, hands and knees, bow and arrow,
        yes or no, or so, i'm after""": True
    }
)
_OPENING_TOKENS = 6
"""A piece's verb stands among this many of its first words."""
_LONGEST_SUBJECT = 3
"""Words, as in "his left arm"."""
_DURATION_TOKENS = 2
"""A number and its unit."""


def _starts_a_second_action(piece: Piece, token: Token) -> bool:
    """Whether it is the "holding" of "walk holding a torch"."""
    verb = verb_of(token.word)
    if verb is None or verb.form is not Form.GERUND or not (verb.is_upper_body or verb.kind is Kind.TURN):
        return False
    if not piece.tokens or piece.relation is Relation.NOT:
        return False
    previous = piece.tokens[-1].word
    if previous in BODY_PARTS or (is_small_word(previous) and previous not in ("around", "along")):
        return False
    opening = [verb_of(earlier.word) for earlier in piece.tokens[:_OPENING_TOKENS]]
    return any(earlier and earlier.kind in (Kind.GAIT, Kind.POSTURE) for earlier in opening)


def _is_only_a_subject(tokens: Sequence[Token]) -> bool:
    if not 0 < len(tokens) <= _LONGEST_SUBJECT:
        return False
    *before, noun = words_of(tokens)
    names_someone = noun in PRONOUNS or noun in PLAIN_PEOPLE or noun in BODY_PARTS
    return names_someone and all(word in DETERMINERS or word in ("left", "right", "with") for word in before)


def _is_between_adjectives(piece: Piece, following: str) -> bool:
    """Whether a comma here is that of "a slow, sad walk"."""
    before, last = ["", "", *words_of(piece.tokens[-2:])][-2:]
    opens_a_noun_phrase = before in ("a", "an", "with", "takes", "take")
    return opens_a_noun_phrase and is_adjective(last) and is_adjective(following)


def _keeping_still(tokens: Sequence[Token], index: int) -> tuple[Relation, int] | None:
    """Reads "keeping the arms still" as "not moving the arms"."""
    if word_at(tokens, index) not in ("keep", "keeps", "keeping"):
        return None
    following = words_of(tokens[index + 1 : index + 2 + _LONGEST_SUBJECT])
    return (Relation.NOT, index + 1) if "still" in following and BODY_PARTS.intersection(following) else None


class _Cutter:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self.pieces = [Piece(Link.THEN)]

    def _cut(self, link: Link, joining: Sequence[Token] = (), relation: Relation | None = None) -> None:
        last = self.pieces[-1]
        if last.relation and not last.tokens and link >= Link.COMMA:
            # The word joins nothing, as in "shake the head no" or "jump, and after, sit".
            self._keep_dangling_word()
        if self.pieces[-1].tokens:
            self.pieces.append(Piece())
        piece = self.pieces[-1]
        piece.link = max(piece.link, link)
        piece.joining += joining
        if relation and piece.relation is not Relation.NOT:
            piece.relation = relation

    def _relate(self, joining: Sequence[Token], relation: Relation) -> None:
        piece = self.pieces[-1]
        if relation is Relation.NOT and piece.relation is None and _is_only_a_subject(piece.tokens):
            piece.joining += piece.tokens  # "He does not run" and "arms not moving" are each one piece.
            piece.tokens = []
        self._cut(Link.NONE, joining, relation)

    def _keep_dangling_word(self) -> None:
        last = self.pieces[-1]
        if last.relation is Relation.NOT and last.link is Link.NONE:
            self.pieces.pop()
            self.pieces[-1].tokens += last.joining
        elif last.relation is Relation.NOT:
            last.tokens, last.joining, last.relation = last.joining, [], None

    def _after_a_time(self, index: int) -> int | None:
        """Reads "after 3 seconds" as the length of what came before. Returns the index after it."""
        if word_at(self._tokens, index) != "after":
            return None
        end = index + 1 + _DURATION_TOKENS
        duration = list(self._tokens[index + 1 : end])
        others, measures = split_measures(duration)
        if others or not measures or measures[0].quantity not in ("seconds", "metres", "footsteps"):
            return None
        piece = self.pieces[-1]
        if piece.tokens:  # In "jump after 3 seconds" the wait comes first.
            self.pieces.insert(-1, Piece(piece.link, tokens=tokens_saying("wait") + duration))
            piece.link = Link.THEN
        else:
            is_first = len(self.pieces) == 1
            piece.link = Link.THEN if is_first else Link.COMMA
            piece.tokens = tokens_saying("wait" if is_first else "for") + duration
            self._cut(Link.THEN)
        return end

    def read(self, index: int) -> int:
        """Takes in the word or phrase at this place. Returns the index after it."""
        tokens = self._tokens
        token = tokens[index]
        piece = self.pieces[-1]
        if token.word == COMMA and _is_between_adjectives(piece, word_at(tokens, index + 1)):
            return index + 1
        if token.word in MARKS:
            self._cut(_MARK_LINKS[token.word])
            return index + 1
        if unbroken := _UNBROKEN.at(tokens, index):
            piece.tokens += tokens[index : unbroken[1]]
            return unbroken[1]
        if together := _AT_THE_SAME_TIME.at(tokens, index):
            piece.relation = piece.relation or (Relation.WHILE if len(self.pieces) > 1 else None)
            return together[1]

        link = _LINKS.at(tokens, index) or (None if piece.tokens else _OPENING_LINKS.at(tokens, index))
        if link and not (token.word == "or" and piece.relation is Relation.NOT):
            self._cut(link[0], tokens[index : link[1]])
            return link[1]
        if end := self._after_a_time(index):
            return end
        if relation := _RELATIONS.at(tokens, index) or _keeping_still(tokens, index):
            self._relate(tokens[index : relation[1]], relation[0])
            return relation[1]

        if token.word in _BEFORE_A_PRONOUN and word_at(tokens, index + 1) in PRONOUNS:
            self._cut(Link.NONE, [token], _BEFORE_A_PRONOUN[token.word])
            return index + 1
        if _starts_a_second_action(piece, token):
            self._cut(Link.NONE, relation=Relation.WHILE)
        self.pieces[-1].tokens.append(token)
        return index + 1


def pieces_of(tokens: Sequence[Token]) -> list[Piece]:
    cutter = _Cutter([*tokens, Token.of(FULL_STOP)])
    index = 0
    while index <= len(tokens):
        index = cutter.read(index)
    return [piece for piece in cutter.pieces if piece.tokens]
