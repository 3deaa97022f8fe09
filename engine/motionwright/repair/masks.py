"""Which joints of which frames are to be replaced, and keeping what replaces them anatomical."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import HUMAN, JOINT_COUNT, joint_mask
from ..errors import InputError
from ..solve.limits import LOWER, UPPER

Mask = Bool[np.ndarray, "frames joints"]
Selection = Bool[np.ndarray, "*frames joints"] | Sequence[str] | str
"""A mask, or the names of joints and body parts, which then hold for every frame."""


def check_human(motion: Motion) -> None:
    if motion.skeleton != HUMAN:
        raise InputError(f"Repair knows only the {JOINT_COUNT}-joint body. Retarget the motion to it first.")


def as_mask(selection: Selection, frames: int) -> Mask:
    mask = np.asarray(selection)
    if mask.dtype.kind == "U":
        mask = joint_mask(mask.ravel().tolist())
    shape = (frames, JOINT_COUNT)
    if mask.shape not in ((JOINT_COUNT,), shape) or not np.isin(mask, (0, 1)).all():
        raise InputError(
            f"The mask must be true or false for each frame and joint, of shape {shape}, not {mask.shape}."
        )
    return np.broadcast_to(mask, shape).astype(bool)


def within_limits(poses: Float[np.ndarray, "*b 21 4"]) -> Float[np.ndarray, "*b 21 4"]:
    """The rotations below the pelvis, with each clipped to its joint's range."""
    return quaternions.exp(quaternions.log(poses).clip(LOWER[1:], UPPER[1:]))


def below_pelvis(
    rotations: Float[np.ndarray, "frames joints 4"], poses: Float[np.ndarray, "frames 21 4"]
) -> Float[np.ndarray, "frames joints 4"]:
    """These poses under the pelvises of `rotations`."""
    return np.concatenate([rotations[:, :1], poses], 1)
