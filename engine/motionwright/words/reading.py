"""One action's clauses as a `Step`: its text, its layers and its notes."""

from collections.abc import Sequence
from dataclasses import replace

from . import directions
from .clauses import Clause
from .grouping import Action
from .lexicon import ARM_PARTS, HEAD_PARTS, LEG_PARTS, PRONOUNS, is_adjective
from .links import Link, Relation
from .negation import STANDING_STILL, left_out_note, restraint_of
from .notes import listing
from .numbers import in_words
from .quantities import Measures, is_a_turn, step_with_quantities
from .spelling import Vocabulary
from .steps import Layer, Step
from .tokens import Token, tokens_saying
from .verbs import HEAD_GESTURES, NEEDS_ITS_ARMS, Kind
from .wording import prompt_of, with_known_manner

_MOST_GESTURES = 3
"""One for each arm and one for the head. More would only cover each other."""


def _is_a_gesture(clause: Clause) -> bool:
    """Whether the upper body can do it alone. An unknown verb is taken to be such."""
    if clause.kind in (Kind.PHASE, Kind.LIGHT):
        return bool(set(clause.after_verb) & (ARM_PARTS | HEAD_PARTS))
    is_of_the_legs = bool(LEG_PARTS.intersection(clause.after_verb[:2]))
    return not is_of_the_legs and (clause.verb is None or clause.verb.is_upper_body)


def _base_and_others(action: Action) -> tuple[Clause, list[Clause]]:
    """The clause that the legs follow, and the others that go on with it."""
    main = action.main
    clauses = [main, *action.together]
    gaits = [clause for clause in clauses if clause.kind is Kind.GAIT]
    whole_body = [clause for clause in clauses if not _is_a_gesture(clause)]
    base = (gaits or whole_body or clauses)[0]
    if base is main or main.relation is Relation.NOT:
        return main, action.together
    # The subject goes with the legs: in "a zombie waves while walking" it is a zombie's walk.
    subject = [] if base.subject and base.words[0] not in PRONOUNS else main.subject
    main_alone = replace(main.without(subject), link=Link.NONE, joining=tokens_saying("and"))
    others = [main_alone, *(clause for clause in action.together if clause is not base)]
    return base.with_subject(subject) if subject else base, others


def _is_laid_over(base: Clause, clause: Clause) -> bool:
    """Whether the clause becomes a layer. The model does any gesture standing, so "stand and wave" needs none."""
    if not clause.tokens:
        return False
    if clause.family in HEAD_GESTURES:
        return True
    if not _is_a_gesture(clause) or base.family in NEEDS_ITS_ARMS or base.kind in (Kind.PHASE, Kind.LIGHT):
        return False
    return not _is_a_gesture(base) and (base.family != "stand" or clause.has("count"))


def _with_footsteps_in_words(tokens: list[Token], count: int) -> list[Token]:
    """ "Take small steps" as "take four small steps"."""
    place = next((index for index, token in enumerate(tokens) if token.word.startswith("step")), None)
    if place is None:
        return tokens
    while place and is_adjective(tokens[place - 1].word):
        place -= 1
    return [*tokens[:place], *tokens_saying(in_words(count)), *tokens[place:]]


def _base_tokens(base: Clause, step: Step, names_its_turn: bool, has_turned_round: bool) -> list[Token]:
    """The base clause's words, with the few that a quantity or the action before it changes."""
    if step.degrees and is_a_turn(base):
        return base.subject + tokens_saying(
            directions.turning_prompt(step.degrees, directions.manner_of_turn(base))
        )
    if step.degrees and base.kind is not Kind.GAIT and not names_its_turn:
        return base.tokens + tokens_saying(f"and {directions.turning_prompt(step.degrees)}")
    if step.footsteps:
        return _with_footsteps_in_words(base.tokens, step.footsteps)
    if has_turned_round and step.bearing == 0:
        return [token for token in base.tokens if token.word != "back"]
    if base.words == ["hold"]:  # "Squat, and hold for 2 seconds."
        return tokens_saying("hold still")
    if base.family == "stop" and len(base.after_verb) == 1 and base.after_verb[0].endswith("ing"):
        return base.tokens[: base.verb_index] + tokens_saying("stop and stand still")
    return base.tokens


