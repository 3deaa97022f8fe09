"""The shape of a character's feet: how high the ankles stand, and how far the shoes reach.

Lengths are in metres at human scale.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.skeleton import ANKLES, FORWARD, HIPS, KNEES, OFFSETS, PELVIS, TOES
from .calibration import Calibration
from .matrices import Vector, Y, degrees_between
from .t_pose import UPRIGHT_LEG_DEGREES

SolePoints = Float[np.ndarray, "points 3"]
"""The lowest points of the undeformed skin."""

_USUAL_TOE_HEIGHT = 0.02
"""Over the floor, as on the default body."""
_USUAL_ANKLE_HEIGHT = 0.08
"""The same for the ankle."""
_LEVEL_FOOT = 0.01
"""A toe joint that is no further below the ankle than this says nothing of the ankle's height."""
_TOE_HEIGHTS = (-0.01, 0.1)
"""The least and the most that a toe joint stands over the floor."""
_HIGHEST_LEVEL_ANKLE = 0.14
"""An ankle may stand this high whatever its toe says."""
_TOELESS_ANKLE_HEIGHTS = (0.01, 0.34)
"""From a flat foot to a platform boot."""

_AROUND_FOOT = (0.12, 0.15, 0.45)
"""How far aside, up and forward of the toe joint the points of its sole may be."""
_AROUND_TOELESS_FOOT = (0.12, 0.4, 0.7)
"""The same, from the ankle."""
_SHORTEST_TOE = 0.02
"""Keeps a toe bone at the very tip of its shoe from bending wildly."""
_SHORTEST_FOOT = 0.05
"""Gives even a peg leg a direction to point in."""


@dataclass(frozen=True, eq=False)
class Stance:
    """How the body stands in its T-pose."""

    offsets: Float[np.ndarray, "joints 3"]
    """The body's proportions, with the pelvis over the floor."""
    sole_level: float
    """Along the body's up in the neutral pose, in the armature's units."""
    toe_length: float | None
    """From the toe joint to the tip of the shoe, if the rig has toes and a skin that tells."""
    heel_length: float | None
    """From under the ankle to the back of the shoe, if it has such a skin."""


def _reach_of_shoe(
    calibration: Calibration, soles: SolePoints, joint: int, around: tuple[float, ...], way: Vector = FORWARD
) -> float | None:
    """How far from this joint the sole under it ends, this way."""
    from_joint = (
        (soles - calibration.points[joint]) @ calibration.t_pose.R_tpose_neutral[joint].T / calibration.size
    )
    under = (abs(from_joint) < around).all(1)
    return float((from_joint[under] @ way).max()) if under.any() else None


def _ankle_height(toe_drop: float | None, heights_over_floors: list[float]) -> tuple[float, float]:
    """The first of the heights at which an ankle could stand, or else a guess; and that guess."""
    if toe_drop is None:
        guess = _USUAL_ANKLE_HEIGHT
        lowest, highest = _TOELESS_ANKLE_HEIGHTS
    else:
        guess = toe_drop + _USUAL_TOE_HEIGHT if toe_drop > _LEVEL_FOOT else _USUAL_ANKLE_HEIGHT
        lowest = max(toe_drop + _TOE_HEIGHTS[0], 0)
        highest = max(toe_drop + _TOE_HEIGHTS[1], _HIGHEST_LEVEL_ANKLE)
    return next((height for height in heights_over_floors if lowest <= height <= highest), guess), guess


def find_stance(calibration: Calibration, ground_level: float, soles: SolePoints) -> Stance:
    """The soles are on the armature's origin, or else on the world's ground, if either is where soles could be."""
    size = calibration.size
    up = calibration.t_pose.up
    offsets = calibration.t_pose.offsets / size
    missing_toes = [toe for toe in TOES if toe not in calibration.joint_bones]

    ankle_level = float(calibration.points[ANKLES].mean(0) @ up)
    toe_drop = None if missing_toes else -float(offsets[TOES, 1].mean())
    resting_height, guess = _ankle_height(
        toe_drop, [(ankle_level - level) / size for level in (0, ground_level)]
    )
    # Splayed legs lift the ankles off the floor that the character stands on.
    legs = calibration.points[HIPS] - calibration.points[ANKLES]
    stands_straight = degrees_between(legs, up).max() < UPRIGHT_LEG_DEGREES
    ankle_height = resting_height if stands_straight else min(resting_height, guess)

    # A foot that cannot bend rolls over the tip of its shoe, so its toe joint is put there.
    for toe in missing_toes:
        reach = _reach_of_shoe(calibration, soles, toe, _AROUND_TOELESS_FOOT)
        forward = OFFSETS[toe, 2] if reach is None else max(reach, _SHORTEST_FOOT)
        offsets[toe] = (0, min(_USUAL_TOE_HEIGHT - ankle_height, 0), forward)
    pelvis_to_ankle = offsets[HIPS + KNEES + ANKLES, 1].sum() / len(HIPS)
    offsets[PELVIS] = Y * (ankle_height - pelvis_to_ankle)

    toe_reach = None if TOES[0] in missing_toes else _reach_of_shoe(calibration, soles, TOES[0], _AROUND_FOOT)
    toe_length = None if toe_reach is None else max(toe_reach, _SHORTEST_TOE)
    heel_length = _reach_of_shoe(calibration, soles, ANKLES[0], _AROUND_TOELESS_FOOT, -FORWARD)
    return Stance(offsets, ankle_level - resting_height * size, toe_length, heel_length)
