"""Keeping the homes tidy: one Blender changes a home at a time, and what is not in use is deleted."""

import os
import re
import secrets
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...errors import UserError
from .. import storage
from ..child import Child
from .stages import Stage
from .wheels import DOWNLOADS

_DELETE_FOLDERS = """
import os, shutil, sys
for folder in sys.argv[1:]:
    if os.name == "nt":  # This prefix lifts the limit on a path's length, which some of PyTorch's files pass.
        folder = "\\\\\\\\?\\\\" + ("UNC" + folder[1:] if folder.startswith("\\\\\\\\") else folder)
    shutil.rmtree(folder, ignore_errors=True)
"""

deleters: list[Child] = []
"""The processes that were started to delete folders."""


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Keep other Blenders from changing this home. SQLite's lock works on every system, and a crash frees it."""
    home.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / "lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise UserError(
                f"Another Blender may be setting up the engine ({error}). Let it finish."
            ) from error
        yield


def unused_name(home: Path) -> Path:
    """A path in this home at which there is nothing. It is short, because Windows' paths must be."""
    while (path := home / secrets.token_hex(2)).exists():
        pass
    return path


def _delete_later(folders: Sequence[Path]) -> None:
    """Another process does it, since thousands of files take seconds. What it leaves goes at the next sweep."""
    if folders:
        with suppress(UserError, OSError):
            deleters.append(
                Child([sys.executable, "-P", "-S", "-c", _DELETE_FOLDERS, *folders], Path(os.devnull))
            )


def _unused_folders(home: Path) -> list[Path]:
    """The folders of failed, cancelled and replaced set-ups."""
    in_use = storage.packages_in_use(home)
    return [path for path in home.iterdir() if re.fullmatch(r"[0-9a-f]{4,6}", path.name) and path != in_use]


def sweep(home: Path) -> None:
    """Start deleting all but the packages in use and the downloads. The caller holds the lock."""
    _delete_later(_unused_folders(home))


def discard_downloads(home: Path) -> None:
    """Leave them to the next sweep, under a name that no later download will use. The caller holds the lock."""
    with suppress(FileNotFoundError):
        (home / DOWNLOADS).rename(unused_name(home))


def is_occupied(home: Path) -> bool:
    """Whether there is anything in this home worth removing."""
    return bool(storage.packages_in_use(home)) or (home / DOWNLOADS).is_dir()


def remove(home: Path) -> Stage[None]:
    """Delete a home and all in it. From its first step on, the engine is not set up there."""
    with locked(home):
        storage.unmark_ready(home)
        discard_downloads(home)
        sweep(home)
        while any(deleter.running for deleter in deleters):
            yield None
        if _unused_folders(home):
            raise UserError(f"Some files are in use. Close other Blenders, then delete the folder {home}.")
    for name in (storage.log_file().name, "lock"):
        (home / name).unlink(missing_ok=True)
    with suppress(OSError):  # They stay if anything else is in them.
        home.rmdir()
        home.parent.rmdir()


def _adopt(former_home: Path) -> None:
    """Move the packages to the shared home of their Python, unless that has some that serve."""
    packages = storage.usable_packages(former_home)
    home = storage.home(former_home.name)
    if not packages or storage.usable_packages(home):
        return
    with locked(home):
        storage.mark_ready(packages.rename(unused_name(home)))
        sweep(home)


def adopt_former_homes() -> None:
    """Take over what release 0.2.0 set up among this Blender's settings, and delete the rest of it."""
    finished_with = []
    for former_home in storage.homes_in(storage.former_root()):
        if former_home == storage.home(former_home.name):
            continue  # MOTIONWRIGHT_HOME names that very folder.
        try:
            _adopt(former_home)
        except (UserError, OSError):
            continue  # It is in use, or on another disk. It serves from where it is.
        finished_with.append(former_home)
    _delete_later(finished_with)
