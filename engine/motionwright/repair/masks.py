"""Which joints of which frames are to be replaced, and keeping what replaces them anatomical."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.skeleton import joint_mask
from ..errors import InputError
from ..solve.limits import LOWER, UPPER

Selection = Bool[np.ndarray, "*frames 22"] | Sequence[str] | str
"""A mask, or the names of joints and body parts, which then hold for every frame."""


def as_mask(selection: Selection, frames: int) -> Bool[np.ndarray, "frames 22"]:
    mask = np.asarray(selection)
    if mask.dtype.kind == "U":
        mask = joint_mask(mask.ravel().tolist())
    if mask.shape not in ((22,), (frames, 22)) or not np.isin(mask, (0, 1)).all():
        raise InputError(
            f"The mask must be true or false for each frame and joint, of shape ({frames}, 22), not {mask.shape}."
        )
    return np.broadcast_to(mask, (frames, 22)).astype(bool)


def within_limits(poses: Float[np.ndarray, "*b 21 4"]) -> Float[np.ndarray, "*b 21 4"]:
    return quaternions.exp(quaternions.log(poses).clip(LOWER[1:], UPPER[1:]))
