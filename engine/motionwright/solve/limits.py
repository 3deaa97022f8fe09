"""How far each joint turns: bounds on its local rotation vector, a little wider than the corpus's range."""

import numpy as np

from ..body.skeleton import JOINTS, MIRROR

# Degrees about x (pitch forward), y (turn left) and z (roll right), for the spine and the left side.
_DEGREES = {
    "pelvis": ((-360, 360), (-360, 360), (-360, 360)),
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


def _bounds() -> np.ndarray:
    bounds = np.zeros((len(JOINTS), 3, 2))
    for name, degrees in _DEGREES.items():
        joint = JOINTS.index(name)
        left = np.radians(degrees)
        bounds[MIRROR[joint]] = [left[0], -left[1, ::-1], -left[2, ::-1]]
        bounds[joint] = left
    return bounds


LOWER, UPPER = np.moveaxis(_bounds(), -1, 0)
"""Each (22, 3), in radians."""
