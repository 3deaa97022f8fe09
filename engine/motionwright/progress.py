"""Progress reports. A job calls back with the share done; the callback cancels it by raising `Cancelled`."""

from collections.abc import Callable

Progress = Callable[[float], None]


def silent(done: float) -> None:
    """The callback for callers who do not watch."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a stage that takes the job from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)
