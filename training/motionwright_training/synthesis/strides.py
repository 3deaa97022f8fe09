"""One stride of a gait, repeated for as long as needed along a line or a curve."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.spatial.distance import cdist

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.solve.solver import solve

from .joining import pose_features

_SHORTEST, _LONGEST = 11, 50
"""Frames in a cycle."""
_SLOWEST = 0.012
"""Metres a frame."""
_MISMATCH, _LARGEST_TURN = 0.4, 0.2


def find_stride(motion: Motion) -> Motion | None:
    """The cycle whose ends match best, as a loop with the mismatch spread over it, or None if there is no such."""
    features, index = pose_features(motion), np.arange(len(motion))
    period, travel = index - index[:, None], cdist(motion.root[:, ::2], motion.root[:, ::2])
    distances = cdist(features, features)
    halfway = distances[index[:, None], (index + index[:, None]) // 2]
    plausible = (period >= _SHORTEST) & (period <= _LONGEST) & (travel > _SLOWEST * period)
    fits = plausible & (halfway > 2 * distances)
    first, last = np.unravel_index(np.where(fits, distances, np.inf).argmin(), distances.shape)
    if not fits[first, last] or distances[first, last] > _MISMATCH:
        return None
    cycle, share = motion[first:last], np.arange(last - first)[:, None] / (last - first)
    gap = quaternions.difference(motion.rotations[last], motion.rotations[first])
    if abs(gap[0, 1]) > _LARGEST_TURN:
        return None
    stride = motion.root[last] - motion.root[first]
    rotations = quaternions.turned(cycle.rotations, share[..., None] * gap)
    root = cycle.root - share * stride * (0, 1, 0)
    return replace(cycle, root=root, rotations=rotations, stride=stride * (1, 0, 1))


def steered(motion: Motion, turns: Float[np.ndarray, " frames"]) -> Motion:
    """A straight walk or run turned by so many radians at each frame, with its feet planted again."""
    spin, rotations = quaternions.yaw(turns), motion.rotations.copy()
    rotations[:, 0] = quaternions.multiply(spin, rotations[:, 0])
    steps = quaternions.rotate(spin, np.diff(motion.root, axis=0, prepend=motion.root[:1]))
    return solve(replace(motion, root=motion.root[0] + steps.cumsum(0), rotations=rotations))
