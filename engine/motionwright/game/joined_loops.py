"""`JoinedLoops`: what `Engine.locomotion` returns."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ..body.motion import Motion
from ..finishing.fitting import Body
from .starts import start_of, stop_of
from .turns import TURNS, turn_of


class JoinedLoops(dict[int, Motion]):
    """A gait's loops by degrees to the left. The clips that join them are made when they are first read."""

    def __init__(self, loops: dict[int, Motion], make_idle: Callable[[], Motion], body: Body) -> None:
        super().__init__(loops)
        self._make_idle = make_idle
        self._body = body

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain dictionary, which does not hold on to the engine."""
        return dict, (dict(self),)

    @cached_property
    def idle(self) -> Motion:
        return self._make_idle()

    @cached_property
    def starts(self) -> dict[int, Motion]:
        """From the idle's first frame to each loop's."""
        return {degrees: start_of(loop, self.idle, self._body) for degrees, loop in self.items()}

    @cached_property
    def stops(self) -> dict[int, Motion]:
        """From each loop's first frame to the idle's."""
        return {degrees: stop_of(loop, self.idle, self._body) for degrees, loop in self.items()}

    @cached_property
    def turns(self) -> dict[int, Motion]:
        """On the spot, by degrees to the left."""
        return {degrees: turn_of(self.idle, degrees, self._body) for degrees in TURNS}
