"""The ways round a handle from which a hand may come."""

import numpy as np

from ....body import quaternions
from ....body.arrays import unit
from .shape import USUAL_RADIUS, Place, Vector, Way

_STEP_DEGREES = 15


def across(vector: Vector, axis: Vector) -> Vector:
    """The part of a vector that is square to a unit axis."""
    return vector - axis * (vector @ axis)


def any_across(axis: Vector) -> Vector:
    return unit(across(np.eye(3)[abs(axis).argmin()], axis))


def swivelled(fingers: Vector, thumb: Vector, degrees: float, side: int) -> Vector:
    """The fingers' direction, turned about the thumb's so that the old one lies this far towards the palm."""
    outward = 1 if side == 0 else -1
    return quaternions.rotate(quaternions.exp(thumb * outward * np.radians(degrees)), fingers)


def from_all_round(
    point: Vector, thumb: Vector, radius: float = USUAL_RADIUS, hand_shape: str = "grip", cost: float = 0.0
) -> list[Way]:
    """Every way to take a handle that is the same from all sides."""
    start = any_across(thumb)
    return [
        Way(Place(point, thumb, swivelled(start, thumb, degrees, 0), radius, hand_shape), cost=cost)
        for degrees in range(0, 360, _STEP_DEGREES)
    ]


def facing_the_body(
    point: Vector, thumb: Vector, body: Vector, side: int, degrees: tuple[int, int, int]
) -> list[Way]:
    """The ways to take a handle with the prop's `body` at the least, the best and the most degrees towards the palm."""
    least, best, most = degrees
    to_body = unit(across(body - point, thumb))
    angles = sorted(range(least, most + 1, _STEP_DEGREES), key=lambda angle: abs(angle - best))
    return [
        Way(
            Place(point, thumb, swivelled(to_body, thumb, angle, side)),
            cost=np.radians(angle - best) ** 2 / 4,
        )
        for angle in angles
    ]
