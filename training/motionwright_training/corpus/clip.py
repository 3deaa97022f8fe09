"""A clip of a corpus and its captions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Bool, Float32

from motionwright.body.motion import Motion

SHORTEST_FRAMES = 10
TITLES = ("model-labelled", "user")
"""The origins of captions that name a take's action as a whole."""
CONTINUATION = "continuation"
"""The origin of captions that hold only when the first frames are given: "wave", for someone who sits."""


@dataclass(frozen=True)
class Span:
    """Frames `start` to `end`, exclusive, and other ways to say what happens in them."""

    start: int
    end: int
    texts: tuple[str, ...]
    origin: str = "user"
    """Who wrote the texts: `humanml3d`, `model-labelled`, `user`, `rule`, or the recipe that made the clip."""
    steady: bool = False
    """Any crop of the span fits its texts."""


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    """`source/take` for a recording. A clip made from others has one more part: `loop/source/take`."""
    root: Float32[np.ndarray, "frames 3"]
    rotations: Float32[np.ndarray, "frames 22 4"]
    contacts: Bool[np.ndarray, "frames 4"]
    spans: tuple[Span, ...] = ()
    split: str = "train"

    @classmethod
    def of(cls, name: str, motion: Motion, *spans: Span, split: str = "train") -> Self:
        """`motion` must be on the default body at the model's frame rate, with its contacts."""
        assert motion.contacts is not None
        root, rotations = motion.root.astype(np.float32), motion.rotations.astype(np.float32)
        return cls(name, root, rotations, motion.contacts, spans, split)

    def __len__(self) -> int:
        return len(self.root)

    @property
    def recorded(self) -> bool:
        return self.name.count("/") < 2

    def motion(self, start: int = 0, end: int | None = None) -> Motion:
        return Motion(self.root[start:end], self.rotations[start:end], contacts=self.contacts[start:end])
