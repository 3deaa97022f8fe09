"""One stride of a gait, repeated for as long as needed along a line or a curve."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.spatial.distance import cdist

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.body.skeleton import HORIZONTAL, PELVIS, UP, XZ
from motionwright.finishing.finish import CAPTURED, finish

from ..geometry import Y
from .joining import pose_features

_SHORTEST_CYCLE_SECONDS = 0.55
"""A sprinter's."""
_LONGEST_CYCLE_SECONDS = 2.5
"""That of a creep."""
_SLOWEST_PACE = 0.24
"""In m/s. Anything slower is marking time."""
_LARGEST_MISMATCH = 0.4
"""Between the `pose_features` of a cycle's ends. More would show as a limp."""
_LARGEST_TURN = 0.2
"""Radians that the body may turn in a cycle that passes for straight."""


def _best_cycle(motion: Motion) -> tuple[int, int] | None:
    """The two frames, a plausible stride apart, that match best."""
    features = pose_features(motion)
    mismatch = cdist(features, features)
    index = np.arange(len(motion))
    seconds = (index - index[:, None]) / motion.fps
    travel = cdist(motion.root[:, XZ], motion.root[:, XZ])
    plausible = (seconds >= _SHORTEST_CYCLE_SECONDS) & (seconds <= _LONGEST_CYCLE_SECONDS)
    plausible &= travel > _SLOWEST_PACE * seconds
    # Halfway through one cycle the other foot leads. Halfway through two, the pose would match as well.
    mismatch_halfway = mismatch[index[:, None], (index + index[:, None]) // 2]
    plausible &= mismatch_halfway > 2 * mismatch
    mismatch = np.where(plausible, mismatch, np.inf)
    first, last = np.unravel_index(mismatch.argmin(), mismatch.shape)
    if mismatch[first, last] > _LARGEST_MISMATCH:
        return None
    return int(first), int(last)


def find_stride(motion: Motion) -> Motion | None:
    """The cycle whose ends match best, as a loop with the mismatch spread over it, or None if there is no such."""
    ends = _best_cycle(motion)
    if not ends:
        return None
    first, last = ends
    gap = quaternions.difference(motion.rotations[last], motion.rotations[first])
    if abs(gap[PELVIS, Y]) > _LARGEST_TURN:
        return None
    cycle = motion[first:last]
    share = np.arange(len(cycle))[:, None] / len(cycle)
    travel = motion.root[last] - motion.root[first]
    rotations = quaternions.turned(cycle.rotations, share[..., None] * gap)
    root = cycle.root - share * travel * UP
    return replace(cycle, root=root, rotations=rotations, stride=travel * HORIZONTAL)


def steered(motion: Motion, turns: Float[np.ndarray, " frames"]) -> Motion:
    """A straight walk or run turned by so many radians at each frame, with its feet planted again."""
    yaw = quaternions.yaw(turns)
    rotations = motion.rotations.copy()
    rotations[:, PELVIS] = quaternions.multiply(yaw, rotations[:, PELVIS])
    steps = np.diff(motion.root, axis=0, prepend=motion.root[:1])
    root = motion.root[0] + quaternions.rotate(yaw, steps).cumsum(0)
    return finish(replace(motion, root=root, rotations=rotations), CAPTURED)
