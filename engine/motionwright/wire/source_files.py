"""The files that a batch reads, which it must never replace."""

from collections.abc import Iterable
from pathlib import Path


class SourceFiles:
    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._identities = {_identity(path) for path in paths if path.exists()}

    def objection_to(self, output: Path) -> str | None:
        """Why nothing may be written at `output`, if it is one of the sources by any name."""
        if output.exists() and _identity(output) in self._identities:
            return (
                f"{output} is one of this batch's own sources, so it is not replaced. Choose another folder."
            )
        return None


def _identity(path: Path) -> tuple[int, int]:
    """The same for one file, whatever links and spelling lead to it."""
    status = path.stat()
    return status.st_dev, status.st_ino
