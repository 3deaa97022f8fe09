"""`Studio`: the character, frame rate and model that all the clips of a set share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ..body.motion import Motion
from ..directing.directions import Direction
from ..finishing.fitting import Body
from ..seeds import MAX_SEED, check_seed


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
    held: Sequence[Direction] = ()
    """Props and hand shapes, which every clip has throughout."""

    def takes(
        self,
        prompt: str,
        seed: int,
        count: int = 1,
        seconds: float | None = None,
        pins: Sequence[Direction] = (),
        loop: bool = False,
    ) -> list[Motion]:
        """Finished clips on the set's character, `count` of them. No two seeds share any."""
        check_seed(seed)
        first_seed = seed * count % (MAX_SEED - count + 2)
        return self.variations(
            prompt,
            count,
            seconds,
            first_seed,
            fps=self.fps,
            pins=[*self.held, *pins],
            loop=loop,
            body=self.body,
        )
