"""`Sitting`: one stay on a seat, as the pins and hints that put a body there."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.easing import smoothstep
from ...body.skeleton import ANKLES, FORWARD, HIPS, HORIZONTAL, LINEAGE, PELVIS, UP
from ...finishing.fitting import Body
from ...pins.goals import Goals
from ...pins.pin import Pin
from ...sets.seat import FRONT_EDGE_METRES, Seat
from ...sets.walk_map import Point

_BEFORE_THE_SEAT_METRES = 0.42
"""From the sitter's place to where the feet stand, which is how far the model sits back."""
_HEEL_GAP_METRES = 0.06
"""From the front of the seat to the back of a large boot."""
_THIGH_METRES = 0.08
"""From a hip joint to the seat, for a body with no skin."""
_FLESH_SHARE = 0.85
"""Of a thigh's thickness, what is left when it is sat on."""
_HIGHEST_CHAIR_METRES = 0.54
"""On anything higher the feet hang. The model sits on this, and is lifted by the rest."""
_FEET_APART = 1.3
"""Times as far as in the T-pose."""
_AT_EASE_SHARE = 0.97
"""Of its height in the T-pose, where the pelvis is when the body stands at ease."""
_LIFT_SHARE = 0.75
"""Of the time that sitting down or getting up takes, how much that lift takes."""


class Place(NamedTuple):
    """A seat as one body uses it."""

    hips: Point
    """Where the pelvis is while it sits."""
    surface: float
    standing: Point
    """The floor before the seat."""
    heading: float
    """In radians."""


def place_on(seat: Seat, heading: float, body: Body) -> Place:
    """The standing place is at the height of the seat, until its floor is known."""
    position = np.asarray(seat.position)
    thigh = _THIGH_METRES
    if body.volumes:
        thigh = max(thigh, -_FLESH_SHARE * float(body.volumes.hulls["left_thigh"].box[0, 2]))
    hips = position + (thigh - body.offsets[HIPS, 1].mean()) * UP
    before = max(_BEFORE_THE_SEAT_METRES, FRONT_EDGE_METRES + _HEEL_GAP_METRES + (body.heel_length or 0))
    ahead = quaternions.rotate(quaternions.yaw(np.float64(heading)), FORWARD)
    return Place(hips, float(position[1]), position + before * ahead, heading)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sitting(Pin):
    """The pin that holds the pelvis on a seat, with the frames around it. Each range may be empty."""

    place: Place
    approach: range
    """Frames in which the body walks to the seat, though their prompt does not say so."""
    sitting_down: range
    getting_up: range

    def delayed(self, frames: int) -> "Sitting":
        def later(span: range) -> range:
            return range(span.start + frames, span.stop + frames)

        return replace(
            self,
            frame=self.frame + frames,
            until=self.last + frames,
            approach=later(self.approach),
            sitting_down=later(self.sitting_down),
            getting_up=later(self.getting_up),
        )

    @property
    def frames(self) -> range:
        """From standing before the seat to standing there again."""
        return range(self.frame - len(self.sitting_down), self.last + 1 + len(self.getting_up))

    def standing_pins(self) -> list[Pin]:
        """Those that put the body before the seat, with its back to it."""
        frames = [*self.sitting_down[:1], *self.getting_up[-1:]]
        return [
            Pin(
                "pelvis",
                frame,
                self.place.standing,
                self.rotation,
                axes="xz",
                rotation_axes="y",
                name=self.name,
            )
            for frame in frames
        ]

    def lifts(self, frames: int) -> Float[np.ndarray, " frames"]:
        """How much higher than on a chair the body is on each frame."""
        too_high = max(self.place.surface - self.place.standing[1] - _HIGHEST_CHAIR_METRES, 0)
        numbers = np.arange(frames)
        rising = 1 - (self.frame - numbers) / max(_LIFT_SHARE * len(self.sitting_down), 1)
        sinking = 1 - (numbers - self.last) / max(_LIFT_SHARE * len(self.getting_up), 1)
        return too_high * smoothstep(np.minimum(rising, sinking))

    def level_hints(self, body: Body) -> Goals:
        """Goals on level ground that keep the feet before the seat, and the body upright when it stands there."""
        joints = LINEAGE @ body.offsets
        turn = quaternions.yaw(np.float64(self.place.heading))
        feet = self.place.standing * HORIZONTAL + quaternions.rotate(
            turn, joints[ANKLES] * (_FEET_APART, 1, 1)
        )
        pins = [
            Pin(f"{side}_ankle", self.frame, foot, until=self.last)
            for side, foot in zip(("left", "right"), feet, strict=True)
        ]
        pins += [
            Pin("pelvis", pin.frame, joints[PELVIS] * _AT_EASE_SHARE, axes="y")
            for pin in self.standing_pins()
        ]
        return Goals.of(pins)


def sitting_on(
    place: Place, name: str, approach: range, sitting_down: range, seated: range, getting_up: range
) -> Sitting:
    return Sitting(
        "pelvis",
        seated.start,
        place.hips,
        quaternions.yaw(np.float64(place.heading)),
        until=seated[-1],
        name=name,
        rotation_axes="y",
        place=place,
        approach=approach,
        sitting_down=sitting_down,
        getting_up=getting_up,
    )
