"""`Partner`: one of two characters, measured in the scene that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from ..body.placement import Placement
from ..body.skeleton import HUMAN, PELVIS, SIDES, UP
from ..body.volume_fitting import usual_volumes
from ..body.volumes import TRUNK, Hull, Volumes
from ..errors import InputError
from ..finishing.fitting import Body, as_body

Point = Float[np.ndarray, " 3"]

RIGHT = SIDES.index("right")
"""Tables give vectors for this hand. `on_side` gives the other's."""

_RELAXED_METRES = 0.02
"""How much lower than in its T-pose a body stands at ease."""
_LEAN_RADIANS = 0.12
"""How far a body leans forward when it reaches."""
_PALM_SHARE = 0.4
"""Of the way from the wrist to the fingertips."""


def on_side(vector: Point | tuple[float, float, float], side: int) -> Point:
    """A vector that is given for the right side of a body, for this side."""
    return np.multiply(vector, (1.0 if side == RIGHT else -1.0, 1.0, 1.0))


@dataclass(frozen=True, eq=False)
class Partner:
    """Points are in its own metres, standing at the origin and facing +Z. Lengths are in the scene's units."""

    body: Body
    placement: Placement
    """Of its own space, which its motion and its pins are in."""

    @cached_property
    def volumes(self) -> Volumes:
        return self.body.volumes or usual_volumes(self.body.offsets)

    @property
    def scale(self) -> float:
        return self.placement.scale

    @cached_property
    def joints(self) -> Float[np.ndarray, "joints 3"]:
        return HUMAN.lineage @ self.body.offsets - _RELAXED_METRES * UP

    def level_of(self, point: Point) -> float:
        """The point's height in the scene."""
        return self.placement.origin[1] + self.scale * point[1]

    def height_of(self, level: float) -> float:
        """The inverse of `level_of`."""
        return (level - self.placement.origin[1]) / self.scale

    def centre_of(self, part: str) -> Point:
        hull = self.volumes.hulls[part]
        return self.joints[hull.joint] + hull.centre

    def front_of(self, *parts: str) -> float:
        """How far these parts reach in front of the pelvis."""
        return self.scale * max(
            self.centre_of(part)[2] + self.volumes.hulls[part].half_size[2] for part in parts
        )

    @property
    def front(self) -> float:
        """How much room the body needs in front of its pelvis. A head comes forward as the body leans."""
        leaning = _LEAN_RADIANS * self.scale * (self.centre_of("head") - self.joints[PELVIS])[1]
        return max(self.front_of(*TRUNK), self.front_of("head") + leaning)

    def shoulder(self, side: int) -> Point:
        return self.joints[HUMAN.pair("shoulder")[side]]

    def hand(self, side: int) -> Hull:
        return self.volumes.hulls[f"{SIDES[side]}_hand"]

    def along_hand(self, side: int, share: float) -> Point:
        """From the wrist to the point in the hand that is this share of the way to the fingertips."""
        hand = self.hand(side)
        return np.array([share * hand.box[1 - side, 0], *hand.centre[1:]]) * [1, 1, 0]

    def palm(self, side: int) -> Point:
        """From the wrist to the middle of the palm's skin, in the T-pose."""
        inside = self.along_hand(side, _PALM_SHARE)
        return inside - UP * min(self.volumes.thickness[HUMAN.wrists[side]], self.hand(side).half_size[1])

    def arm_length(self, side: int) -> float:
        """From the shoulder to the palm."""
        to_wrist = self.joints[HUMAN.wrists[side]] - self.shoulder(side)
        return self.scale * float(np.linalg.norm(to_wrist + self.palm(side)))

    def bulge(self, side: int) -> float:
        """How far a forearm must keep outside its own shoulder to pass the trunk. Next to nothing, if that is slim."""
        half_width = max(self.volumes.hulls[part].half_size[0] for part in TRUNK)
        return self.scale * max(
            half_width + self.volumes.balls.radii.min() - abs(self.shoulder(side)[0]), 0.0
        )


Pair = tuple[Partner, Partner]


def pair_of(bodies: Sequence[Body | np.ndarray | None], placements: Sequence[Placement] | None) -> Pair:
    """Partners with these bodies. With no placements, a `Character` is where it stands, and others at the origin."""
    if len(bodies) != 2 or (placements is not None and len(placements) != 2):
        raise InputError("Partners are exactly two: give two bodies and, if any, two placements.")
    placements = placements or [getattr(body, "placement", Placement()) for body in bodies]
    for placement in placements:
        if not (
            np.isfinite([placement.heading, *placement.origin, placement.scale]).all() and placement.scale > 0
        ):
            raise InputError("A partner's placement must be finite numbers, with a scale above 0.")
    first, second = (
        Partner(as_body(body), placement) for body, placement in zip(bodies, placements, strict=True)
    )
    return first, second
