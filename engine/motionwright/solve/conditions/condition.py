"""The two kinds of condition: a `Task` is to be met exactly, and a `Limit` is not to be crossed."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from enum import IntEnum

import numpy as np
from jaxtyping import Bool, Float

from ...body.motion import Motion
from ..rows import Rows

MET_ERRORS = np.repeat([1e-3, 1e-2], 3)
"""Metres and radians. Within these a task waits for the last steps, which ignore the limits."""
WORTH_FINISHING = np.repeat([0.07, 0.15], 3)
"""A task this close is met even if that takes a heel off the floor or a joint a little past its limit."""
TASK_DAMPING = 0.2
"""Times the squared miss. It keeps a far goal from wrecking the step, and vanishes as the goal is met."""
LEAST_DAMPING = 1e-9
"""Keeps the system positive definite when two rows ask the same."""


class Status(IntEnum):
    MET = 0
    CLOSE = 1
    """Not met, but not worth many more steps."""
    FAR = 2


class Condition(ABC):
    @abstractmethod
    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """What it asks of the next step, and how it stands now."""

    def update(self, multipliers: Float[np.ndarray, " n"]) -> None:  # noqa: B027  Tasks have nothing to update.
        """Hear how hard, and which way, each of those rows had to push."""


class Task(Condition):
    labels: np.ndarray
    """For each error, the name of the pin or link behind it."""

    @abstractmethod
    def errors(self, motions: Sequence[Motion]) -> Float[np.ndarray, "n 6"]:
        """How far each point must yet move, and then turn."""

    @abstractmethod
    def give_up(self, motions: Sequence[Motion], labels: Collection[str]) -> None:
        """From now on these ask only to stay where they have got to, so that meeting the rest does not undo them."""


def task_status(errors: Float[np.ndarray, "n 6"]) -> Status:
    if (abs(errors) < MET_ERRORS).all():
        return Status.MET
    return Status.CLOSE if (abs(errors) < WORTH_FINISHING / 2).all() else Status.FAR


class Limit(Condition):
    """An inequality, by an active set: a row joins when it is broken, and leaves once it would have to pull."""

    active: Bool[np.ndarray, "frames ..."]
    """Its rows are these, in order. Each is written so that a positive push takes it back inside."""

    def update(self, multipliers: Float[np.ndarray, " n"]) -> None:
        self.active[self.active] = multipliers > 0
