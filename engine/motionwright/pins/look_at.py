"""`LookAt`: where the character looks over some frames."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from .cue import Cue
from .pin import check_frame, check_range, checked_numbers


@dataclass(frozen=True, eq=False)
class LookAt(Cue):
    """The face points at `target` from `frame` to `until`. It turns there before, and back after.

    `target` is a point in the world, or a track with one point for each frame from `frame`.
    """

    target: ArrayLike
    frame: int
    until: int | None = None
    name: str = ""

    def __post_init__(self) -> None:
        check_frame(self.frame, "The frame of a look")
        check_frame(self.until or 0, "The last frame of a look")
        object.__setattr__(self, "target", checked_numbers(self.target, (3,), f"The target of {self.label}"))
        check_range(self.label, self.frame, self.last, {len(np.asarray(self.target))})

    @property
    def last(self) -> int:
        return self.frame + len(np.asarray(self.target)) - 1 if self.until is None else self.until

    @property
    def label(self) -> str:
        return self.name or f"The look at frame {self.frame}"

    @property
    def track(self) -> Float[np.ndarray, "frames 3"]:
        """The target on each of its frames."""
        return np.broadcast_to(self.target, (self.last - self.frame + 1, 3))
