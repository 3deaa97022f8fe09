"""How far each joint turns: bounds on its local rotation vector, a little wider than the corpus's range."""

from functools import cache

import numpy as np
from jaxtyping import Float

from ..body.skeleton import HUMAN, Skeleton

# Degrees about x (pitch forward), y (turn left) and z (roll right), for the spine and the left side.
_DEGREES = {
    "left_hip": ((-130, 40), (-70, 70), (-30, 70)),
    "spine1": ((-30, 50), (-25, 25), (-22, 22)),
    "left_knee": ((0, 155), (-10, 10), (-5, 5)),
    "spine2": ((-15, 25), (-20, 20), (-15, 15)),
    "left_ankle": ((-50, 65), (-50, 50), (-40, 40)),
    "spine3": ((-15, 20), (-20, 20), (-15, 15)),
    "left_foot": ((-75, 35), (-5, 5), (-5, 5)),
    "neck": ((-40, 40), (-35, 35), (-30, 30)),
    "left_collar": ((-10, 10), (-25, 20), (-12, 35)),
    "head": ((-55, 45), (-55, 55), (-35, 35)),
    "left_shoulder": ((-110, 95), (-125, 60), (-100, 80)),
    "left_elbow": ((-20, 20), (-150, 0), (-8, 8)),
    "left_wrist": ((-125, 125), (-45, 45), (-80, 80)),
}
_FREE = (-360, 360)


@cache
def joint_limits(skeleton: Skeleton) -> tuple[Float[np.ndarray, "joints 3"], Float[np.ndarray, "joints 3"]]:
    """The lower and the upper bounds, in radians. The pelvis, and any joint not listed, turns freely."""
    bounds = np.tile(np.radians(_FREE), (len(skeleton), 3, 1))
    for name, degrees in _DEGREES.items():
        joint = skeleton.index(name)
        pitch, turn, roll = np.radians(degrees)
        bounds[skeleton.mirror[joint]] = [pitch, -turn[::-1], -roll[::-1]]
        bounds[joint] = [pitch, turn, roll]
    return bounds[..., 0], bounds[..., 1]


LOWER, UPPER = joint_limits(HUMAN)
