"""Motionwright's own NPZ: a `Motion`'s arrays, and its joint positions for other programs."""

from pathlib import Path
from typing import Any

import numpy as np

from ..body.motion import Motion
from ..body.skeleton import HUMAN, Skeleton
from ..errors import InputError

FORMAT = 1
"""It rises only with a change that an earlier release would misread. Arrays that it does not know do no harm."""

_FORMAT_KEY = "motionwright_format"
_OPTIONAL_ARRAYS = ("contacts", "offsets", "stride", "hands")


def write_npz(motion: Motion, path: Path) -> None:
    arrays: dict[str, Any] = {
        _FORMAT_KEY: FORMAT,
        "root": motion.root,
        "rotations": motion.rotations,
        "fps": motion.fps,
        "positions": motion.positions,
        "joints": motion.skeleton.names,
        "parents": motion.skeleton.parents,
        "rest_offsets": motion.skeleton.offsets,
    }
    for name in _OPTIONAL_ARRAYS:
        if getattr(motion, name) is not None:
            arrays[name] = getattr(motion, name)
    with path.open("wb") as file:
        np.savez(file, **arrays)


def is_own_motion(arrays: dict[str, Any]) -> bool:
    return "root" in arrays and "rotations" in arrays


def _skeleton(arrays: dict[str, Any]) -> Skeleton:
    if "rest_offsets" not in arrays:
        return HUMAN
    skeleton = Skeleton(
        arrays["joints"].tolist(), arrays["parents"].tolist(), arrays["rest_offsets"].tolist()
    )
    return HUMAN if skeleton == HUMAN else skeleton


def _motion(arrays: dict[str, Any]) -> Motion:
    if arrays.get(_FORMAT_KEY, FORMAT) > FORMAT:
        raise InputError("it is from a newer release of Motionwright")
    if "fps" not in arrays:
        raise InputError("it has no `fps`")
    optional = {name: np.array(arrays[name], float) for name in _OPTIONAL_ARRAYS if name in arrays}
    for name, shape in (("contacts", (len(arrays["root"]), 4)), ("stride", (3,))):
        if name in optional and optional[name].shape != shape:
            raise InputError(f"its {name} should have the shape {shape}")
    return Motion(
        root=np.array(arrays["root"], float),
        rotations=arrays["rotations"],
        fps=float(np.asarray(arrays["fps"]).item()),
        contacts=optional["contacts"].astype(bool) if "contacts" in optional else None,
        offsets=optional.get("offsets", _skeleton(arrays).offsets),
        stride=optional.get("stride"),
        hands=optional.get("hands"),
        skeleton=_skeleton(arrays),
    )


def own_motion(arrays: dict[str, Any], name: str) -> Motion:
    """The motion in the arrays of the file with this name."""
    try:
        return _motion(arrays)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{name} cannot be read as a motion: {str(error).rstrip('.')}.") from error
