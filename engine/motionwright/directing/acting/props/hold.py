"""`Hold`: a prop with everything about holding it decided."""

from dataclasses import dataclass
from typing import Self

from ....pins.cue import Cue
from .grips import Grips
from .rigid import Rigid
from .surfaces import Surfaces


@dataclass(frozen=True, eq=False)
class Hold(Cue):
    frame: int
    until: int
    grips: Grips
    way: int
    wrists: list[Rigid]
    """For each of the `grips.sides`, as the prop lies."""
    taken_from: Rigid | None = None
    """The prop's displacement on `frame`, if it is picked up there and not in the hand already."""
    left_at: Rigid | None = None
    """Its displacement on `until`, if it is put down there."""
    surfaces: tuple[Surfaces, ...] = ()
    """Those around its pick-up and its put-down."""

    @classmethod
    def in_way(cls, grips: Grips, way: int, until: int, first_wrist: Rigid | None = None) -> Self:
        """The prop in the hand. `first_wrist` is a pose to have in place of the way's own."""
        wrists = [wrist[way] for wrist in grips.wrists]
        return cls(grips.prop.frame, until, grips, way, [first_wrist or wrists[0], *wrists[1:]])

    @property
    def last(self) -> int:
        return self.until

    @property
    def label(self) -> str:
        return self.grips.prop.label

    @property
    def frames(self) -> slice:
        return slice(self.frame, self.until + 1)
