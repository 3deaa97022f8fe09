"""A clip of a corpus and its captions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from jaxtyping import Bool, Float32

from motionwright.body.motion import DEFAULT_FPS, Motion
from motionwright.errors import InputError

SHORTEST_SECONDS = 0.5
"""Less than this shows no action."""
TITLES = ("model-labelled", "user")
"""The origins of captions that name a take's action as a whole."""
CONTINUATION = "continuation"
"""The origin of captions that hold only when the first frames are given: "wave", for someone who sits."""

LeadingLimb = Literal["", "left hand", "right hand", "left leg", "right leg", "right stance"]


def origin_family(origin: str) -> str:
    """The first word of an origin: `model-labelled` for `model-labelled segment`."""
    return origin.partition(" ")[0]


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
    leading_limb: LeadingLimb = field(default="", repr=False)
    """The limb that does the action, where one does. Enriching finds it, and training then names it.

    It is not in the `repr`, of which stored runs hold a checksum.
    """


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    """`source/take` for a recording. A clip made from others has one more part: `loop/source/take`."""
    root: Float32[np.ndarray, "frames 3"]
    rotations: Float32[np.ndarray, "frames joints 4"]
    contacts: Bool[np.ndarray, "frames 4"]
    spans: tuple[Span, ...] = ()
    split: str = "train"
    fps: float = DEFAULT_FPS

    @classmethod
    def of(cls, name: str, motion: Motion, *spans: Span, split: str = "train") -> Self:
        """The clip for a motion that is on the default body and has its contacts."""
        assert motion.contacts is not None
        root = motion.root.astype(np.float32)
        rotations = motion.rotations.astype(np.float32)
        return cls(name, root, rotations, motion.contacts, spans, split, motion.fps)

    def __len__(self) -> int:
        return len(self.root)

    @property
    def recorded(self) -> bool:
        """Whether it is a take, and was not made from others."""
        return self.name.count("/") < 2

    def motion(self, start: int = 0, end: int | None = None) -> Motion:
        return Motion(self.root[start:end], self.rotations[start:end], self.fps, self.contacts[start:end])


def fps_of(clips: Sequence[Clip]) -> float:
    """The frame rate that the clips of a corpus share."""
    rates = sorted({clip.fps for clip in clips})
    if len(rates) != 1:
        raise InputError(f"The clips of a corpus must have one frame rate, and these have {rates}.")
    return rates[0]
