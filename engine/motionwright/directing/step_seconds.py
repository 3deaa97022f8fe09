"""How long a step takes, from its distance, its turn or its count, or else from the actions that are like it."""

from math import radians

from ..catalogue.lengths import usual_seconds
from ..sampling.model import TextModel
from ..words.clauses import first_clause
from ..words.postures import keeps_running
from ..words.steps import Step
from ..words.verbs import Kind
from .footprints import footstep_seconds
from .gait import gait_of
from .repeats import counted_seconds
from .rests import ease_seconds, travel_seconds

WALKING_SPEED = 1.2
"""Metres a second, for a way that must be covered under a prompt that does not travel."""

_STEADY_FAMILIES = ("swim", "push", "pull", "dance", "dribble", None)
"""These are no gaits, but cover a distance as one does. None is any unknown verb."""
_RUNNING_JUMP_SPEED = 3.5
"""Metres a second. A route at this speed keeps the body from stopping, and leaves it the strength to jump."""
_RUNNING_JUMP_SECONDS = 1.6
"""For one jump. With more time the model may make two."""
_TURN_SECONDS = 1.2
"""For the steps that even the smallest turn takes."""
_TURN_DEGREES_A_SECOND = 200


def travels_steadily(step: Step) -> bool:
    """Whether it covers its distance at an even pace, and not in one go as a jump does."""
    clause = first_clause(step.prompt)
    return clause.kind is Kind.GAIT or clause.family in _STEADY_FAMILIES or keeps_running(step)


def speed_of(step: Step, model: TextModel) -> float:
    """Metres a second once under way: as asked, or as the prompt's gait goes."""
    if keeps_running(step):
        return step.speed or _RUNNING_JUMP_SPEED
    own = step.speed or gait_of(model, step.prompt).pace or WALKING_SPEED
    return own * (step.pace or 1)


def own_seconds(step: Step, model: TextModel | None, eased_ends: float = 0) -> float:
    """What the step takes when nothing else sets its length. With no model, its quantities do not count."""
    if step.seconds:
        return step.seconds
    if model is None:
        return usual_seconds(step.prompt)
    if step.metres and travels_steadily(step):
        return travel_seconds(step.metres, speed_of(step, model), eased_ends)
    if keeps_running(step):
        return _RUNNING_JUMP_SECONDS + eased_ends * ease_seconds(speed_of(step, model))
    if step.footsteps:
        return footstep_seconds(step.footsteps, radians(step.bearing or 0))
    if step.degrees and first_clause(step.prompt).kind is Kind.TURN:
        return _TURN_SECONDS + abs(step.degrees) / _TURN_DEGREES_A_SECOND
    own = counted_seconds(model, step.prompt, step.count) if step.count else usual_seconds(step.prompt)
    layers = [counted_seconds(model, layer.prompt, layer.count) for layer in step.layers if layer.count]
    return max([own, *layers])
