"""The solve's loop: Newton steps over a list of tasks and limits, until they are met or no longer gain."""

from collections.abc import Sequence

import numpy as np

from ..body.motion import Motion
from .compliance import Compliance
from .conditions.condition import MET_ERRORS, WORTH_FINISHING, Condition, Limit, Status, Task
from .newton import newton_step

_MOST_STEPS = 30
_LEAST_GAIN = 0.01
"""A step that changes the summed residual by less than this share has stalled."""
_LEAST_GAIN_WHEN_CLOSE = 0.25
"""Once everything is close, only a step that gains this much is worth its time."""
_SETTLING_STEPS = 3
"""Limits join over the first few steps and raise the residual, so it is judged over this many."""

_MOST_ATTEMPTS = 4
"""How often the steps start again after a task that is out of reach has been given up."""

_MOST_FINISHING_STEPS = 8
_EXACT_ERRORS = MET_ERRORS / 10
_LEAST_FINISHING_GAIN = 0.1
"""Of the squared error. Tasks that contradict each other gain less."""


def _has_stalled(residuals: Sequence[float], status: Status) -> bool:
    """Whether the summed residuals, one for each step so far, show that more steps would not help."""
    *earlier, latest = residuals
    if not earlier:
        return False
    gain = abs(earlier[-1] / latest - 1)
    if len(earlier) < _SETTLING_STEPS:
        return gain < _LEAST_GAIN
    # One worse step may only be a limit that has just joined.
    is_getting_worse = min(latest, earlier[-1]) > max(earlier[-_SETTLING_STEPS - 1 : -1])
    return is_getting_worse or gain < (_LEAST_GAIN_WHEN_CLOSE if status == Status.CLOSE else _LEAST_GAIN)


def _step_until_met(
    motions: list[Motion], compliances: Sequence[Compliance], conditions: Sequence[Condition]
) -> list[Motion]:
    residuals = []
    for _ in range(_MOST_STEPS):
        row_sets, statuses = zip(*(condition.linearised(motions) for condition in conditions), strict=True)
        if max(statuses) == Status.MET:
            break
        residuals.append(sum(abs(rows.residual).sum() for rows in row_sets))
        if _has_stalled(residuals, max(statuses)):
            break
        motions, multipliers = newton_step(motions, compliances, row_sets)
        for condition, its_multipliers in zip(conditions, multipliers, strict=True):
            condition.update(its_multipliers)
    return motions


def _all_errors(motions: Sequence[Motion], tasks: Sequence[Task]) -> np.ndarray:
    return abs(np.vstack([task.errors(motions) for task in tasks]))


def _out_of_reach(motions: Sequence[Motion], tasks: Sequence[Task]) -> list[str]:
    """The labels of the tasks that are not worth finishing, the furthest first."""
    errors = _all_errors(motions, tasks)
    labels = np.concatenate([task.labels for task in tasks])
    far = np.flatnonzero((errors > WORTH_FINISHING).any(1))
    furthest_first = far[np.argsort(-errors[far, :3].max(1))]
    return list(dict.fromkeys(labels[furthest_first]))


def _give_up(motions: Sequence[Motion], tasks: Sequence[Task], labels: Sequence[str]) -> None:
    for task in tasks:
        task.give_up(motions, labels)


def _meet_exactly(
    motions: list[Motion], compliances: Sequence[Compliance], tasks: Sequence[Task]
) -> list[Motion]:
    """The motions after the last steps, in which the tasks alone count."""
    previous = np.inf
    for _ in range(_MOST_FINISHING_STEPS):
        errors = _all_errors(motions, tasks)
        squared = (errors**2).sum()
        if (errors < _EXACT_ERRORS).all() or squared > (1 - _LEAST_FINISHING_GAIN) * previous:
            break
        previous = squared
        motions, _ = newton_step(motions, compliances, [task.linearised(motions)[0] for task in tasks])
    return motions


def satisfy(
    motions: list[Motion], compliances: Sequence[Compliance], tasks: Sequence[Task], limits: Sequence[Limit]
) -> list[Motion]:
    """The motions with every task met that can be. The bodies stretch towards the others as far as they may."""
    for _ in range(_MOST_ATTEMPTS):
        motions = _step_until_met(motions, compliances, [*tasks, *limits])
        out_of_reach = _out_of_reach(motions, tasks)
        if len(out_of_reach) < 2:
            break
        # One task that is out of reach stalls the steps for all, so the others get another try without it.
        _give_up(motions, tasks, out_of_reach[:1])
    if out_of_reach:
        _give_up(motions, tasks, out_of_reach)
    return _meet_exactly(motions, compliances, tasks)
