"""Turning the whole body to its pinned headings: a miss there is made up by turning round, not by a twist."""

from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.easing import EXACT, smoothest
from ..body.motion import Motion
from ..pins.goals import Goals

_TURNING_SECONDS = 0.4


def faced(motion: Motion, goals: Goals) -> Motion:
    """The body turned about its root, which keeps its path. The first frame stays as it is unless it is pinned."""
    goals = goals[(goals.joint == 0) & goals.rotation_axes[:, 1]]
    if goals.rotation_axes.all():
        return motion
    goals = goals[np.argsort(goals.frame, kind="stable")]
    misses = quaternions.heading(goals.rotation) - quaternions.heading(motion.rotations[goals.frame, 0])
    values, weights = np.zeros((len(motion), 1)), np.zeros(len(motion))
    values[goals.frame, 0], weights[[0, *goals.frame]] = np.unwrap(np.r_[0, misses])[1:], EXACT
    turns = smoothest(_TURNING_SECONDS * motion.fps, values, weights)[:, 0]
    rotations = motion.rotations.copy()
    rotations[:, 0] = quaternions.multiply(quaternions.yaw(turns), rotations[:, 0])
    return replace(motion, rotations=rotations)
