"""One action's clauses as a `Step`: its text, its layers and its quantities."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi

from . import directions
from .clauses import Clause
from .grouping import Action
from .lexicon import ARM_PARTS, BODY_PARTS, DETERMINERS, HEAD_PARTS, is_modifier
from .links import Link, Relation
from .measures import Measure, Quantity
from .negation import STANDING_STILL, left_out_note, restraint_of
from .notes import listing, typo_notes
from .numbers import in_words
from .spelling import Vocabulary
from .steps import Layer, Step
from .tokens import tokens_saying, word_set
from .verbs import HEAD_GESTURES, Kind
from .wording import prompt_of, with_known_manner

_TRAVELS_ONCE = word_set("jump roll flip cartwheel dive slide dodge lunge push pull dance swim dribble")
"""Families that are no gaits, but can be given a distance."""
_TURNS_IN_PASSING = word_set("jump kick flip")
"""Families that can be given a turn."""
_NEEDS_ITS_ARMS = word_set("crawl push-up plank handstand cartwheel roll flip climb swim burpee fall")
"""Families over which no layer is laid. The model is asked for both actions instead."""


class _Quantities:
    """An action's measures. Those that nothing takes are reported."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.left = [measure for clause in clauses for measure in clause.measures]

    def take(self, quantity: Quantity, among: Sequence[Measure] | None = None) -> float | None:
        for measure in self.left if among is None else among:
            if measure.quantity == quantity and measure in self.left and measure.value:
                self.left.remove(measure)
                return measure.value
        return None

    def take_whole(self, quantity: Quantity, among: Sequence[Measure] | None = None) -> int | None:
        candidates = self.left if among is None else among
        value = self.take(quantity, [measure for measure in candidates if measure.value % 1 == 0])
        return None if value is None else int(value)

    def take_sum(self, quantity: Quantity) -> float | None:
        """Adds "1 minute 30 seconds" up."""
        first = self.take(quantity)
        return None if first is None else first + (self.take(quantity) or 0)


def _is_a_gesture(clause: Clause) -> bool:
    """Whether the upper body can do it alone. An unknown verb is taken to be such."""
    if clause.kind in (Kind.PHASE, Kind.LIGHT):
        return bool(set(clause.after_verb) & (ARM_PARTS | HEAD_PARTS))
    return clause.verb is None or clause.verb.is_upper_body


def _base_and_others(action: Action) -> tuple[Clause, list[Clause]]:
    """The clause that the legs follow, and the others that go on with it."""
    clauses = [action.main, *action.together]
    gaits = [clause for clause in clauses if clause.kind is Kind.GAIT]
    whole_body = [clause for clause in clauses if not _is_a_gesture(clause)]
    base = (gaits or whole_body or clauses)[0]
    others = [clause for clause in clauses if clause is not base]
    joined = [
        replace(clause, link=Link.NONE, joining=tokens_saying("and")) if clause is action.main else clause
        for clause in others
    ]
    return base, joined


def _is_laid_over(base: Clause, clause: Clause) -> bool:
    """Whether the clause becomes a layer. The model does any gesture standing, so "stand and wave" needs none."""
    if clause.family in HEAD_GESTURES:
        return True
    if not _is_a_gesture(clause) or base.family in _NEEDS_ITS_ARMS or base.kind in (Kind.PHASE, Kind.LIGHT):
        return False
    return not _is_a_gesture(base) and (base.family != "stand" or clause.has("count"))


def _layer_of(clause: Clause, quantities: _Quantities, vocabulary: Vocabulary) -> tuple[Layer, list[str]]:
    own_words = replace(clause, tokens=clause.tokens[len(clause.subject) :])
    text, no_room = prompt_of(own_words, [], vocabulary)
    return Layer(text, count=quantities.take_whole("count", clause.measures)), no_room


def _is_a_turn(clause: Clause) -> bool:
    """Whether the whole body turns, and not "the arms" or "a wheel"."""
    if clause.kind is not Kind.TURN:
        return False
    following = clause.after_verb
    has_an_object = len(following) > 1 and following[0] in DETERMINERS and following[1] not in _OWN_TURN
    return not has_an_object and not set(clause.words) & (
        BODY_PARTS - {"body", "face", "foot", "heel", "leg"}
    )


_OWN_TURN = word_set("body little bit circle turn left right other")


def _with_travel(step: Step, words: set[str], quantities: _Quantities, has_turned_round: bool) -> Step:
    """The step of a gait, with its way along the floor."""
    if directions.is_winding(words):
        return step
    step = replace(
        step,
        metres=quantities.take("metres"),
        speed=quantities.take("speed"),
        pace=quantities.take("pace"),
        footsteps=quantities.take_whole("footsteps"),
    )
    side = directions.side_of(words)
    if directions.is_a_circle(words):
        radius = quantities.take("radius")
        laps = quantities.take_whole("count")
        if not (radius or laps or step.metres or step.speed):
            return step
        metres = 2 * pi * radius * (laps or 1) if radius else step.metres
        bearing = directions.bearing_of(words - {"left", "right", "clockwise", "counterclockwise"}, False)
        return replace(step, metres=metres, bearing=bearing, degrees=(side or 1) * (laps or 1) * 360.0)
    if step.degrees is None and (angle := quantities.take("degrees")):
        return replace(step, bearing=side * abs(angle) if side else angle)
    return replace(step, bearing=directions.bearing_of(words, has_turned_round))


