"""`Sitting`: one stay on a seat, as the pins and hints that put a body there."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ...body import quaternions
from ...body.easing import smoothstep, upper_envelope
from ...body.motion import Motion
from ...body.skeleton import ANKLES, FORWARD, HIPS, HORIZONTAL, LINEAGE, PELVIS, SIDES, UP
from ...finishing.fitting import Body
from ...pins.goals import Goals
from ...pins.pin import Pin
from ...sets.seat import FRONT_EDGE_METRES, Seat
from ...sets.walk_map import Point
from ...solve.feet.leg_geometry import Legs

_BEFORE_THE_SEAT_METRES = 0.42
"""From the sitter's place to where the feet stand, which is how far the model sits back."""
_HEEL_GAP_METRES = 0.03
"""From the front of the seat to the back of a large boot or a broad body."""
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
_UP_BY_SHARE = 0.85
"""How far the body has sat down when it has reached a high seat's level."""
_LEAST_SITTING_METRES = 0.1
_LEAST_SHIFT_METRES = 0.03
_HOP_SECONDS = 0.07
_HEADING_HINT_SECONDS = 0.25
"""Left alone for longer, the model turns round once more as it sits."""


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
    behind = body.heel_length or 0
    if body.volumes:
        thigh = max(thigh, -_FLESH_SHARE * float(body.volumes.hulls["left_thigh"].box[0, 2]))
        behind = max(behind, -float(body.volumes.hulls["hips"].box[0, 2]))
    hips = position + (thigh - body.offsets[HIPS, 1].mean()) * UP
    before = max(_BEFORE_THE_SEAT_METRES, FRONT_EDGE_METRES + _HEEL_GAP_METRES + behind)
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

    @property
    def seated(self) -> range:
        return range(self.frame, self.last + 1)

    @property
    def beyond_a_chair(self) -> Point:
        """How much higher and further back the seat is than the model sits by itself."""
        place = self.place
        back = (place.hips - place.standing) * HORIZONTAL
        too_high = max(place.surface - place.standing[1] - _HIGHEST_CHAIR_METRES, 0)
        return back * (1 - _BEFORE_THE_SEAT_METRES / np.linalg.norm(back)) + too_high * UP

    def shifts(self, take: Motion) -> Float[np.ndarray, "frames 3"]:
        """What carries a take on level ground the rest of the way onto the seat, as far as it has sat down."""
        standing = _AT_EASE_SHARE * take.rest_positions[PELVIS, 1]
        seated = self.place.hips[1] - self.place.standing[1] - self.beyond_a_chair[1]
        progress = np.zeros(len(take))
        progress[self.frames] = (standing - take.root[self.frames, 1]) / max(
            standing - seated, _LEAST_SITTING_METRES
        )
        progress[self.seated] = 1
        progress = upper_envelope(progress.clip(0, 1), _HOP_SECONDS * take.fps)
        # The body is up before it is back, so that it clears the edge.
        shares = np.column_stack([progress**2, progress / _UP_BY_SHARE, progress**2])
        return smoothstep(shares) * self.beyond_a_chair

    def level_hints(self, body: Body, fps: float) -> Goals:
        """Goals on level ground that keep the feet before the seat, the back to it, and the body upright there."""
        joints = LINEAGE @ body.offsets
        turn = quaternions.yaw(np.float64(self.place.heading))
        feet = self.place.standing * HORIZONTAL + quaternions.rotate(
            turn, joints[ANKLES] * (_FEET_APART, 1, 1)
        )
        settled = self.frames[len(self.sitting_down) // 3]
        pins = [
            Pin(f"{side}_ankle", settled, foot, until=self.frames[-1])
            for side, foot in zip(SIDES, feet, strict=True)
        ]
        pins += [
            Pin("pelvis", pin.frame, joints[PELVIS] * _AT_EASE_SHARE, axes="y")
            for pin in self.standing_pins()
        ]
        apart = max(round(_HEADING_HINT_SECONDS * fps), 1)
        frames = [*self.sitting_down[apart:-apart:apart], *self.getting_up[apart:-apart:apart]]
        pins += [Pin("pelvis", frame, rotation=turn, rotation_axes="y") for frame in frames]
        return Goals.of(pins)


def hanging_feet(take: Motion, shifts: Float[np.ndarray, "frames 3"]) -> Bool[np.ndarray, "frames 2"]:
    """Where these shifts onto a seat take a hip too far for its foot to stay on the floor."""
    legs = take.positions[:, HIPS] + shifts[:, None] - take.positions[:, ANKLES]
    is_shifted = np.linalg.norm(shifts, axis=1, keepdims=True) > _LEAST_SHIFT_METRES
    return is_shifted & (np.linalg.norm(legs, axis=-1) > Legs(take).easy_reach)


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
