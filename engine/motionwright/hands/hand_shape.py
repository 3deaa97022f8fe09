"""`HandShape`: the shape that a hand is told to have over some frames."""

from dataclasses import dataclass

from ..body.skeleton import SIDES
from ..errors import InputError
from ..pins.pin import check_frame
from ..wire import hands as wire

SHAPES = tuple(wire.SHAPES)
"""The order of every axis of shapes."""

RELAXED, OPEN, FLAT, FIST, GRIP, HOLD, PINCH, POINT, TRIGGER, CLAW, THUMB_UP = range(len(SHAPES))

NO_FINGERS = wire.NO_FINGERS

BOTH = "both"


@dataclass(frozen=True)
class HandShape:
    """The `left` hand, the `right` or `both` have this shape from `frame` to `until`, or to the clip's end.

    The fingers move into the shape before `frame`, and out of it after `until`. Of two that overlap, the later
    in the list holds.
    """

    hand: str
    shape: str
    frame: int = 0
    until: int | None = None
    name: str = ""

    def __post_init__(self) -> None:
        if self.hand not in (*SIDES, BOTH):
            raise InputError(f"A hand must be 'left', 'right' or 'both', not {self.hand!r}.")
        if self.shape not in (*SHAPES, NO_FINGERS):
            raise InputError(f"There is no hand shape called {self.shape!r}. There are: {', '.join(SHAPES)}.")
        check_frame(self.frame, "The frame of a hand shape")
        check_frame(self.until or 0, "The last frame of a hand shape")
        if self.until is not None and self.until < self.frame:
            raise InputError(f"{self.label} ends at frame {self.until}, before it starts.")

    @property
    def sides(self) -> list[int]:
        """0 for the left hand and 1 for the right."""
        return [side for side, name in enumerate(SIDES) if self.hand in (name, BOTH)]

    @property
    def label(self) -> str:
        return self.name or f"The hand shape {self.shape} at frame {self.frame}"
