"""What a prop's mesh says about holding it: its kind, and the places for hands."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from jaxtyping import Float

Vector = Float[np.ndarray, " 3"]
Points = Float[np.ndarray, "points 3"]

Kind = Literal["small", "case", "box", "long", "rifle", "bow"]
"""A cup, a bottle or a ball; what hangs from a handle on top; what is held between the palms; a tool or a blade."""
LONG_KINDS = ("long", "rifle", "bow")

USUAL_RADIUS = 0.0175
"""Metres. That of a handle which a fist closes round."""


@dataclass(frozen=True, eq=False)
class Place:
    """One way to put a hand on the prop."""

    point: Vector
    """In the middle of the fist."""
    thumb: Vector
    """The direction from the little finger to the thumb."""
    fingers: Vector
    """From the wrist to the knuckles."""
    radius: float = USUAL_RADIUS
    hand_shape: str = "grip"

    def scaled(self, factor: float) -> Self:
        return replace(self, point=self.point * factor, radius=self.radius * factor)


@dataclass(frozen=True, eq=False)
class Way:
    """One way to hold the prop."""

    first: Place
    second: Place | None = None
    """For the other hand, if it is used."""
    cost: float = 0.0
    """How much worse it is than the best way. 1 is as bad as a wrist bent by a radian."""


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Kind
    points: Points
    """Spread evenly over its surface."""
    ways: list[Way]
    """The best first."""

    def scaled(self, factor: float) -> Self:
        ways = [
            Way(way.first.scaled(factor), way.second and way.second.scaled(factor), way.cost)
            for way in self.ways
        ]
        return replace(self, points=self.points * factor, ways=ways)
