"""What an action's measures mean for it: a distance for a gait, an angle for a turn, a count for the rest."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi

from . import directions
from .clauses import Clause
from .lexicon import BODY_PARTS, DETERMINERS
from .measures import Measure, Quantity
from .steps import Step
from .tokens import word_set
from .verbs import Kind

_TRAVELS_WITHOUT_A_GAIT = word_set(
    "jump roll flip cartwheel dive slide dodge lunge push pull dance swim dribble"
)
"""Families that can be given a distance."""
_TURNS_IN_THE_AIR = word_set("jump kick flip")
"""Families that can be given a turn."""
_PARTS_THAT_TURN_ALONE = BODY_PARTS - word_set("body face foot heel leg")
_OWN_TURNS = word_set("body little bit circle turn left right other")
"""After "turn a" or "turn the", any other word is a thing that is turned."""


class Measures:
    """An action's measures, each to be taken once. Those that are left are reported."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.left: list[Measure] = [measure for clause in clauses for measure in clause.measures]

    def take(self, quantity: Quantity) -> float | None:
        is_whole = quantity in ("count", "footsteps")
        for index, measure in enumerate(self.left):
            if measure.quantity == quantity and measure.value and not (is_whole and measure.value % 1):
                return self.left.pop(index).value
        return None

    def take_count(self, quantity: Quantity = "count") -> int | None:
        value = self.take(quantity)
        return None if value is None else int(value)

    def take_seconds(self) -> float | None:
        """Adds "1 minute 30 seconds" up."""
        first = self.take("seconds")
        return None if first is None else first + (self.take("seconds") or 0)


def is_a_turn(clause: Clause) -> bool:
    """Whether the whole body turns, and not "the arms" or "a wheel"."""
    if clause.kind is not Kind.TURN:
        return False
    article, noun = [*clause.after_verb, "", ""][:2]
    turns_a_thing = article in DETERMINERS and noun and noun not in _OWN_TURNS
    return not turns_a_thing and not _PARTS_THAT_TURN_ALONE.intersection(clause.words)


def _round_a_circle(step: Step, words: set[str], measures: Measures) -> Step:
    radius = measures.take("radius")
    laps = measures.take_count()
    if not (radius or laps or step.metres or step.speed or step.pace):
        return step
    turns = laps or 1
    return replace(
        step,
        metres=2 * pi * radius * turns if radius else step.metres,
        bearing=directions.bearing_of(words - {"left", "right", "clockwise", "counterclockwise"}, False),
        degrees=(directions.side_of(words) or 1) * turns * directions.WHOLE_TURN,
    )


def _along_the_floor(step: Step, words: set[str], measures: Measures, has_turned_round: bool) -> Step:
    """The step of a gait, with its way."""
    if directions.is_winding(words):
        return step
    step = replace(
        step,
        metres=measures.take("metres"),
        speed=measures.take("speed"),
        pace=measures.take("pace"),
        footsteps=measures.take_count("footsteps"),
    )
    if directions.is_a_circle(words):
        return _round_a_circle(step, words, measures)
    if step.degrees is None and (angle := measures.take("degrees")):
        return replace(step, bearing=directions.to_the_side(angle, words))
    return replace(step, bearing=directions.bearing_of(words, has_turned_round))


def step_with_quantities(
    base: Clause, turn: Clause | None, words: set[str], measures: Measures, has_turned_round: bool
) -> Step:
    """A step with no text yet. `turn` goes on during the base clause, and `words` are those that say which way."""
    step = Step("", measures.take_seconds())
    if is_a_turn(base):
        return replace(
            step, degrees=directions.turn_of(base, words, measures.take("degrees"), measures.take_count())
        )

    if turn and (base.kind is Kind.GAIT or base.family in _TURNS_IN_THE_AIR):
        turn_words = directions.direction_words(turn.words)
        step = replace(step, degrees=directions.turn_of(turn, turn_words, measures.take("degrees"), None))
    elif base.family in _TURNS_IN_THE_AIR and (angle := measures.take("degrees")):
        step = replace(step, degrees=directions.to_the_side(angle, words))

    if base.kind is Kind.GAIT:
        step = _along_the_floor(step, words, measures, has_turned_round)
    elif base.family in _TRAVELS_WITHOUT_A_GAIT or base.verb is None:
        step = replace(step, metres=measures.take("metres"), speed=measures.take("speed"))
        if step.metres or step.speed:
            step = replace(step, bearing=directions.bearing_of(words, has_turned_round))
    return replace(step, count=measures.take_count())
