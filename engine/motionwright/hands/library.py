"""The shapes of a hand, in degrees, and the mixtures through which one becomes another."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from .anatomy import INDEX, THUMB, THUMB_DIRECTION, THUMB_HINGE, Bends
from .hand_shape import FIST, SHAPES

Shares = Float[np.ndarray, "*b shapes"]
"""How much of each of `SHAPES` a hand has. They add up to one."""


class Thumb(NamedTuple):
    out: float
    """From the line of the fingers, seen from the back of the hand."""
    down: float
    """From the plane of the palm."""
    roll: float
    """About its own length, turning its pad to face the palm."""
    middle: float
    tip: float


class Finger(NamedTuple):
    spread: float
    """Towards the thumb."""
    knuckle: float
    middle: float
    tip: float


_CLENCHED = ((-3, 84, 96, 50), (0, 86, 96, 50), (2, 86, 92, 46), (4, 84, 80, 40))
_GRIPPING = ((-2, 48, 76, 38), (0, 55, 76, 38), (1, 58, 74, 38), (2, 58, 64, 38))

# A `Thumb`, and then a `Finger` for each from the index to the little finger.
_ANGLES = {
    "relaxed": ((28, 28, 0, 12, 14), (3, 14, 22, 10), (0, 19, 29, 13), (-2, 23, 34, 15), (-5, 25, 37, 17)),
    "open": ((52, 14, 0, -2, -4), (10, 2, 6, 3), (1, 3, 7, 3), (-8, 4, 8, 4), (-19, 3, 8, 4)),
    "flat": ((36, 4, 0, 14, 2), (2, 0, 1, 0), (0, 0, 1, 0), (-2, 0, 1, 0), (-5, 0, 1, 0)),
    "fist": ((27, 41, 10, 38, 52), *_CLENCHED),
    "grip": ((26, 48, 12, 20, 44), *_GRIPPING),
    "hold": ((22, 54, 10, 8, 18), (4, 22, 44, 24), (0, 26, 48, 26), (-4, 28, 46, 26), (-9, 26, 38, 24)),
    "pinch": ((14, 38, 8, 8, 13), (0, 42, 44, 24), (-1, 34, 46, 20), (-3, 30, 44, 20), (-8, 22, 38, 18)),
    "point": ((25, 41, 10, 38, 50), (1, 4, 4, 2), *_CLENCHED[1:]),
    "trigger": ((30, 44, 11, 24, 44), (4, 10, 48, 30), *_GRIPPING[1:]),
    "claw": ((50, 30, 0, 22, 44), (12, -8, 58, 42), (1, -6, 62, 44), (-9, -5, 62, 44), (-20, -6, 56, 42)),
    "thumb": ((66, 12, 0, -12, -20), *_CLENCHED),
}

_STANDING_ASIDE = Thumb(out=50, down=38, roll=10, middle=28, tip=36)
"""Where the thumb of a fist goes to be out of the fingers' way."""

_FULL_SWEEP_RADIANS = np.radians(120)
"""An index finger that curls or straightens by this much needs the thumb wholly out of its way."""


def _thumb_bends(thumb: Thumb) -> Float[np.ndarray, "3 3"]:
    out, down, roll, middle, tip = np.radians(thumb)
    direction = np.array([np.cos(down) * np.cos(out), -np.sin(down), np.cos(down) * np.sin(out)])
    swing = quaternions.between(THUMB_DIRECTION, direction)
    base = quaternions.multiply(swing, quaternions.exp(roll * THUMB_DIRECTION))
    return np.array([quaternions.log(base), middle * THUMB_HINGE, tip * THUMB_HINGE])


def _finger_bends(finger: Finger) -> Float[np.ndarray, "3 3"]:
    spread, knuckle, middle, tip = np.radians(finger)
    return np.array([(0, -spread, -knuckle), (0, 0, -middle), (0, 0, -tip)])


def _shape_bends(shape: str) -> Bends:
    thumb, *fingers = _ANGLES[shape]
    return np.array([_thumb_bends(Thumb(*thumb)), *(_finger_bends(Finger(*finger)) for finger in fingers)])


SHAPE_BENDS = np.array([_shape_bends(shape) for shape in SHAPES])
"""For each of `SHAPES`."""


def _clearing_bends() -> Bends:
    bends = np.zeros_like(SHAPE_BENDS[0])
    bends[THUMB] = _thumb_bends(_STANDING_ASIDE) - SHAPE_BENDS[FIST, THUMB]
    return bends


CLEARING_BENDS = _clearing_bends()


def _sweep(one: Bends, other: Bends) -> Float[np.ndarray, "*b"]:
    """From 0 to 1, how much the index finger moves on the way from one pose to the other."""
    turns = np.linalg.norm((other - one)[..., INDEX, :, :], axis=-1)
    return (np.nansum(turns, -1) / _FULL_SWEEP_RADIANS).clip(0, 1)


_SWEEPS = _sweep(SHAPE_BENDS[:, None], SHAPE_BENDS)


def between(one: Bends, other: Bends, share: Float[np.ndarray, "*b"]) -> Bends:
    """This share of the way from any pose to any other, with the thumb standing aside as in `mixed`."""
    passing = 4 * share * (1 - share) * _sweep(one, other)
    return (
        one + share[..., None, None, None] * (other - one) + passing[..., None, None, None] * CLEARING_BENDS
    )


def mixed(shares: Shares) -> Bends:
    """The hand that is part of the way between shapes. Its thumb stands aside while the fingers pass."""
    # Half way between two shapes, the products of their shares add up to a half.
    passing = 2 * np.einsum("...a,ab,...b", shares, _SWEEPS, shares)
    return (
        np.einsum("...s,sfjx->...fjx", shares, SHAPE_BENDS) + passing[..., None, None, None] * CLEARING_BENDS
    )
