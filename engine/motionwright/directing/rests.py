"""Where a step that travels sets off from rest or comes to it, which takes time and shapes its route."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from ..words.clauses import first_clause
from ..words.postures import keeps_running
from ..words.steps import Step
from ..words.verbs import Kind

_ACCELERATION = 3.0
"""Metres a second squared, in setting off and in stopping."""
_SHORTEST_EASE_SECONDS = 0.6
"""A body takes a step to set off or to stop, however slowly it goes."""
_FASTEST_WALK = 2.5
"""Metres a second."""
_WALK_BESIDE_A_RUN = 0.6
"""A walk is slower than a run by about this share."""
_NEEDS_A_RUN_UP = ("jump", "dive", "roll", "slide", "flip", "cartwheel", "trip", "tackle", "fall")
"""Families of verbs that carry on the speed of the gait before them."""


class Rests(NamedTuple):
    """How much of its speed a step lacks at each end: 1 where it is at rest, and 0 where it is in full stride."""

    at_start: float
    at_end: float


def _is_a_gait(step: Step) -> bool:
    return first_clause(step.prompt).kind is Kind.GAIT or keeps_running(step)


def _is_a_run(step: Step) -> bool:
    if step.speed:
        return step.speed > _FASTEST_WALK
    return first_clause(step.prompt).family == "run" or keeps_running(step)


def _flows_into(step: Step, following: Step) -> bool:
    """Whether the body keeps its speed from the one to the other."""
    if step.footsteps or following.footsteps:
        return False
    if _is_a_gait(following):
        return _is_a_gait(step) and (step.bearing or 0) == (following.bearing or 0)
    return first_clause(following.prompt).family in _NEEDS_A_RUN_UP and not following.count


def _at_the_join(step: Step, following: Step) -> tuple[float, float]:
    """The speed that the one lacks at its end, and the other at its start. A run slows to meet a walk."""
    if not _flows_into(step, following):
        return 1, 1
    if not _is_a_gait(following) or _is_a_run(step) == _is_a_run(following):
        return 0, 0
    return (_WALK_BESIDE_A_RUN, 0) if _is_a_run(step) else (0, _WALK_BESIDE_A_RUN)


def rests_of(steps: Sequence[Step], loop: bool = False, starts_moving: bool = False) -> list[Rests]:
    """For each step. A distance at either end of a shot starts or ends at rest, unless it is to keep to a speed."""

    def rests_at_an_end(step: Step) -> bool:
        return bool(step.metres) and not (step.speed or step.pace)

    if loop:
        last, first = _at_the_join(steps[-1], steps[0]) if len(steps) > 1 else (0, 0)
    else:
        first = rests_at_an_end(steps[0]) and not starts_moving
        last = rests_at_an_end(steps[-1])
    joins = [_at_the_join(step, following) for step, following in pairwise(steps)]
    starts = [first, *(at_start for _, at_start in joins)]
    ends = [*(at_end for at_end, _ in joins), last]
    return list(map(Rests, starts, ends))


def ease_seconds(speed: float) -> float:
    """How long it takes to reach this speed from rest, or to stop from it."""
    return max(speed / _ACCELERATION, _SHORTEST_EASE_SECONDS)


def travel_seconds(metres: float, speed: float, eased_ends: float) -> float:
    """The time for a distance, where `eased_ends` is the sum of its `Rests`."""
    at_full_speed = metres / speed + eased_ends * ease_seconds(speed) / 2
    never_at_full_speed = eased_ends * sqrt(metres / _ACCELERATION)
    is_long_enough = metres >= eased_ends * speed * ease_seconds(speed) / 2
    return at_full_speed if is_long_enough else max(never_at_full_speed, eased_ends * _SHORTEST_EASE_SECONDS)
