"""`Studio`: the character, frame rate and model that all the clips of a set share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ..body.motion import Motion
from ..directing.directions import Direction
from ..finishing.fitting import Body


class Variations(Protocol):
    """`Engine.variations`, with its model chosen."""

    def __call__(
        self,
        prompt: str,
        count: int,
        seconds: float | None,
        seed: int,
        *,
        fps: float,
        pins: Sequence[Direction],
        loop: bool,
        body: Body,
    ) -> list[Motion]: ...


@dataclass(frozen=True)
class Studio:
    variations: Variations
    fps: float
    body: Body

    def takes(
        self,
        prompt: str,
        seed: int,
        count: int = 1,
        seconds: float | None = None,
        pins: Sequence[Direction] = (),
        loop: bool = False,
    ) -> list[Motion]:
        """Finished clips on the set's character, for `count` seeds from `seed` on."""
        return self.variations(prompt, count, seconds, seed, fps=self.fps, pins=pins, loop=loop, body=self.body)
