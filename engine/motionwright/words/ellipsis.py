"""Actions that leave their verb to the one before: "then faster", "then 2 m to the left", "do it again"."""

from dataclasses import replace

from .clauses import Clause
from .grouping import Action
from .lexicon import BODY_PARTS, DIRECTIONS, PLAIN_PEOPLE, PREPOSITIONS, PRONOUNS, is_modifier, is_small_word
from .links import Relation
from .tokens import Token, tokens_saying, word_set
from .verbs import VERBS, Form

_AGAIN = word_set(
    "again repeat repeats more another same continue continues keep going it that this do does time"
)
_OTHER_SIDE = {"left": "right", "right": "left"}


def _says_only_again(clause: Clause) -> bool:
    return all(word in _AGAIN or word in PRONOUNS or is_small_word(word) for word in clause.words)


def _mirrored(tokens: list[Token]) -> list[Token]:
    return [Token.of(_OTHER_SIDE[token.word]) if token.word in _OTHER_SIDE else token for token in tokens]


def _completed(clause: Clause, earlier: Clause) -> Clause:
    """The clause with the earlier one's verb, and with as much else of it as it does not replace."""
    inherited = replace(clause, verb=earlier.verb, verb_index=earlier.verb_index)
    if _says_only_again(clause):
        kept = [measure for measure in earlier.measures if not clause.has(measure.quantity)]
        if clause.has("pace"):
            kept = [measure for measure in kept if measure.quantity != "pace"]
        return replace(inherited, tokens=earlier.tokens, measures=clause.measures + kept)
    sides = set(clause.words) & _OTHER_SIDE.keys()
    earlier_sides = set(earlier.words) & _OTHER_SIDE.keys()
    if earlier_sides and ("other" in clause.words or (sides and sides != earlier_sides)):
        return replace(inherited, tokens=_mirrored(earlier.tokens))
    up_to_the_verb = earlier.tokens[: earlier.verb_index + 1]
    return replace(inherited, tokens=up_to_the_verb + clause.tokens)


def _leans_on_the_last(clause: Clause) -> bool:
    if clause.relation is Relation.NOT:
        return False
    if _says_only_again(clause):
        return bool(clause.tokens or clause.measures)
    if clause.verb is not None:
        return False
    names_a_side = "other" in clause.words or bool(set(clause.words) & DIRECTIONS)
    only_says_how = all(
        is_modifier(word) or is_small_word(word) or (names_a_side and word in BODY_PARTS)
        for word in clause.words
    )
    return clause.words[0] in PREPOSITIONS or only_says_how


def _with_subject(clause: Clause, subject: list[Token]) -> Clause:
    """ "An old man walks, then sits" is an old man's sitting too."""
    is_third_person = clause.verb is not None and clause.verb.form is Form.THIRD_PERSON
    own = clause.subject
    if not is_third_person or clause.has("count") or (own and own[0].word not in PRONOUNS):
        return clause
    return clause.with_subject(subject)


def _says_how_it_moves(subject: list[Token]) -> bool:
    return any(
        not (is_small_word(word) or word in PLAIN_PEOPLE or word in PRONOUNS)
        for word in (t.word for t in subject)
    )


def _alone(clause: Clause) -> Clause:
    """A first action that is only a quantity: "3 m forward" walks, and "90 degrees left" turns."""
    for quantities, verb in ((("metres", "speed"), "walk"), (("degrees",), "turn"), (("seconds",), "wait")):
        if clause.has(*quantities) and all(
            word in DIRECTIONS or is_small_word(word) for word in clause.words
        ):
            return replace(clause, tokens=tokens_saying(verb) + clause.tokens, verb=VERBS[verb], verb_index=0)
    return clause


def complete(actions: list[Action]) -> None:
    """Gives each action the verb and the subject that it leaves unsaid."""
    earlier: Clause | None = None
    subject: list[Token] = []
    for action in actions:
        main = action.main
        if earlier is None:
            main = _alone(main)
        elif _leans_on_the_last(main):
            main = _completed(main, earlier)
        elif subject:
            main = _with_subject(main, subject)
        if main.subject and not main.is_about_a_part:
            subject = main.subject if _says_how_it_moves(main.subject) else []
        action.main = main
        if main.tokens and main.relation is not Relation.NOT:
            earlier = action.together[-1] if action.together else main
