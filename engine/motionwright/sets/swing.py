"""A foot's swing from one tread to another: how it rolls off, and the arc that takes it past the nosings."""

import numpy as np
from jaxtyping import Float

from ..body.easing import smoothstep
from ..body.skeleton import XZ
from ..body.smoothing import gaussian_smoothed
from ..solve.scene import Scene
from .footfalls import Footfall, Shoe
from .tracks import interpolated, metres_along

DROP_METRES = 0.05
"""A foot that lands this much lower than the other reaches down with its toes."""

_ROLL_SHARE = 0.45
"""Of the swing's time, how long before it the heel starts to rise."""
_STEEPEST_SHARE = 0.1
"""The same for how long after it the foot points furthest down."""
_SETTLING_SHARE = 0.3
"""The same for the heel to come down, after the toes have landed first."""
_LEAVING_PITCH = np.radians(-28)
_LEAVING_PITCH_DOWNWARDS = np.radians(-38)
_LANDING_PITCH_DOWNWARDS = np.radians(-18)
_CLEARANCE_METRES = 0.055
"""Over the nosings, at the middle of a swing."""
_CLEARANCE_DOWNWARDS_METRES = 0.035
_TIP_DIP_SHARE = 0.4
"""Of its length, how far the tip of a swinging shoe hangs below the ball."""
_SHOE_MARGIN_METRES = 0.015
"""Under the gap that a standing shoe keeps from a riser, so that it need not rise before it moves."""
_LONGEST_SHOE_METRES = 0.32
_SAMPLES = 48
_ROUNDING_SAMPLES = 2.0


def _pitch_share(shoe: Shoe) -> float:
    """How much of the usual pitch a foot has, so that the ends of a huge boot move no further than a shoe's."""
    return min(_LONGEST_SHOE_METRES / (shoe.to_heel + shoe.to_tip), 1)


def _upper_hull(along: np.ndarray, heights: np.ndarray) -> Float[np.ndarray, "corners 2"]:
    """The corners of a string that is pulled tight over these points, from the first to the last."""
    corners: list[tuple[float, float]] = []
    for x, y in zip(along.tolist(), heights.tolist(), strict=True):
        while len(corners) > 1:
            (x_0, y_0), (x_1, y_1) = corners[-2:]
            if (y_1 - y_0) * (x - x_0) > (y - y_0) * (x_1 - x_0):
                break
            corners.pop()
        corners.append((x, y))
    return np.array(corners)


def arc(leaving: Footfall, landing: Footfall, scene: Scene, shoe: Shoe) -> Float[np.ndarray, "samples 3"]:
    """The sole under the ball of the foot, at even times from one footfall to the next."""
    shares = np.linspace(0, 1, _SAMPLES)
    way = landing.ball - leaving.ball
    line = leaving.ball + shares[:, None] * way
    forward = np.array([np.sin(landing.heading), 0, np.cos(landing.heading)])
    along_sole = np.array([-shoe.to_heel - _SHOE_MARGIN_METRES, 0, shoe.to_tip + _SHOE_MARGIN_METRES])
    under_heel, under_ball, under_tip = scene.height(line + along_sole[:, None, None] * forward)

    goes_down = way[1] < -DROP_METRES
    arch = np.sqrt(np.sin(np.pi * shares).clip(0))
    heel_lift = goes_down * shoe.to_heel * np.sin(-_LANDING_PITCH_DOWNWARDS * _pitch_share(shoe))
    tip_dip = _TIP_DIP_SHARE * shoe.to_tip * _pitch_share(shoe) * arch
    needed = np.max([under_heel - heel_lift, under_ball, under_tip + tip_dip], axis=0)
    needed += (_CLEARANCE_DOWNWARDS_METRES if goes_down else _CLEARANCE_METRES) * arch
    needed[[0, -1]] = line[[0, -1], 1]

    # The foot runs along a string that is pulled tight over those heights.
    metres = max(float(np.linalg.norm(way[XZ])), _SHOE_MARGIN_METRES)
    corners = _upper_hull(shares * metres, needed)
    along_string = metres_along(corners)
    covered, heights = interpolated(smoothstep(shares) * along_string[-1], along_string, corners).T
    path = leaving.ball + (covered / metres)[:, None] * way
    path[:, 1] = heights
    return gaussian_smoothed(path, _ROUNDING_SAMPLES)


def pitch_knots(lifts: float, lands: float, reaches_down: bool, shoe: Shoe) -> list[tuple[float, float]]:
    """The times and angles through which a foot rolls off, swings and comes to stand flat again."""
    swing = lands - lifts
    leaving = _pitch_share(shoe) * (_LEAVING_PITCH_DOWNWARDS if reaches_down else _LEAVING_PITCH)
    landing = _pitch_share(shoe) * _LANDING_PITCH_DOWNWARDS
    knots = [(lifts - _ROLL_SHARE * swing, 0.0), (lifts + _STEEPEST_SHARE * swing, leaving)]
    if not reaches_down:
        return [*knots, (lands, 0.0)]
    return [*knots, (lands, landing), (lands + _SETTLING_SHARE * swing, 0.0)]
