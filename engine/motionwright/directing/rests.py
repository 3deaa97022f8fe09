"""Where a step that travels sets off from rest or comes to it, which takes time and shapes its route."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..words.clauses import first_clause
from ..words.steps import Step
from ..words.verbs import Kind

_NEEDS_A_RUN_UP = ("jump", "dive", "roll", "slide", "flip", "cartwheel", "trip", "tackle", "fall")
"""Families of verbs that carry on the speed of the gait before them."""


class Rests(NamedTuple):
    at_start: bool
    at_end: bool


def _is_a_gait(step: Step) -> bool:
    return first_clause(step.prompt).kind is Kind.GAIT


def _flows_into(step: Step, following: Step) -> bool:
    """Whether the body keeps its speed from the one to the other."""
    if step.footsteps or following.footsteps:
        return False
    if _is_a_gait(following):
        return _is_a_gait(step) and (step.bearing or 0) == (following.bearing or 0)
    return first_clause(following.prompt).family in _NEEDS_A_RUN_UP and not following.count


def rests_of(steps: Sequence[Step], loop: bool = False, starts_moving: bool = False) -> list[Rests]:
    """For each step. A shot starts and ends at rest, unless it is a loop or is to keep to a speed."""

    def rests_at_an_end(step: Step) -> bool:
        return bool(step.metres) and not (step.speed or step.pace)

    between = [not _flows_into(step, following) for step, following in pairwise(steps)]
    if loop:
        first = last = len(steps) > 1 and not _flows_into(steps[-1], steps[0])
    else:
        first = rests_at_an_end(steps[0]) and not starts_moving
        last = rests_at_an_end(steps[-1])
    return list(map(Rests, [first, *between], [*between, last]))
