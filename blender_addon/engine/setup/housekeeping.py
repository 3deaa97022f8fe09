"""Keeping the homes tidy: one Blender changes a home at a time, and what is not in use is deleted."""

import os
import re
import secrets
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ...errors import UserError
from .. import storage
from ..child import Child
from .stages import Stage
from .wheels import DOWNLOADS

_DELETE_FOLDERS = "import shutil, sys\nfor folder in sys.argv[1:]: shutil.rmtree(folder, ignore_errors=True)"

_RANDOM_NAME = re.compile(r"[0-9a-f]{4}")
"""What `unused_name` makes. Nothing else in a home is ever swept."""

deleters: list[Child] = []
"""The processes that were started to delete folders."""


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Keep other Blenders from changing this home. SQLite's lock works on every system, and a crash frees it."""
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(sqlite3.connect(home / "lock", timeout=0)))
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise UserError("Another Blender is setting up the engine. Let it finish.") from error
            raise UserError(f"{home} cannot be changed ({error}). Check that it is yours.") from error
        yield


def unused_name(home: Path) -> Path:
    """A path in this home at which there is nothing. It is short, because Windows' paths must be."""
    while True:
        path = home / secrets.token_hex(2)
        if not path.exists():
            return path


def _without_length_limit(folder: Path) -> str:
    """The path in the form that lifts Windows' limit on its length, which some files of PyTorch 2.13 pass."""
    if os.name != "nt":
        return str(folder)
    is_on_network = folder.drive.startswith("\\\\")
    return rf"\\?\UNC{str(folder)[1:]}" if is_on_network else rf"\\?\{folder}"


def _delete_later(folders: Sequence[Path]) -> None:
    """Another process does it, since thousands of files take seconds. What it leaves goes at the next sweep."""
    if not folders:
        return
    command = [sys.executable, "-P", "-S", "-c", _DELETE_FOLDERS, *map(_without_length_limit, folders)]
    with suppress(UserError, OSError):
        deleters.append(Child(command, log=Path(os.devnull)))


def _unused_folders(home: Path) -> list[Path]:
    """The folders of failed, cancelled and replaced set-ups."""
    in_use = storage.packages_in_use(home)
    return [path for path in home.iterdir() if _RANDOM_NAME.fullmatch(path.name) and path != in_use]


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
    former_root = storage.former_root()
    if not former_root:
        return
    finished_with = []
    for former_home in storage.homes_in(former_root):
        if former_home == storage.home(former_home.name):
            continue  # MOTIONWRIGHT_HOME names that very folder.
        try:
            _adopt(former_home)
        except (UserError, OSError):
            continue  # It is in use, or on another disk. It serves from where it is.
        finished_with.append(former_home)
    _delete_later(finished_with)
