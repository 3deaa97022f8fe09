"""Where set-up keeps the engine's libraries, and which of its folders is ready for use.

All of a user's Blenders share one place, outside Blender's settings: those are copied whole at each upgrade, roam
with a Windows profile, and have paths too long for PyTorch's files. In it each Python has a home:

    py311/ready.json    names the folder of packages that is in use
    py311/3fa9/         that folder: plain packages, since a virtual environment breaks when Blender moves
    py311/3fa9/extras/  the packages of Other Languages, if the user asked for them
    py311/downloads/    what an unfinished set-up has fetched
    py311/setup.log
"""

import json
import operator
import platform
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

import bpy

from . import bundle
from .settings import ADDON

EXTRAS = "extras"
"""In a folder of packages, those of Other Languages. `launcher.py` knows this name too."""

_RECORD = "ready.json"

_RECORD_FORMAT = 1

_BOUNDS = {">=": operator.ge, "<": operator.lt}
"""The only two comparisons that the engine's requirements use."""

Version = tuple[int, ...]


def root() -> Path:
    """The folder of all the homes."""
    return bundle.wire.files.data_folder()


def architecture() -> str:
    """The processor that this Blender was built for, "arm64" or "x86_64". Windows on ARM runs both kinds."""
    machine = sysconfig.get_platform() if sys.platform == "win32" else platform.machine()
    return "arm64" if machine.endswith(("arm64", "aarch64")) else "x86_64"


def _this_python() -> str:
    return f"py{sys.version_info.major}{sys.version_info.minor}"


def home(python: str | None = None) -> Path:
    """The home of a Python such as "py311", by default this Blender's."""
    suffix = "-arm" if architecture() == "arm64" else ""
    return root() / f"{python or _this_python()}{suffix}"


def homes_in(folder: Path) -> list[Path]:
    """The homes in this folder. Anything else in it is not ours."""
    return sorted(path for path in folder.glob("py3*") if re.fullmatch(r"py3\d+(-arm)?", path.name))


def log_file() -> Path:
    return home() / "setup.log"


def former_root() -> Path | None:
    """Where release 0.2.0 kept its homes, among this Blender's settings. None if Blender has no such place."""
    if ADDON.startswith("bl_ext."):
        folder = bpy.utils.extension_path_user(ADDON)
    else:
        folder = bpy.utils.user_resource("DATAFILES", path="motionwright")
    return Path(folder) if folder else None


def version_numbers(version: str) -> Version:
    """(2, 13, 0) for "2.13.0+cpu"."""
    release = re.match(r"[\d.]*", version)
    assert release
    return tuple(int(number) for number in release[0].split(".") if number)


@cache
def installed_versions(packages: Path) -> dict[str, Version]:
    """Each library's version. Every button asks at each redraw, and a folder never changes once it is ready."""
    versions = {}
    for folder in packages.glob("*.dist-info"):
        name, _, version = folder.stem.partition("-")
        versions[name.lower()] = version_numbers(version)
    return versions


def is_met(requirement: str, versions: dict[str, Version]) -> bool:
    """Whether a requirement such as "torch>=2.11,<2.15" is among these versions. Blender has no `packaging`."""
    name, *bounds = re.split(r",?(>=|<)", requirement)
    version = versions.get(name.replace("-", "_"))
    if version is None:
        return False
    comparisons = zip(bounds[::2], bounds[1::2], strict=True)
    return all(_BOUNDS[sign](version, version_numbers(bound)) for sign, bound in comparisons)


def mark_ready(packages: Path) -> None:
    """Put a folder of packages into use, by a single rename."""
    with bundle.wire.files.staged(packages.parent / _RECORD) as draft:
        draft.write_text(json.dumps({"format": _RECORD_FORMAT, "folder": packages.name}), "utf-8")


def unmark_ready(a_home: Path) -> None:
    (a_home / _RECORD).unlink(missing_ok=True)


def packages_in_use(a_home: Path) -> Path | None:
    """The folder of the last set-up that ran to its end here, for whichever release."""
    try:
        record = json.loads((a_home / _RECORD).read_text("utf-8"))
        packages = a_home / record["folder"]
        is_sound = record["format"] == _RECORD_FORMAT and packages.parent == a_home and packages.is_dir()
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return packages if is_sound else None


def usable_packages(a_home: Path) -> Path | None:
    """The folder in use here, if it has all the libraries that this release needs."""
    packages = packages_in_use(a_home)
    if packages and all(is_met(line, installed_versions(packages)) for line in bundle.requirements()):
        return packages
    return None


def ready_packages() -> Path | None:
    """The libraries for this Blender's engine. Those of 0.2.0 serve where they are if they could not be moved."""
    if packages := usable_packages(home()):
        return packages
    former = former_root()
    return usable_packages(former / _this_python()) if former else None
