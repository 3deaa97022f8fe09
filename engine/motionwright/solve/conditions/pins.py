"""The task of putting points of one body on their pins."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...body.motion import Motion
from ...pins.goals import Goals
from ..rows import NO_ROWS, Rows, Term
from .condition import LEAST_DAMPING, TASK_DAMPING, Status, Task, task_status

RADIAN_IN_METRES = 0.2
"""A turn counts as much as the move that it gives a point this far away, about a hand's length."""


class Pins(Task):
    def __init__(self, goals: Goals, actor: int = 0) -> None:
        self.goals = goals
        self.actor = actor
        self.labels = goals.label

    def errors(self, motions: Sequence[Motion]) -> Float[np.ndarray, "n 6"]:
        return self.goals.errors(motions[self.actor])

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """A row for each pinned axis."""
        goals = self.goals
        if not len(goals):
            return NO_ROWS, Status.MET
        motion = motions[self.actor]
        errors = goals.errors(motion)
        in_metres = errors * np.repeat([1, RADIAN_IN_METRES], 3)
        goal, axis = np.nonzero(np.hstack([goals.position_axes, goals.rotation_axes]))
        direction = goals.basis[goal, axis % 3]
        is_turn = (axis >= 3)[:, None]
        term = Term(
            self.actor,
            chain=motion.skeleton.lineage[goals.joint[goal]],
            point=goals.points(motion)[goal],
            along=np.where(is_turn, 0, direction),
            about=np.where(is_turn, RADIAN_IN_METRES * direction, 0),
        )
        damping = TASK_DAMPING * (in_metres**2).sum(1) + LEAST_DAMPING
        return Rows(goals.frame[goal], (term,), in_metres[goal, axis], damping[goal]), task_status(errors)

    def give_up(self, motions: Sequence[Motion], labels: Collection[str]) -> None:
        motion = motions[self.actor]
        stays = np.isin(self.labels, list(labels))[:, None]
        self.goals = replace(
            self.goals,
            position=np.where(stays, self.goals.points(motion), self.goals.position),
            rotation=np.where(stays, self.goals.rotations_in(motion), self.goals.rotation),
        )
