"""Which clauses are actions of their own, which happen at once, and which only add to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .clauses import Clause
from .links import Link, Relation
from .tokens import word_set
from .verbs import Form, Kind

_DESCRIPTION_WORDS = 20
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


@dataclass
class Action:
    main: Clause
    together: list[Clause] = field(default_factory=list)
    """Other actions that go on at the same time."""
    details: list[Clause] = field(default_factory=list)
    negated: list[Clause] = field(default_factory=list)
    quantities: set[str] = field(default_factory=set)
    """Those that its clauses have given so far."""

    @property
    def clauses(self) -> list[Clause]:
        return [self.main, *self.together, *self.details, *self.negated]

    @property
    def lacks_a_verb(self) -> bool:
        """Whether it is only "for ten seconds" or "the man" so far."""
        return self.main.is_detail or self.main.relation is Relation.NOT or self.main.is_only_a_subject


def _is_a_description(clauses: Sequence[Clause]) -> bool:
    words = sum(len(clause.tokens) for clause in clauses)
    return words >= _DESCRIPTION_WORDS and words >= _DESCRIPTION_CLAUSE_WORDS * len(clauses)


def _can_be_kept_up(clause: Clause) -> bool:
    """Whether it is a gait or a posture with no end of its own."""
    has_an_end = clause.has("metres", "footsteps", "seconds") or _ENDS_A_MOVE.intersection(clause.after_verb)
    return clause.kind in (Kind.GAIT, Kind.POSTURE) and not has_an_end


def _is_a_participle(clause: Clause, main: Clause) -> bool:
    """Whether it is the "waving" of "jog, waving". In "jogging, waving" it is an item of a list."""
    if clause.verb is None or clause.verb.form not in (Form.GERUND, Form.PAST) or clause.subject:
        return False
    if clause.verb_index and clause.words[0] in ("get", "gets", "start", "starts", "begin", "begins"):
        return False
    return main.verb is None or main.verb.form is not clause.verb.form


class _Grouper:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.actions: list[Action] = []
        self._is_description = _is_a_description(clauses)
        self._is_list = sum(not clause.is_detail and clause.link is not Link.NONE for clause in clauses) > 2
        self._waiting: Relation | None = None
        """The relation of an opening clause, such as "before you jump", to the main one that is yet to come."""

    def add(self, clause: Clause) -> None:
        current = self.actions[-1] if self.actions else None
        opens = current is None or clause.link is Link.THEN
        is_fronted = clause.link >= Link.SENTENCE and clause.verb is not None
        if current is None:
            self._start(clause)
        elif clause.relation is Relation.NOT:
            self._start(clause) if opens and not current.main.is_only_a_subject else current.negated.append(
                clause
            )
        elif current.lacks_a_verb and not (
            clause.is_detail or (opens and not current.main.is_only_a_subject)
        ):
            self._take_over(current, clause)
        elif is_fronted and clause.relation and clause.joining:
            self._start(clause)
        elif self._waiting and not clause.is_detail:
            self._complete_fronted(current, clause)
        elif clause.relation:
            self._add_related(current, clause)
        else:
            self._add_unrelated(current, clause)

        if (
            is_fronted
            and clause.relation in (Relation.WHILE, Relation.BEFORE, Relation.AFTER)
            and clause.joining
        ):
            self._waiting = clause.relation
        self.actions[-1].quantities.update(measure.quantity for measure in clause.measures)

    def _start(self, clause: Clause, before_the_last: bool = False) -> None:
        self.actions.insert(len(self.actions) - before_the_last, Action(clause))
        self._waiting = None

    def _take_over(self, current: Action, clause: Clause) -> None:
        """Makes the clause the action's main one, and the one that was so far a detail."""
        earlier = current.main
        if earlier.is_only_a_subject:
            subject = [token for token in earlier.tokens if token.word != "first"]
            clause = clause.with_subject(subject)
            earlier = replace(earlier, tokens=[])
        (current.negated if earlier.relation is Relation.NOT else current.details).append(earlier)
        current.main = replace(clause, link=earlier.link)

    def _complete_fronted(self, current: Action, clause: Clause) -> None:
        if self._waiting is Relation.WHILE:
            current.together.append(clause)
            self._waiting = None
        else:
            self._start(clause, before_the_last=self._waiting is Relation.BEFORE)

    def _add_related(self, current: Action, clause: Clause) -> None:
        is_a_gerund = clause.verb is None and any(word.endswith("ing") for word in clause.words[:1])
        is_an_action = (clause.verb is not None or is_a_gerund) and not clause.is_detail
        if clause.relation is Relation.AS_IF or not is_an_action or self._is_a_phase(current, clause):
            current.details.append(clause)
        elif clause.relation is Relation.WHILE:
            current.together.append(clause)
        else:
            self._start(clause, before_the_last=clause.relation is Relation.AFTER)

    def _is_a_phase(self, current: Action, clause: Clause) -> bool:
        """Whether it tells part of the current action over again."""
        if clause.verb is None:
            return False
        if clause.verb.lemma in _ENDINGS:
            return self._is_description or clause.verb.lemma == "land"
        if not self._is_description:
            return False
        if clause.is_about_a_part:
            return True
        if clause.link is Link.THEN and current.main.kind in (Kind.GAIT, Kind.POSTURE):
            return False
        return clause.kind in (Kind.PHASE, Kind.LIGHT) or clause.family == current.main.family

    def _add_unrelated(self, current: Action, clause: Clause) -> None:
        main = current.main
        repeats_a_quantity = clause.has(*current.quantities) and (
            clause.verb is None or clause.family == "step"
        )
        if self._is_a_phase(current, clause):
            current.details.append(clause)
        elif clause.link is Link.THEN or repeats_a_quantity:
            self._start(clause)
        elif not self._is_an_action(clause, main):
            current.details.append(clause)
        elif self._is_description and main.kind in (Kind.PHASE, Kind.LIGHT, None):
            self._take_over(current, clause)
        elif self._is_simultaneous(clause, main):
            current.together.append(clause)
        else:
            self._start(clause)

    def _is_an_action(self, clause: Clause, main: Clause) -> bool:
        if clause.is_detail:
            return False
        if clause.verb is None:
            is_one_of_a_list = self._is_list and clause.link is Link.COMMA and len(clause.tokens) == 1
            is_a_sentence = clause.link is Link.SENTENCE
            return not self._is_description and (clause.has_an_object or is_one_of_a_list or is_a_sentence)
        is_about_strides = clause.verb.lemma in ("step", "stride", "pace") and clause.verb_index > 0
        if is_about_strides and main.kind is Kind.GAIT and not clause.measures:
            return False  # "Walk, long strides."
        return not (
            _is_a_participle(clause, main) and (clause.kind is Kind.PHASE or clause.verb.form is Form.PAST)
        )

    def _is_simultaneous(self, clause: Clause, main: Clause) -> bool:
        if _is_a_participle(clause, main) and clause.link is not Link.SENTENCE:
            return True
        is_a_gesture = clause.kind in (Kind.ARMS, Kind.HEAD, Kind.PHASE)
        if self._is_description and clause.kind is Kind.HEAD:
            return True
        if clause.link is not Link.AND:
            return False
        if (main.family, clause.family) in _ONE_MOVEMENT and not main.measures:
            return True
        leads_into_it = main.kind is Kind.PHASE and (is_a_gesture or clause.family in ("pick", "put"))
        if (leads_into_it and not main.measures) or main.family == "hold":
            return True
        if (
            Kind.HEAD in (main.kind, clause.kind)
            and is_a_gesture
            and not (main.verb and main.verb.is_whole_body)
        ):
            return True
        is_last_of_a_list = main.link is Link.COMMA and len(self.actions) > 1
        return is_a_gesture and _can_be_kept_up(main) and not is_last_of_a_list


def actions_of(clauses: Sequence[Clause]) -> list[Action]:
    """The actions, in the order in which they happen."""
    grouper = _Grouper(clauses)
    for clause in clauses:
        grouper.add(clause)
    return grouper.actions
