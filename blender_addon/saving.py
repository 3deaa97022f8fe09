"""Writing files so that they appear whole or not at all."""

from contextlib import AbstractContextManager
from pathlib import Path

from .engine.bundle import wire
from .errors import UserError


def check_free(path: Path, overwrite: bool) -> None:
    """Raises unless a file may be written at `path`. Call it before slow work whose result will go there."""
    if path.exists() and not overwrite:
        raise UserError(f'{path} already exists. Choose another place, or tick "Overwrite".')


def whole_file(path: Path) -> AbstractContextManager[Path]:
    """A scratch path of the same name, moved to `path` if the block succeeds."""
    return wire.files.staged(path)
