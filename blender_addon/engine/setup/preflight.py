"""What can be known to fail before anything is downloaded or unpacked. Each check raises `UserError`."""

import os
import shutil
import struct
import sys
import zipfile
from pathlib import Path

from ...errors import UserError

RUNTIME_URL = "https://aka.ms/vs/17/release/vc_redist.{}.exe"

_RUNTIME_LIBRARIES = ("vcruntime140.dll", "msvcp140.dll")
"""Blender's Python needs the first, and PyTorch both. Blender's own copies serve only blender.exe."""

_OLDEST_RUNTIME = (14, 40)
"""PyTorch is built with a compiler whose programs crash on any older C++ library."""

_VERSION_RECORD = struct.pack("<II", 0xFEEF04BD, 0x10000)
"""How the record of a Windows file's version, VS_FIXEDFILEINFO, begins."""

MAX_WINDOWS_PATH = 259
"""Characters, unless an administrator has allowed long paths."""

USUAL_DEEPEST_FILE = 121
"""The length of the longest name in the wheels that set-up downloads, which is in PyTorch 2.14's."""

_PIP_STAGING = len(r"\pip-target-abcd1234\lib\python" + "\\")
"""pip unpacks this far below its temporary folder, and then moves the packages into place."""

_ELSEWHERE = "set the environment variable MOTIONWRIGHT_HOME to another folder and restart Blender"


def check_python(system: str, architecture: str, version: tuple[int, int]) -> None:
    """Some of the libraries have no wheels for Python 3.11 on Windows on ARM."""
    if (system, architecture) == ("Windows", "arm64") and version <= (3, 11):
        raise UserError(
            "The engine's libraries do not exist for this ARM build of Blender. Use Blender 5.2 or newer, "
            "or the x64 build, which Windows on ARM also runs."
        )


def _file_version(library: Path) -> tuple[int, int]:
    """The first two numbers of a Windows library's version, or zeros if it states none."""
    _, found, record = library.read_bytes().rpartition(_VERSION_RECORD)
    if not found:
        return 0, 0
    minor, major = struct.unpack_from("<HH", record)
    return major, minor


def runtime_advice(architecture: str) -> str:
    url = RUNTIME_URL.format("arm64" if architecture == "arm64" else "x64")
    return f"Install Microsoft's Visual C++ Redistributable from {url} and set up again."


def check_runtime(folders: list[Path], architecture: str) -> None:
    """Windows loads each library of the Visual C++ runtime from the first of these folders that has it."""
    for name in _RUNTIME_LIBRARIES:
        library = next((folder / name for folder in folders if (folder / name).is_file()), None)
        if not library:
            raise UserError(f"Windows lacks {name}, which PyTorch needs. {runtime_advice(architecture)}")
    assert library
    major, minor = _file_version(library)
    if (major, minor) < _OLDEST_RUNTIME:
        raise UserError(
            f"{library} is version {major}.{minor}, which is too old for PyTorch. {runtime_advice(architecture)}"
        )


def runtime_folders() -> list[Path]:
    """Where Windows looks for the libraries of Blender's Python, in order."""
    return [Path(sys.executable).parent, Path(os.environ["SYSTEMROOT"], "System32")]


def has_short_paths() -> bool:
    """Whether this system refuses paths longer than `MAX_WINDOWS_PATH`."""
    if sys.platform != "win32":
        return False
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\FileSystem") as key:
            return not winreg.QueryValueEx(key, "LongPathsEnabled")[0]
    except OSError:
        return True


def deepest_file(wheels: Path) -> int:
    """The length of the longest name in any wheel of this folder."""
    deepest = 0
    for wheel in wheels.glob("*.whl"):
        try:
            with zipfile.ZipFile(wheel) as archive:
                deepest = max([deepest, *map(len, archive.namelist())])
        except zipfile.BadZipFile as error:
            raise UserError(f"{wheel} is damaged. Copy it again.") from error
    return deepest


def check_path_length(scratch: os.PathLike[str], deepest: int) -> None:
    """`scratch` is pip's temporary folder, and `deepest` the length of the longest name to unpack."""
    excess = len(os.fspath(scratch)) + _PIP_STAGING + deepest - MAX_WINDOWS_PATH
    if excess > 0:
        raise UserError(
            f"The libraries' paths under {scratch} would be {excess} characters longer than Windows allows. "
            f"For a shorter one, {_ELSEWHERE}."
        )


def check_space(folder: Path, needed_bytes: float) -> None:
    if shutil.disk_usage(folder).free < needed_bytes:
        raise UserError(
            f"Set-up needs {needed_bytes / 1e9:.0f} GB of free space for {folder}. Free some, or {_ELSEWHERE}."
        )
