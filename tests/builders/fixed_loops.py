"""A loop made from a stored clip, so that tests of loops do not depend on the bundled weights."""

from dataclasses import replace

import numpy as np

from motionwright.body import quaternions
from motionwright.finishing.finish import GENERATED, finish

from .fixed_clips import sliding_walk


def walking_loop():
    """One planted cycle of the stored walk, with what its ends differ by spread over it."""
    walk = sliding_walk()[40:]
    mismatches = quaternions.difference(walk.rotations[20:45], walk.rotations[0])
    frames = 20 + int((mismatches**2).sum((1, 2)).argmin())
    share = np.arange(frames)[:, None, None] / frames
    rotations = quaternions.turned(walk.rotations[:frames], share * mismatches[frames - 20])
    stride = (walk.root[frames] - walk.root[0]) * (1, 0, 1)
    return finish(replace(walk[:frames], rotations=rotations, stride=stride), GENERATED)