def _as_said_to_the_model(base: Clause, step: Step, has_turned_round: bool) -> Clause:
    """The base clause, with the few words that a quantity or the action before it changes."""
    tokens = base.tokens
    if has_turned_round and step.bearing == 0:
        tokens = [token for token in tokens if token.word != "back"]
    if step.footsteps:
        place = next((index for index, token in enumerate(tokens) if token.word.startswith("step")), None)
        if place is not None:
            while place and is_modifier(tokens[place - 1].word):
                place -= 1
            tokens = [*tokens[:place], *tokens_saying(in_words(step.footsteps)), *tokens[place:]]
    if base.family == "stop" and any(word.endswith("ing") for word in base.after_verb[:1]):
        tokens = tokens_saying("stop and stand still")
    return replace(base, tokens=tokens)


def _with_pace_in_words(base: Clause, quantities: _Quantities) -> Clause:
    """Only a gait has a speed to compare with, so any other action is just fast or slow."""
    pace = quantities.take("pace")
    if pace is None:
        return base
    return replace(base, tokens=base.tokens + tokens_saying("fast" if pace > 1 else "slowly"))


def _with_quantities(
    base: Clause, others: list[Clause], details: list[Clause], quantities: _Quantities, has_turned_round: bool
) -> tuple[Step, Clause, list[Clause]]:
    """A step with no text yet, and the clauses that are still to be put into words."""
    step = Step("", quantities.take_sum("seconds"))
    own_words = [
        word
        for clause in (base, *details)
        if not clause.is_about_a_part or clause is base
        for word in clause.words
    ]
    words = directions.direction_words(own_words)

    if _is_a_turn(base):
        degrees = directions.turn_of(base, words, quantities.take("degrees"), quantities.take_whole("count"))
        if degrees:
            text = directions.turning_prompt(degrees, directions.manner_of_turn(base))
            base = replace(base, tokens=tokens_saying(text))
        return replace(step, degrees=degrees), _with_pace_in_words(base, quantities), others

    turn = next(filter(_is_a_turn, others), None)
    if turn and (base.kind is Kind.GAIT or base.family in _TURNS_IN_PASSING):
        turn_words = directions.direction_words(turn.words)
        degrees = directions.turn_of(turn, turn_words, quantities.take("degrees"), None)
        step = replace(step, degrees=degrees)
        if degrees and base.kind is Kind.GAIT:
            others = [clause for clause in others if clause is not turn]

    if base.kind is Kind.GAIT:
        step = _with_travel(step, words, quantities, has_turned_round)
    elif base.family in _TRAVELS_ONCE or base.verb is None:
        step = replace(step, metres=quantities.take("metres"), speed=quantities.take("speed"))
        if step.metres or step.speed:
            step = replace(step, bearing=directions.bearing_of(words, has_turned_round))
    if base.family in _TURNS_IN_PASSING and (angle := quantities.take("degrees")):
        degrees = (directions.side_of(words) or 1) * angle
        step = replace(step, degrees=degrees)
        base = replace(base, tokens=base.tokens + tokens_saying(f"and {directions.turning_prompt(degrees)}"))
    step = replace(step, count=quantities.take_whole("count"))
    return step, _with_pace_in_words(_as_said_to_the_model(base, step, has_turned_round), quantities), others


def step_of(action: Action, has_turned_round: bool, vocabulary: Vocabulary) -> tuple[Step, Clause]:
    """The step, and the clause that its legs follow."""
    negated = list(action.negated)
    if action.main.relation is Relation.NOT:
        negated.insert(0, action.main)
    base, others = _base_and_others(action)
    if base.relation is Relation.NOT or (negated and action.lacks_a_verb):
        base = replace(base, tokens=tokens_saying(STANDING_STILL), verb=None, measures=base.measures)
    quantities = _Quantities([base, *others, *action.details])

    layers = []
    no_room = []
    for clause in others:
        if _is_laid_over(base, clause):
            layer, cut_off = _layer_of(clause, quantities, vocabulary)
            layers.append(layer)
            no_room += cut_off
    others = [clause for clause in others if not _is_laid_over(base, clause)]

    notes = []
    details = list(action.details)
    for clause in negated:
        restraint = restraint_of(clause)
        if restraint.layer:
            layers.append(restraint.layer)
        elif restraint.words:
            base = replace(base, tokens=base.tokens + tokens_saying(restraint.words))
        elif clause.words != ["move"]:
            notes.append(left_out_note(clause))
        if clause is not action.main:
            quantities.left += [measure for measure in clause.measures if measure.quantity == "seconds"]

    base = with_known_manner(base, vocabulary)
    step, worded, others = _with_quantities(base, others, details, quantities, has_turned_round)
    prompt, cut_off = prompt_of(worded, [*others, *details], vocabulary)

    unused = [phrase for clause in action.clauses for phrase in clause.unused]
    notes += typo_notes(token for clause in action.clauses for token in clause.typed)
    notes += listing("Not used", [*unused, *(measure.text for measure in quantities.left)])
    notes += listing("Too long for the model, and left out", no_room + cut_off)
    return replace(step, prompt=prompt, layers=tuple(layers), notes=tuple(notes)), base
