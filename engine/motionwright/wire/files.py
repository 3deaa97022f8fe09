"""Naming and writing files in a way that every system accepts. The engine and the add-on both save with it."""

import os
import re
import secrets
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_STEM_CHARACTERS = 80
"""Leaves most of the 260 characters that Windows allows a path to its folders."""

MAX_STEM_BYTES = 200
"""Linux and macOS allow a name 255 bytes of UTF-8. The rest is for a number and a suffix."""

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
"""What Windows refuses in a name, and the halves of characters that stand for undecodable bytes."""

_DEVICE = re.compile(r"(?i)^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³])(?= *(?:\.|$))")
"""Windows takes these for devices, whatever suffix follows."""


def data_folder() -> Path:
    """Where all that the user has asked to download is kept."""
    if chosen := os.environ.get("MOTIONWRIGHT_HOME"):
        return Path(chosen).absolute()
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "Motionwright")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Motionwright"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "motionwright")


def safe_stem(name: str) -> str:
    """The nearest file name to `name`, without a suffix, that Windows, macOS and Linux all accept."""
    stem = _FORBIDDEN.sub("_", name)
    stem = stem.lstrip(". ")  # A leading dot hides a file.
    stem = stem[:MAX_STEM_CHARACTERS]
    stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    stem = stem.rstrip(". ")  # Windows drops these from the end of a name.
    return _DEVICE.sub(r"\1_", stem) or "take"


class UniqueStems:
    """The file names of one run, of which no two are the same file on any disk."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last_numbers: dict[str, int] = {}

    def claim(self, name: str) -> str:
        """A safe stem that has not been given out: "run", then "run 2", then "run 3"."""
        wanted = safe_stem(name)
        stem = wanted
        number = self._last_numbers.get(_as_disks_compare(wanted), 1)
        while _as_disks_compare(stem) in self._taken:
            number += 1
            stem = f"{wanted} {number}"
        self._last_numbers[_as_disks_compare(wanted)] = number
        self._taken.add(_as_disks_compare(stem))
        return stem


def _as_disks_compare(stem: str) -> str:
    """The same text for names that differ only in case, or in how their accents are encoded.

    Windows compares names in upper case, and macOS folds their case and decomposes their accents.
    """
    return unicodedata.normalize("NFD", stem).upper().casefold()


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch path of the same name as `path`, which is moved there if the block succeeds."""
    # A folder from `tempfile` is its owner's alone, and on Windows a file made in it stays so when it is moved.
    folder = path.parent / f".partial-{secrets.token_hex(4)}"
    folder.mkdir(parents=True)
    try:
        scratch = folder / path.name
        yield scratch
        scratch.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
