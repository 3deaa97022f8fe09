"""The add-on's tests with Windows builds of Python, Blender and PyTorch, under Wine on Linux.

Wine has no limit on the length of paths, no NTFS permissions, no virus scanner and no CUDA. The rest is real.
"""

import io
import os
import shutil
import subprocess
import sys
import threading
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from .environments import MAIN_BLENDER, TESTING, create_from_conda_forge
from .extension import pip_wheel
from .folders import CACHE, ROOT, make_once

_LAST_OUTPUT_SECONDS = 1
"""How long the pipe is still read once its program has ended."""

_FOLDER = CACHE / "windows"

_PREFIX = _FOLDER / "prefix"
"""Wine's drive C and registry."""

_BLENDER = _FOLDER / "blender"
"""A Python with `bpy`, and none of the engine's libraries."""

_WHEELS = _FOLDER / "wheels"
"""The engine's libraries, as a studio without internet would bring them."""

_ENGINE = _FOLDER / "engine"
"""A Python with those libraries installed, for the tests that are not about set-up."""

_VARIABLES = {
    "WINEPREFIX": str(_PREFIX),
    "WINEARCH": "win64",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree=;mshtml=",  # Otherwise Wine offers to download .NET and a browser.
    "KMP_AFFINITY": "disabled",  # PyTorch's threads would ask for a NUMA function that Wine 8 lacks.
}

_MICROSOFT_LIBRARIES = ("ucrtbase", "msvcp140", "vcruntime140", "vcruntime140_1")
"""Those that come with Python take the place of Wine's own, which lack functions that numpy and PyTorch call."""


def _windows_path(path: Path) -> str:
    """The path as a program under Wine names it."""
    return "Z:" + str(path).replace("/", "\\")


def _relay(pipe: IO[bytes]) -> None:
    while output := os.read(pipe.fileno(), io.DEFAULT_BUFFER_SIZE):
        sys.stdout.buffer.write(output)
        sys.stdout.flush()


def _wine(*command: str | Path, variables: Mapping[str, str] | None = None) -> int:
    """The program's exit code. Its output goes through a pipe, because Python under Wine cannot write to a file."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    process = subprocess.Popen(
        ["wine", *command],
        cwd=ROOT,
        env={**inherited, **_VARIABLES, **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert process.stdout
    # The console of a child that was killed lives on and keeps the pipe open, so its end cannot be waited for.
    relay = threading.Thread(target=_relay, args=(process.stdout,), daemon=True)
    relay.start()
    process.wait()
    relay.join(_LAST_OUTPUT_SECONDS)
    return process.returncode


def _wine_or_exit(*command: str | Path) -> None:
    if _wine(*command):
        sys.exit(f"Under Wine, this failed: {' '.join(map(str, command))}")


def _pip(python: Path, *arguments: str) -> None:
    """Windows' own pip, since on Linux it would choose PyTorch's libraries for Linux."""
    _wine_or_exit(python / "python.exe", _windows_path(pip_wheel() / "pip"), *arguments, "--quiet")


def _install_wine() -> None:
    if shutil.which("wine"):
        return
    if not shutil.which("apt-get") or os.geteuid() != 0:
        sys.exit(
            "This command needs Wine 8 or later. On Debian and Ubuntu, install wine, wine64 and binutils."
        )
    subprocess.run(["apt-get", "update"], check=True)
    packages = ["wine", "wine64", "binutils"]
    subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", *packages], check=True)


def _make_prefix() -> None:
    _PREFIX.mkdir(parents=True, exist_ok=True)
    _wine_or_exit("wineboot", "--init")
    _wine_or_exit("winecfg", "-v", "win10")
    for library in _MICROSOFT_LIBRARIES:
        key = r"HKCU\Software\Wine\DllOverrides"
        _wine_or_exit("reg", "add", key, "/v", library, "/d", "native,builtin", "/f")

    # Wheels written in Rust take random numbers from a library that Wine 8 lacks. This one forwards the call.
    exports = _PREFIX / "bcryptprimitives.def"
    exports.write_text("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    output = _PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    subprocess.run(["ld", "-m", "i386pep", "--shared", "-e", "0", exports, "-o", output], check=True)


def _make_python(folder: Path, *pip_arguments: str) -> None:
    create_from_conda_forge(folder, ["python=3.11"], for_windows=True)
    for name in ("lib", "bin"):  # Laid out for Linux, and `lib` would hide `Lib`.
        shutil.rmtree(folder / name)
    _pip(folder, "install", "--no-compile", "--no-warn-script-location", *pip_arguments)


def _prepare() -> None:
    """Make whatever is missing, or was made for other requirements."""
    _install_wine()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    libraries = project["dependencies"]
    wheels = _windows_path(_WHEELS)
    make_once(_PREFIX, _MICROSOFT_LIBRARIES, _make_prefix)
    make_once(_BLENDER, (MAIN_BLENDER, TESTING), lambda: _make_python(_BLENDER, MAIN_BLENDER, *TESTING))
    make_once(_WHEELS, libraries, lambda: _pip(_BLENDER, "download", "--dest", wheels, *libraries))
    make_once(_ENGINE, libraries, lambda: _make_python(_ENGINE, "--no-index", "-f", wheels, *libraries))
    (_ENGINE / "Lib/site-packages/motionwright.pth").write_text(_windows_path(ROOT / "engine"))


def test(pytest_arguments: list[str]) -> int:
    """The exit code of the add-on's tests, or of those that the arguments choose."""
    _prepare()
    variables = {
        "MOTIONWRIGHT_PYTHON": _windows_path(_ENGINE / "python.exe"),
        "MOTIONWRIGHT_WHEELS": _windows_path(_WHEELS),
    }
    if shared := os.environ.get("MOTIONWRIGHT_SHARED"):
        variables["MOTIONWRIGHT_SHARED"] = _windows_path(Path(shared).resolve())
    pytest = ["-m", "pytest", "-o", "testpaths=tests/blender_addon", *pytest_arguments]
    try:
        return _wine(_BLENDER / "python.exe", *pytest, variables=variables)
    finally:  # Ends whatever is left running in our own prefix.
        subprocess.run(["wineserver", "--kill"], env={**os.environ, **_VARIABLES}, check=False)
