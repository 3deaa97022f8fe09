"""Writing files so that they appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError
from .wire.files import staged


def check_free(path: Path, overwrite: bool) -> None:
    """Raises unless a file may be written at `path`. Call it before slow work whose result will go there."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or ask to overwrite it.")


@contextmanager
def whole_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """A scratch path of the same name, moved to `path` if the block succeeds."""
    check_free(path, overwrite)
    with staged(path) as scratch:
        yield scratch
