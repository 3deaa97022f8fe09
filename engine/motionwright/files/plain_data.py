"""The arrays in .npy, .npz, .pkl and .pt files, whatever they were saved in. No file's code is ever run."""

import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from tokenize import TokenError
from typing import Any

import numpy as np

from ..errors import InputError
from .pickles import read_pickle

MAX_BYTES = 2 << 30
"""Of a file, and of what it unpacks to. Estimators save whole meshes beside their poses."""

_TORCH_PICKLE = "data.pkl"
"""The member of a .pt file that describes what it holds."""


def _read_npy(data: bytes) -> Any:
    """An array, or the plain data that `np.save` pickled."""
    stream = io.BytesIO(data)
    if np.lib.format.read_magic(stream) == (1, 0):
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    else:
        shape, is_fortran, dtype = np.lib.format.read_array_header_2_0(stream)
    if dtype.hasobject:
        return read_pickle(stream)
    return np.ndarray(shape, dtype, data, stream.tell(), order="F" if is_fortran else "C")


def _read_archive(path: Path) -> Any:
    """The members of an .npz file by name, or what `torch.save` wrote."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 30} GB")
        members = {PurePosixPath(name): archive.read(name) for name in archive.namelist()}
    by_name = {member.name: data for member, data in members.items()}
    if _TORCH_PICKLE in by_name:
        return read_pickle(io.BytesIO(by_name[_TORCH_PICKLE]), lambda key, _size: by_name[key])
    return {member.stem: _read_npy(data) for member, data in members.items() if member.suffix == ".npy"}


def read_plain_data(path: Path) -> Any:
    """An array, or dicts and lists that hold some. The arrays are read-only."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES >> 30} GB.")
    suffix = path.suffix.lower()
    try:
        if suffix == ".npy":
            return _read_npy(path.read_bytes())
        if suffix == ".npz" or zipfile.is_zipfile(path):
            return _read_archive(path)
        return read_pickle(io.BytesIO(path.read_bytes()))
    except (
        ValueError,
        TypeError,
        EOFError,
        RuntimeError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path.name} cannot be read: {str(error).rstrip('.')}. "
            "If the program that wrote it can open it, save its arrays again with numpy.savez."
        ) from error


def numbers(value: Any) -> np.ndarray | None:
    """The value as an array of floats, if it is a number or an array of them."""
    if isinstance(value, int | float):
        return np.array(float(value))
    if isinstance(value, list) and value and all(isinstance(item, np.ndarray) for item in value):
        is_stack = len({item.shape for item in value}) == 1 and len(value) * value[0].nbytes <= MAX_BYTES
        value = np.stack(value) if is_stack else None
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size:
        return value.astype(float)
    return None
