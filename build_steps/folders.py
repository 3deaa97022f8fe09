"""Where the build finds the project, and keeps what is slow to make."""

import hashlib
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

CACHE = (ROOT / ".cache").resolve()
"""Downloads and environments that only some commands need. It may be a link to a folder that clones share."""


def make_once(folder: Path, recipe: object, make: Callable[[], object]) -> None:
    """Call `make` to fill the folder, unless it has already run to its end for an equal `recipe`."""
    wanted = hashlib.sha256(repr(recipe).encode()).hexdigest()
    stamp = folder / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {folder.name}", flush=True)
    stamp.unlink(missing_ok=True)
    make()
    stamp.write_text(wanted)
