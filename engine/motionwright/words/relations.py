"""How a clause relates to the main clause of the action before it, judged by their verbs."""

from collections.abc import Sequence

from .clauses import Clause
from .links import Link
from .tokens import word_set
from .verbs import Form, Kind, verb_of

_DESCRIPTION_WORDS = 18
"""A prompt of this many words, in clauses of at least the next length, describes its actions phase by phase."""
_DESCRIPTION_CLAUSE_WORDS = 3.5
_ENDS_A_MOVE = word_set("to down up over into toward towards away off")
"""After "walk to the door" or "sit down", an "and" means "and then"."""
_ONE_MOVEMENT = {
    ("crouch", "walk"),
    ("crouch", "sneak"),
    ("jump", "spin"),
    ("jump", "turn"),
    ("jump", "kick"),
    ("fall", "lie"),
    ("lie", "lie"),
    ("fall", "fall"),
    ("aim", "shoot"),
}
"""Pairs of families that are one action when "and" joins them."""
_ENDINGS = word_set("land return recover settle finish end regain")
"""Verbs for the last phase of the action before, which the model makes unasked."""
_MINOR_VERBS = word_set("pause hold drag sway bounce pivot smile balance stay freeze move")
"""In a description these tell how another action is done."""
_STAYS_DOWN = word_set("sit kneel lie fall crouch crawl")
"""After these families, to rise is an action. After a squat or a bow it is the second half."""
_ALL_THE_TIME = word_set("each every then often sometimes occasionally throughout constantly continuously")
"""Inside a clause, "then" is that of "now and then"."""


def is_a_description(clauses: Sequence[Clause]) -> bool:
    words = sum(len(clause.tokens) for clause in clauses)
    is_wordy = words >= _DESCRIPTION_CLAUSE_WORDS * len(clauses)
    return words >= _DESCRIPTION_WORDS and (is_wordy or any(clause.is_about_a_part for clause in clauses))


def _can_be_kept_up(clause: Clause) -> bool:
    """Whether it is a gait or a posture with no end of its own."""
    has_an_end = clause.has("metres", "footsteps", "seconds") or _ENDS_A_MOVE.intersection(
        clause.after_verb[:2]
    )
    return clause.kind in (Kind.GAIT, Kind.POSTURE) and not has_an_end


def is_a_participle(clause: Clause, main: Clause) -> bool:
    """Whether it is the "waving" of "jog, waving". In "jogging, waving" or "jump, keep running" it is no such thing."""
    if clause.verb is None or clause.verb.form not in (Form.GERUND, Form.PAST) or clause.subject:
        return False
    if any(map(verb_of, clause.words[: clause.verb_index])):
        return False
    return main.verb is None or main.verb.form is not clause.verb.form


def takes_the_lead(clause: Clause, main: Clause) -> bool:
    """Whether the clause is a description's action, which "standing upright" or "he bends his knees" led up to."""
    if clause.kind is Kind.HEAD or (clause.verb and clause.verb.form is Form.GERUND and not clause.subject):
        return False
    is_standing = main.family == "stand" and not main.has("seconds") and "idle" not in main.words
    return main.kind in (Kind.PHASE, Kind.LIGHT, None) or is_standing


def is_a_phase(clause: Clause, main: Clause, in_a_description: bool) -> bool:
    """Whether the clause tells part of the main one's action over again."""
    if clause.verb is None:
        return False
    if clause.verb.lemma in _ENDINGS:
        return in_a_description or clause.verb.lemma == "land"
    if not in_a_description or clause.measures:
        return False
    if clause.is_about_a_part or _ALL_THE_TIME.intersection(clause.words):
        return True
    if main.family == "stop" or (clause.link is Link.THEN and main.kind in (Kind.GAIT, Kind.POSTURE)):
        return False
    if clause.family == "crouch" and main.kind is Kind.GAIT and _can_be_kept_up(main):
        return True
    if clause.family in ("rise", "stand") and clause.verb.lemma not in _MINOR_VERBS:
        return main.family not in _STAYS_DOWN and main.kind is not Kind.GAIT
    is_minor = clause.kind in (Kind.PHASE, Kind.LIGHT) or clause.verb.lemma in _MINOR_VERBS
    return is_minor or (clause.family == main.family and clause.link is not Link.THEN)


def is_simultaneous(clause: Clause, main: Clause, in_a_description: bool, is_last_of_a_list: bool) -> bool:
    if is_a_participle(clause, main) and clause.link is not Link.SENTENCE:
        return True
    is_a_gesture = clause.kind in (Kind.ARMS, Kind.HEAD, Kind.PHASE)
    if in_a_description and (clause.kind is Kind.HEAD or (is_a_gesture and _can_be_kept_up(main))):
        return True
    are_both_gerunds = all(each.verb and each.verb.form is Form.GERUND for each in (main, clause))
    if clause.link is not Link.AND:  # "Sitting, eating."
        return clause.link is Link.COMMA and are_both_gerunds and is_a_gesture and _can_be_kept_up(main)
    if main.family == "hold" or ((main.family, clause.family) in _ONE_MOVEMENT and not main.measures):
        return True
    if main.kind is Kind.PHASE and not main.measures:  # "Bend down and pick it up."
        return is_a_gesture or clause.family in ("pick", "put")
    if Kind.HEAD in (main.kind, clause.kind) and is_a_gesture and not (main.verb and main.verb.is_whole_body):
        return True
    return is_a_gesture and _can_be_kept_up(main) and not is_last_of_a_list
