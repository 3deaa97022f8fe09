"""Joint angles that no body can reach."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.motion import Motion
from ..body.skeleton import ANKLES, ELBOWS, FORWARD, KNEES, WRISTS
from ..solve.limits import LOWER, UPPER
from .breaks import LEEWAY
from .faults import Marks

_HINGES = KNEES + ELBOWS
_LOWER_ENDS = ANKLES + WRISTS
_BENDS = np.array([-FORWARD, -FORWARD, FORWARD, FORWARD])
"""The way that each hinge's lower bone swings, in its upper bone's axes."""
_BACKWARDS = np.radians(26)
"""A hinge that is bent further the wrong way is broken. Animators overextend by nearly this much."""
_BALL_JOINT = np.radians(35)
"""A knee or elbow that swings this far sideways is no hinge on its rig, and has no wrong way."""
_PAST_LIMIT = np.radians(60)
"""How far any other joint must be past its limit to be odd."""
_STILL_WRONG = 0.4
"""Marks spread out in time for as long as a joint is past by this share of either angle."""


def _spread(excess: Float[np.ndarray, "frames joints"]) -> Bool[np.ndarray, "frames joints"]:
    """Where the excess is over one, and from there outwards in time while it is clearly wrong."""
    return ndimage.binary_propagation(excess > 1, np.ones((3, 1), bool), excess > _STILL_WRONG)


def _past_limits(motion: Motion) -> Bool[np.ndarray, "frames joints"]:
    """Rigs differ in which bone carries a limb's twist, so that of a wrist does not count."""
    vectors = quaternions.log(motion.rotations)
    vectors[:, WRISTS, 0] = 0
    excess = np.maximum(LOWER - vectors, vectors - UPPER).max(-1) / (LEEWAY[: len(LOWER)] * _PAST_LIMIT)
    is_rigs_convention = (excess > _STILL_WRONG).mean(0) > 0.5
    excess[:, is_rigs_convention] = 0
    excess[:, _HINGES] = 0
    return _spread(excess)


def find_impossible(motion: Motion) -> tuple[Marks, Marks]:
    """The hinges that bend backwards, and the other joints that are far past a limit, which may be meant."""
    at_rest = unit(motion.offsets[..., _LOWER_ENDS, :])
    bones = quaternions.rotate(motion.rotations[:, _HINGES], at_rest)
    backwards = _spread(-dot(bones, _BENDS)[..., 0] / np.sin(_BACKWARDS))
    sideways = abs(dot(bones, cross(at_rest, _BENDS))[..., 0])
    is_hinge = sideways.max(0) < np.sin(_BALL_JOINT)

    certain = np.zeros((len(motion), len(LEEWAY)), bool)
    certain[:, _HINGES] = backwards & is_hinge
    doubtful = np.pad(_past_limits(motion), ((0, 0), (0, 1)))
    doubtful[:, _HINGES] = backwards & ~is_hinge
    return certain, doubtful
