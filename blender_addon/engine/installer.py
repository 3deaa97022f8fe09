"""Setting up the engine: fetch wheels, unpack them into a new folder, prove that it works, mark it ready.

Everything slow is a child process, and until the last step the environment in use is not touched.
"""

import math
import os
import platform
import secrets
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..errors import UserError
from . import bundle, torch_build
from .child import Child
from .environment import Python, home, mark_ready, ready_packages
from .torch_build import TorchBuild

Result = TypeVar("Result")
Stage = Generator[float | str | None, None, Result]
Report = Callable[[], Sequence[float | str]]
"""The share done, and perhaps a new label."""

_NOT_FOUND = "No matching distribution"
_FULL = ("No space left", "Errno 28", "WinError 112", "quota exceeded", "File too large")
_PIP_OPTIONS = ("--only-binary=:all:", "--no-input", "--no-cache-dir", "--disable-pip-version-check")
_REMOVE = "import shutil, sys\nfor folder in sys.argv[1:]: shutil.rmtree(folder, ignore_errors=True)"

_sweepers: list[Child] = []


class StageError(UserError):
    def __init__(self, child: Child, advice: str) -> None:
        self.output = child.output()
        if any(sign in self.output for sign in _FULL):
            advice = f"The disk is full. Free some space for {home()} and set up again."
        super().__init__(f"{advice} The log ends: {child.last_words()[-200:]}")


def log_file() -> Path:
    return home() / "setup.log"


def _run(
    command: Sequence[str | Path],
    advice: str,
    progress: Report,
    variables: Mapping[str, str] | None = None,
) -> Stage[str]:
    with closing(Child(command, log_file(), variables)) as child:
        reported = 0.0
        while child.running:
            if time.monotonic() - reported > 0.25:
                reported = time.monotonic()
                yield from progress()
            yield None
        if child.process.returncode:
            raise StageError(child, advice)
        return child.output()


def _easing(start: float, end: float, usual_seconds: float) -> Report:
    """For a stage that gives no measure of its progress."""
    began = time.monotonic()
    return lambda: [end - (end - start) * math.exp(-2 * (time.monotonic() - began) / usual_seconds)]


def _downloaded(folder: Path, build: TorchBuild) -> tuple[float, str]:
    total = 0
    with suppress(OSError):  # pip moves files while we count.
        for file in folder.rglob("*.whl"):
            total += file.stat().st_size
    label = f"Downloading: {total / 1e6:,.0f} of about {build.download_bytes / 1e6:,.0f} MB"
    return 0.7 * min(1, total / build.download_bytes), label


def _pip(*arguments: str | Path) -> list[str | Path]:
    """The zip brings its own pip, because Blender's Python may have none."""
    wheel = next(bundle.ROOT.glob("pip-*.whl"), None)
    return [sys.executable, *([wheel / "pip"] if wheel else ["-m", "pip"]), *arguments, *_PIP_OPTIONS]


def _choose_build(device: str) -> Stage[TorchBuild]:
    cards = ""
    if device != "cpu" and (tool := torch_build.nvidia_smi()):
        with suppress(UserError):  # It fails where the driver is old or the card is gone.
            cards = yield from _run([tool, *torch_build.QUERY], "", lambda: [])
    return torch_build.choose_build(platform.system(), platform.machine(), cards)


def _check_space(build: TorchBuild) -> None:
    if shutil.disk_usage(home()).free < build.disk_bytes:
        raise UserError(f"Set-up needs {build.disk_bytes / 1e9:.0f} GB of free space for {home()}.")


def _download(build: TorchBuild, scratch: Path, wheels: Path) -> Stage[None]:
    def fetch(*arguments: str | Path) -> Stage[str]:
        return _run(
            _pip("download", "--retries=2", "--dest", wheels, *arguments),
            "The download failed. Check the internet connection and try again, or use a folder of wheels.",
            partial(_downloaded, scratch, build),
            {"TMPDIR": str(scratch), "PIP_REQUIRE_VIRTUALENV": "0"},
        )

    if build.name:
        torch = next(line for line in bundle.requirements() if line.startswith("torch"))
        try:
            yield from fetch("--index-url", f"{torch_build.INDEXES}/{build.name}", torch)
        except StageError as error:
            # A studio's firewall may let only its own mirror through, which the next step asks.
            if _NOT_FOUND not in error.output:
                raise
            build = torch_build.usual_build(platform.system())
            _check_space(build)
    yield from fetch("--find-links", wheels, *wheels.glob("torch-*.whl"), *bundle.requirements())


def _unpack(wheels: Path, scratch: Path, packages: Path, progress: Report) -> Stage[None]:
    yield "Installing"
    offline: list[str | Path] = ["--isolated", "--no-index", "--find-links", wheels]
    # On Linux the usual temporary folder is often too small; on Windows ours makes paths too long.
    temporary = {} if os.name == "nt" else {"TMPDIR": str(scratch)}
    yield from _run(
        _pip("install", *offline, "--no-compile", "--target", packages, *bundle.requirements()),
        f"Installing failed. The wheels must be all those for Python {platform.python_version()} here.",
        progress,
        {"PIP_CONFIG_FILE": os.devnull, **temporary},
    )


def _check(packages: Path, device: str) -> Stage[None]:
    yield "Checking the engine"
    yield from _run(
        Python(sys.executable, packages).command("motionwright", "doctor", "--device", device),
        'The new engine does not run. Choose "Run on: Processor" in the preferences and set up again.',
        _easing(0.9, 1, 15),
    )


def _sweep() -> None:
    """Delete every folder but the ready one, without waiting: thousands of files take seconds."""
    stale = [folder for folder in home().iterdir() if folder.is_dir() and folder != ready_packages()]
    if stale:
        with suppress(UserError, OSError):
            _sweepers.append(Child([sys.executable, "-c", _REMOVE, *stale], log_file()))


@contextmanager
def _alone() -> Iterator[None]:
    """SQLite's lock is the same on every system, and is let go if Blender crashes."""
    with closing(sqlite3.connect(home() / "lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise UserError(
                f"Another Blender may be setting up the engine ({error}). Let it finish."
            ) from error
        yield


def install(device: str, wheels: Path | None) -> Stage[None]:
    """From the internet, or with no network at all from a folder of `wheels`."""
    home().mkdir(parents=True, exist_ok=True)
    with _alone():
        log_file().write_text(f"Python {sys.version} on {platform.system()} {platform.machine()}\n")
        _sweep()
        packages, scratch = (home() / secrets.token_hex(3) for _ in range(2))
        try:
            scratch.mkdir()
            build = torch_build.CPU if wheels else (yield from _choose_build(device))
            _check_space(build)
            if not wheels:
                yield from _download(build, scratch, scratch / "wheels")
            progress = _easing(0 if wheels else 0.7, 0.9, 60)
            yield from _unpack(wheels or scratch / "wheels", scratch, packages, progress)
            yield from _check(packages, device)
            mark_ready(packages)
        finally:
            _sweep()
