"""`Adjustment`: how a take is to be changed. The defaults change nothing."""

from dataclasses import dataclass
from numbers import Real

from ..errors import InputError
from ..pins.pin import check_frame
from ..wire.adjust import AMOUNTS


@dataclass(frozen=True)
class Adjustment:
    """Frames are those of the motion that is given, counted from 0. `wire.adjust.AMOUNTS` has each one's range."""

    speed: float = 1.0
    """Times as fast."""
    size: float = 1.0
    """Times as large a movement, about the poses that the body holds. The travel stays."""
    energy: float = 1.0
    """Above 1, fast moves snap and holds last longer. Below 1, the pace evens out. The length stays."""
    lean: float = 0.0
    """Degrees forward."""
    crouch: float = 0.0
    """Metres lower, on a body of human size."""
    stride: float = 1.0
    """Times as long a step, and so as far a travel."""
    arm_spacing: float = 0.0
    """Degrees by which hanging arms swing away from the sides."""
    head_height: float = 0.0
    """Degrees by which the head is lifted. Below 0 it hangs."""
    travel_speed: float = 0.0
    """The metres a second to travel at, by changing the speed and the stride alike. At 0 those two decide."""
    mirror: bool = False
    trim: tuple[int, int] | None = None
    """The first and the last frame to keep."""
    start: int = 0
    end: int | None = None
    """The changes hold from `start` to `end`, inclusive, and ease in and out within those frames."""

    def __post_init__(self) -> None:
        for name, amount in AMOUNTS.items():
            value = getattr(self, name)
            if not (isinstance(value, Real) and amount.least <= float(value) <= amount.most):
                raise InputError(
                    f"The {name.replace('_', ' ')} must be from {amount.least:g} to {amount.most:g}, "
                    f"not {value!r}."
                )
        if self.trim is not None and not (isinstance(self.trim, tuple | list) and len(self.trim) == 2):
            raise InputError(f"The trim must be the first and the last frame to keep, not {self.trim!r}.")
        for frame in (self.start, self.end or 0, *(self.trim or ())):
            check_frame(frame, "A frame of an adjustment")

    @property
    def changes_legs(self) -> bool:
        return self.size != 1 or self.stride != 1 or bool(self.lean or self.crouch)

    @property
    def changes_poses(self) -> bool:
        return self.changes_legs or bool(self.arm_spacing or self.head_height)

    @property
    def changes_timing(self) -> bool:
        return self.speed != 1 or self.energy != 1

    def kept_frames(self, frames: int) -> slice:
        """Those that the trim leaves, of a motion of this many."""
        first, last = self.trim or (0, frames - 1)
        return _checked_frames(first, last, frames)

    def changed_frames(self, frames: int) -> slice:
        """Those that the changes hold on, of a motion of this many."""
        return _checked_frames(self.start, frames - 1 if self.end is None else self.end, frames)


def _checked_frames(first: int, last: int, frames: int) -> slice:
    if not 0 <= first <= last < frames:
        raise InputError(f"Frames {first} to {last} are not a range within the motion's {frames} frames.")
    return slice(first, last + 1)
