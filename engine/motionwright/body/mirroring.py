"""The body in a mirror that stands in the plane x = 0."""

from dataclasses import replace

import numpy as np

from .motion import Motion
from .skeleton import MIRROR_SIGNS

POINT_SIGNS = np.array([-1, 1, 1])
"""What turns a point into its mirror image."""


def mirrored(motion: Motion) -> Motion:
    """The motion with left and right exchanged, its hands and its body's proportions included."""
    skeleton = motion.skeleton
    twins = list(skeleton.mirror)
    twin_contacts = [skeleton.contact_joints.index(twins[joint]) for joint in skeleton.contact_joints]
    return replace(
        motion,
        root=motion.root * POINT_SIGNS,
        rotations=motion.rotations[:, twins] * MIRROR_SIGNS,
        contacts=None if motion.contacts is None else motion.contacts[:, twin_contacts],
        offsets=motion.offsets[..., twins, :] * POINT_SIGNS,
        stride=None if motion.stride is None else motion.stride * POINT_SIGNS,
        hands=None if motion.hands is None else motion.hands[:, ::-1] * MIRROR_SIGNS,
    )
