"""How long a step takes, from its distance, its turn or its count, or else from the actions that are like it."""

from math import sqrt

from ..catalogue.lengths import usual_seconds
from ..sampling.model import TextModel
from ..words.clauses import first_clause
from ..words.steps import Step
from ..words.verbs import Kind
from .gait import gait_of
from .repeats import counted_seconds

WALKING_SPEED = 1.2
"""Metres a second, for a way that must be covered under a prompt that does not travel."""

_STEADY_FAMILIES = ("swim", "push", "pull", "dance", "dribble", None)
"""These are no gaits, but cover a distance as one does. None is any unknown verb."""
_ACCELERATION = 3.0
"""Metres a second squared, in setting off and in stopping."""
_SHORTEST_EASE_SECONDS = 0.6
"""A body takes a step to set off or to stop, however slowly it goes."""
_TURN_SECONDS = 1.2
"""For the steps that even the smallest turn takes."""
_TURN_DEGREES_A_SECOND = 200
_FOOTSTEP_SECONDS = 0.62
"""Counted steps are a little slower than a walk's."""


def travels_steadily(step: Step) -> bool:
    """Whether it covers its distance at an even pace, and not in one go as a jump does."""
    clause = first_clause(step.prompt)
    return clause.kind is Kind.GAIT or clause.family in _STEADY_FAMILIES


def speed_of(step: Step, model: TextModel) -> float:
    """Metres a second once under way: as asked, or as the prompt's gait goes."""
    own = step.speed or gait_of(model, step.prompt).pace or WALKING_SPEED
    return own * (step.pace or 1)


def ease_seconds(speed: float) -> float:
    """How long it takes to reach this speed from rest, or to stop from it."""
    return max(speed / _ACCELERATION, _SHORTEST_EASE_SECONDS)


def travel_seconds(metres: float, speed: float, eased_ends: int) -> float:
    """The time for a distance, with none, one or both of its ends at rest."""
    at_full_speed = metres / speed + eased_ends * ease_seconds(speed) / 2
    never_at_full_speed = eased_ends * sqrt(metres / _ACCELERATION)
    is_long_enough = metres >= eased_ends * speed * ease_seconds(speed) / 2
    return at_full_speed if is_long_enough else max(never_at_full_speed, eased_ends * _SHORTEST_EASE_SECONDS)


def own_seconds(step: Step, model: TextModel | None, eased_ends: int = 0) -> float:
    """What the step takes when nothing else sets its length. With no model, its quantities do not count."""
    if step.seconds:
        return step.seconds
    if model is None:
        return usual_seconds(step.prompt)
    if step.metres and travels_steadily(step):
        return travel_seconds(step.metres, speed_of(step, model), eased_ends)
    if step.footsteps:
        return (step.footsteps + 1) * _FOOTSTEP_SECONDS
    if step.degrees and first_clause(step.prompt).kind is Kind.TURN:
        return _TURN_SECONDS + abs(step.degrees) / _TURN_DEGREES_A_SECOND
    own = counted_seconds(model, step.prompt, step.count) if step.count else usual_seconds(step.prompt)
    layers = [counted_seconds(model, layer.prompt, layer.count) for layer in step.layers if layer.count]
    return max([own, *layers])
