"""Which clauses are actions of their own, which happen at once, and which only add to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from . import relations
from .clauses import Clause
from .links import Link, Relation
from .verbs import Form, Kind

_IN_TIME = (Relation.WHILE, Relation.BEFORE, Relation.AFTER)
_SHORTEST_LIST = 3
"""In a list this long, a lone unknown word is taken to be an action like the others."""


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
        """Whether it is only "for ten seconds", "the man" or "do not run" so far."""
        return self.main.is_detail or self.main.relation is Relation.NOT or self.main.is_only_a_subject

    def hand_over_to(self, clause: Clause) -> None:
        """Makes the clause the main one, and the one that was so far a detail."""
        earlier = self.main
        if earlier.is_only_a_subject:
            clause = clause.with_subject([token for token in earlier.tokens if token.word != "first"])
            earlier = replace(earlier, tokens=[])
        aside = self.negated if earlier.relation is Relation.NOT else self.details
        aside.append(earlier)
        self.main = replace(clause, link=earlier.link)


class _Grouper:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.actions: list[Action] = []
        self._is_description = relations.is_a_description(clauses)
        items = sum(not clause.is_detail and clause.link is not Link.NONE for clause in clauses)
        self._is_list = items >= _SHORTEST_LIST
        self._waiting: Relation | None = None
        """The relation of an opening clause, such as "before you jump", to the main one that is yet to come."""

    def add(self, clause: Clause) -> None:
        opens_a_sentence = clause.link >= Link.SENTENCE and clause.verb is not None and bool(clause.joining)
        is_fronted = opens_a_sentence and clause.relation in _IN_TIME
        if not self.actions or is_fronted:
            self._start(clause)
        else:
            self._add_after(self.actions[-1], clause)
        if is_fronted:
            self._waiting = clause.relation
        self.actions[-1].quantities.update(measure.quantity for measure in clause.measures)

    def _start(self, clause: Clause, before_the_last: bool = False) -> None:
        self.actions.insert(len(self.actions) - before_the_last, Action(clause))
        self._waiting = None

    def _add_after(self, current: Action, clause: Clause) -> None:
        comes_next = clause.link is Link.THEN and not current.main.is_only_a_subject
        if clause.relation is Relation.NOT and comes_next:
            self._start(clause)
        elif clause.relation is Relation.NOT:
            current.negated.append(clause)
        elif current.lacks_a_verb and not (clause.is_detail or comes_next):
            current.hand_over_to(clause)
        elif self._waiting is Relation.WHILE and not clause.is_detail:
            current.together.append(clause)
            self._waiting = None
        elif self._waiting and not clause.is_detail:
            self._start(clause, before_the_last=self._waiting is Relation.BEFORE)
        elif relations.is_a_phase(clause, current.main, self._is_description):
            current.details.append(clause)
        elif clause.relation:
            self._add_related(current, clause)
        else:
            self._add_unrelated(current, clause)

    def _add_related(self, current: Action, clause: Clause) -> None:
        is_an_unknown_gerund = clause.verb is None and any(word.endswith("ing") for word in clause.words[:1])
        is_an_action = (clause.verb is not None or is_an_unknown_gerund) and not clause.is_detail
        if clause.relation is Relation.AS_IF or not is_an_action:
            current.details.append(clause)
        elif clause.relation is Relation.WHILE:
            current.together.append(clause)
        else:
            self._start(clause, before_the_last=clause.relation is Relation.AFTER)

    def _add_unrelated(self, current: Action, clause: Clause) -> None:
        main = current.main
        repeats_a_quantity = clause.has(*current.quantities) and clause.family in (None, "step")
        is_last_of_a_list = main.link is Link.COMMA and len(self.actions) > 1
        if clause.link is Link.THEN or repeats_a_quantity:
            self._start(clause)
        elif not self._is_an_action(clause, main):
            current.details.append(clause)
        elif self._is_description and relations.takes_the_lead(clause, main):
            current.hand_over_to(clause)
        elif relations.is_simultaneous(clause, main, self._is_description, is_last_of_a_list):
            current.together.append(clause)
        else:
            self._start(clause)

    def _is_an_action(self, clause: Clause, main: Clause) -> bool:
        if clause.is_detail:
            return False
        if clause.verb is None:
            is_one_of_a_list = self._is_list and clause.link is Link.COMMA and len(clause.tokens) == 1
            stands_alone = clause.has_an_object or is_one_of_a_list or clause.link is Link.SENTENCE
            return stands_alone and not self._is_description
        is_about_strides = clause.verb.lemma in ("step", "stride", "pace") and clause.verb_index > 0
        if is_about_strides and main.kind is Kind.GAIT and not clause.measures:
            return False  # "Walk, long strides."
        only_describes = clause.kind is Kind.PHASE or clause.verb.form is Form.PAST
        return not (only_describes and relations.is_a_participle(clause, main))


def actions_of(clauses: Sequence[Clause]) -> list[Action]:
    """The actions, in the order in which they happen."""
    grouper = _Grouper(clauses)
    for clause in clauses:
        grouper.add(clause)
    return grouper.actions
