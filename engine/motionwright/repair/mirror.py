"""The body in a mirror. The networks are not quite symmetric, so asking both ways and averaging lowers their error."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import Array, like
from ..body.mirroring import POINT_SIGNS, mirrored
from ..body.motion import Motion
from ..body.skeleton import MIRROR, MIRROR_SIGNS

POSE_MIRROR = np.array(MIRROR[1:]) - 1
"""`MIRROR` for a pose, which leaves out the pelvis."""


def mirrored_pose(poses: Float[Array, "*b 21 4"]) -> Float[Array, "*b 21 4"]:
    return poses[..., POSE_MIRROR, :] * like(MIRROR_SIGNS, poses)


def mirrored_pelvis(states: Float[Array, "*b 4"]) -> Float[Array, "*b 4"]:
    """The mirror images of heights and tilts, as `pelvis_state` gives them."""
    return states * like([1, *POINT_SIGNS], states)


def asked_both_ways(guess: Callable[[Motion], Motion], motion: Motion) -> Motion:
    """The motion halfway between the guess for it and the mirrored guess for its mirror image."""
    plain = guess(motion)
    other = mirrored(guess(mirrored(motion)))
    rotations = quaternions.slerp(plain.rotations, other.rotations, 0.5)
    return replace(motion, root=(plain.root + other.root) / 2, rotations=rotations, contacts=None)
