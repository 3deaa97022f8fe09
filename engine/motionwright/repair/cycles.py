"""Treating a loop as the middle of several cycles, so that its seam is a frame like any other."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Int

from ..body.motion import Motion

_MARGIN_SECONDS = 3.0
"""Longer than any filter or network here looks to either side."""


@dataclass(frozen=True)
class Unrolled:
    """A motion with some of the cycles before and after it, if it is a loop."""

    original: Motion

    @property
    def _margin(self) -> int:
        return 0 if self.original.stride is None else round(_MARGIN_SECONDS * self.original.fps)

    @property
    def frames(self) -> Int[np.ndarray, " unrolled"]:
        """The original's frame behind each frame of `motion`."""
        return np.arange(-self._margin, len(self.original) + self._margin) % len(self.original)

    @property
    def middle(self) -> slice:
        """The frames of `motion` that are the original."""
        return slice(self._margin, self._margin + len(self.original))

    @property
    def motion(self) -> Motion:
        if not self._margin:
            return self.original
        return self.original.cycled(np.arange(-self._margin, len(self.original) + self._margin))

    def rolled(self, treated: Motion) -> Motion:
        """The original with the root, rotations and contacts of the middle of a changed `motion`."""
        cycle = treated[self.middle]
        return replace(self.original, root=cycle.root, rotations=cycle.rotations, contacts=cycle.contacts)