def _way_words(base: Clause, details: Sequence[Clause]) -> set[str]:
    """The words that may say which way the body goes. "Arms swinging back" does not."""
    clauses = [base, *(clause for clause in details if clause.verb is None and not clause.is_about_a_part)]
    return directions.direction_words([word for clause in clauses for word in clause.words])


class _Reader:
    def __init__(self, action: Action, vocabulary: Vocabulary) -> None:
        self._action = action
        self._vocabulary = vocabulary
        self.base, self._others = _base_and_others(action)
        self._negated = action.negated
        self._details = action.details
        if self.base.relation is Relation.NOT:
            self._negated = [self.base, *self._negated]
            self._stand_still(replace(self.base, measures=[]))
        elif self._negated and action.lacks_a_verb:
            if not action.main.is_only_a_subject:
                self._details = [replace(self.base, link=Link.COMMA, measures=[]), *self._details]
            self._stand_still(self.base)
        self._layers: list[Layer] = []
        self._notes: list[str] = []
        self._unused = [phrase for clause in action.clauses for phrase in clause.unused]
        self._no_room: list[str] = []

    def _stand_still(self, clause: Clause) -> None:
        self.base = replace(
            clause, tokens=tokens_saying(STANDING_STILL), verb=None, verb_index=0, relation=None
        )

    def _lay_gestures_over(self) -> list[Clause]:
        """Makes layers of the gestures. Returns them as clauses, with the measures that they did not take."""
        gestures = [clause for clause in self._others if _is_laid_over(self.base, clause)]
        self._others = [clause for clause in self._others if not _is_laid_over(self.base, clause)]
        self._no_room += [clause.text for clause in gestures[_MOST_GESTURES:]]
        for index, clause in enumerate(gestures[:_MOST_GESTURES]):
            text, cut_off = prompt_of(clause, [], self._vocabulary)
            measures = Measures([clause])
            self._layers.append(Layer(text, count=measures.take_count()))
            self._no_room += cut_off
            gestures[index] = replace(clause, measures=measures.left)
        return gestures

    def _apply_negations(self) -> list[Clause]:
        """Keeps the named parts still, and notes the rest. Returns the clauses with only their lengths."""
        for clause in self._negated:
            restraint = restraint_of(clause)
            if restraint.layer:
                self._layers.append(restraint.layer)
            elif restraint.words and not self.base.text.endswith(restraint.words):
                self.base = replace(self.base, tokens=self.base.tokens + tokens_saying(restraint.words))
            elif clause.words != ["move"] or self.base.text != STANDING_STILL:
                self._notes.append(left_out_note(clause))
        return [
            replace(
                clause, measures=[measure for measure in clause.measures if measure.quantity == "seconds"]
            )
            for clause in self._negated
        ]

    def step(self, has_turned_round: bool) -> Step:
        taken_out = [*self._lay_gestures_over(), *self._apply_negations()]
        base = with_known_manner(self.base, self._vocabulary)
        others = self._others
        measures = Measures([base, *others, *self._details, *taken_out])
        turn = next(filter(is_a_turn, others), None)
        step = step_with_quantities(base, turn, _way_words(base, self._details), measures, has_turned_round)

        if turn and step.degrees and base.kind is Kind.GAIT:  # The route makes the turn.
            others = [clause for clause in others if clause is not turn]
            self._unused += filter(None, [" ".join(directions.manner_of_turn(turn))])
        tokens = _base_tokens(base, step, turn is not None, has_turned_round)
        if pace := measures.take("pace"):  # Only a gait has a speed to compare with.
            tokens = tokens + tokens_saying("fast" if pace > 1 else "slowly")
        prompt, cut_off = prompt_of(replace(base, tokens=tokens), [*others, *self._details], self._vocabulary)

        notes = [
            *self._notes,
            *(token.note for clause in self._action.clauses for token in clause.typed if token.note),
            *listing("Not used", [*self._unused, *(measure.text for measure in measures.left)]),
            *listing("Too long for the model, and left out", self._no_room + cut_off),
        ]
        layers = tuple(dict.fromkeys(self._layers))
        return replace(step, prompt=prompt, reading=prompt, layers=layers, notes=tuple(dict.fromkeys(notes)))


def step_of(action: Action, has_turned_round: bool, vocabulary: Vocabulary) -> tuple[Step, Clause]:
    """The step, and the clause that its legs follow."""
    reader = _Reader(action, vocabulary)
    return reader.step(has_turned_round), reader.base
