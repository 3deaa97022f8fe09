"""Motionwright's own NPZ: a `Motion`'s arrays, and its joint positions for other programs."""

import zipfile
from pathlib import Path

import numpy as np

from ..body.motion import Motion
from ..body.skeleton import JOINTS, PARENTS
from ..errors import InputError

FORMAT = 1
MAX_BYTES = 1 << 30

_VERSION_KEY = "motionwright_format"
_OPTIONAL = ("contacts", "offsets", "stride")


def write_npz(motion: Motion, path: Path) -> None:
    arrays = {name: getattr(motion, name) for name in ("root", "rotations", "fps", "positions", *_OPTIONAL)}
    arrays |= {_VERSION_KEY: FORMAT, "joints": JOINTS, "parents": PARENTS}
    with path.open("wb") as file:
        np.savez(file, **{name: array for name, array in arrays.items() if array is not None})


def read_npz(path: Path) -> Motion | None:
    """None for an NPZ of some other kind."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        with np.load(path) as arrays:
            if not {"root", "rotations"} <= set(arrays):
                return None
            if arrays.get(_VERSION_KEY, FORMAT) > FORMAT:
                raise InputError("it is from a newer release of Motionwright")
            optional = {name: arrays[name] for name in _OPTIONAL if name in arrays}
            motion = Motion(arrays["root"], arrays["rotations"], float(arrays["fps"]), **optional)
        for name, shape in (("contacts", (len(motion), 4)), ("stride", (3,))):
            if name in optional and optional[name].shape != shape:
                raise InputError(f"its {name} should have the shape {shape}")
    except (zipfile.BadZipFile, ValueError, TypeError, KeyError, EOFError, MemoryError) as error:
        raise InputError(f"{path.name} cannot be read as a motion: {str(error).rstrip('.')}.") from error
    return motion
