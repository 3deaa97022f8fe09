"""Two things at once: the upper body of one motion over the legs of another."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from . import quaternions
from .motion import Motion
from .skeleton import BODY_PARTS, HEAD, PARENTS, joint_index

CHEST = joint_index("spine3")

_ABOVE_THE_CHEST = [*BODY_PARTS["neck_and_head"], *BODY_PARTS["arms"]]
_SPINE_SHARES = dict(zip(BODY_PARTS["spine"], (0.3, 0.45, 0.75), strict=True))
"""How much of the chest's remaining turn each joint makes, from the lowest. A tenth is left as the gait's sway."""
_COURSE_BLUR_SECONDS = 0.35
"""Takes the swing of the hips out of the heading."""


def with_upper_body(motion: Motion, upper: Motion, ahead: float | None = None) -> Motion:
    """The motion with the other's chest, arms and head, which turn with the motion's course.

    `ahead` is the heading in `upper` that is to point along that course. By default it is its line of sight.
    """
    course = gaussian_filter1d(np.unwrap(motion.headings), _COURSE_BLUR_SECONDS * motion.fps, mode="nearest")
    if ahead is None:
        ahead = float(np.median(np.unwrap(quaternions.heading(upper.world_rotations[:, HEAD]))))
    wanted_chest = quaternions.multiply(quaternions.yaw(course - ahead), upper.world_rotations[:, CHEST])

    rotations = motion.rotations.copy()
    rotations[:, _ABOVE_THE_CHEST] = upper.rotations[:, _ABOVE_THE_CHEST]
    for joint, share in _SPINE_SHARES.items():
        world = replace(motion, rotations=rotations).world_rotations
        remaining = quaternions.difference(world[:, CHEST], wanted_chest)
        turned = quaternions.turned(world[:, joint], share * remaining)
        rotations[:, joint] = quaternions.multiply(quaternions.inverse(world[:, PARENTS[joint]]), turned)
    return replace(motion, rotations=rotations)
