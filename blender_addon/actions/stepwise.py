"""Long work as generators that yield the share done, so that a job can let the UI breathe between the steps."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Stepwise = Generator[float, None, Result]


def at_once(steps: Stepwise[Result]) -> Result:
    """What the steps return, after running them all."""
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            return finished.value
