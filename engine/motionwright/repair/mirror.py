"""The body in a mirror. The networks are not quite symmetric, so asking both ways and averaging lowers their error."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.arrays import Array, like
from ..body.motion import Motion
from ..body.skeleton import MIRROR, MIRROR_SIGNS

OTHER_SIDE = np.array(MIRROR[1:]) - 1
"""`MIRROR` for the 21 joints of a pose."""
_POINT = np.array([-1, 1, 1])


def mirrored_pose(poses: Float[Array, "*b 21 4"]) -> Float[Array, "*b 21 4"]:
    return poses[..., OTHER_SIDE, :] * like(MIRROR_SIGNS, poses)


def mirrored(motion: Motion) -> Motion:
    return replace(
        motion,
        root=motion.root * _POINT,
        rotations=motion.rotations[:, MIRROR] * MIRROR_SIGNS,
        contacts=None if motion.contacts is None else motion.contacts[:, [2, 3, 0, 1]],
        offsets=motion.offsets[..., MIRROR, :] * _POINT,
        stride=None if motion.stride is None else motion.stride * _POINT,
    )
