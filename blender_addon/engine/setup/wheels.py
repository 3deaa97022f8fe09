"""Fetching and unpacking wheels, with the pip that comes in the zip: Blender's Python may have none."""

import os
import platform
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .. import bundle, storage
from . import preflight, torch_build
from .stages import Report, Stage, StageError, run_stage
from .torch_build import TorchBuild

Arguments = Sequence[str | Path]

DOWNLOADS = "downloads"
"""The folder, in a home, of what unfinished set-ups have fetched. It has a folder for each build."""

DOWNLOAD_SHARE = 0.7
"""How much of the progress bar downloading fills."""

_PYTHON = (sys.executable, "-P", "-s")
"""Blender's Python, blind to the working folder and to the user's own packages."""

_COMMON_OPTIONS = ("--only-binary=:all:", "--no-input", "--no-cache-dir", "--disable-pip-version-check")

_PERSISTENCE = ("--retries=2", "--resume-retries=20")
"""A blocked site is given up soon, and a download that has begun is not."""

_DOWNLOAD_FAILED = (
    "The download failed. Check the internet connection and set up again, which goes on where this stopped; "
    "or use a folder of wheels."
)


def _temporary_files_in(scratch: Path) -> dict[str, str]:
    """Variables for pip. The system's temporary folder may be small, and a killed pip would leave gigabytes there."""
    return {"TMPDIR": str(scratch), "PIP_REQUIRE_VIRTUALENV": "0"}


def folder_for(build: TorchBuild) -> Path:
    """Where the wheels for this build are downloaded to."""
    return storage.home() / DOWNLOADS / (build.name or "usual")


def _bytes_in(folder: Path) -> int:
    total = 0
    for file in folder.glob("*"):
        with suppress(OSError):  # pip renames files while we count.
            total += file.stat().st_size
    return total


def fetch(build: TorchBuild, scratch: Path, arguments: Arguments) -> Stage[str]:
    """pip's output, once it has downloaded what the arguments name."""
    folder = folder_for(build)
    folder.mkdir(parents=True, exist_ok=True)
    preflight.check_space(storage.home(), build.disk_bytes - _bytes_in(folder))

    def report() -> Sequence[float | str]:
        fetched = _bytes_in(folder)
        label = f"Downloading: {fetched / 1e6:,.0f} of about {build.download_bytes / 1e6:,.0f} MB"
        return DOWNLOAD_SHARE * min(1, fetched / build.download_bytes), label

    pip: Arguments = [*_PYTHON, Path(__file__).with_name("resuming_pip.py"), bundle.pip_wheel(), folder]
    command: Arguments = [*pip, "download", "--dest", folder, *arguments, *_PERSISTENCE, *_COMMON_OPTIONS]
    return run_stage(command, _DOWNLOAD_FAILED, report, _temporary_files_in(scratch))


def _torch_wheel(folder: Path) -> Path:
    """The newest in the folder. An attempt of long ago may have left an older one."""
    return max(
        folder.glob("torch-*.whl"), key=lambda wheel: storage.version_numbers(wheel.name.split("-")[1])
    )


def download(build: TorchBuild, scratch: Path) -> Stage[TorchBuild]:
    """The build whose wheels, and those of all other libraries, are now in its folder."""
    torch: str | Path = next(line for line in bundle.requirements() if line.startswith("torch"))
    others = [line for line in bundle.requirements() if line != torch]
    if build.name:
        index = f"{torch_build.INDEXES}/{build.name}"
        try:
            yield from fetch(build, scratch, ["--no-deps", "--index-url", index, torch])
            torch = _torch_wheel(folder_for(build))
        except StageError:
            if _bytes_in(folder_for(build)):
                raise
            # Nothing at all came: a studio's firewall may let only its own mirror through.
            build = torch_build.usual_build(platform.system(), build)
    # pip is given torch first, or it would fetch the usual build for another library that needs it.
    yield from fetch(build, scratch, [torch, *others])
    return build


def unpack(
    wheels: Path, scratch: Path, packages: Path, report: Report, requirements: Sequence[str]
) -> Stage[None]:
    """Install these libraries into the new folder `packages`, from these wheels alone."""
    pip: Arguments = [*_PYTHON, bundle.pip_wheel() / "pip"]
    sources: Arguments = ["--isolated", "--no-index", "--find-links", wheels]
    command: Arguments = [
        *pip,
        "install",
        *sources,
        "--no-compile",
        "--target",
        packages,
        *requirements,
    ]
    advice = f"Installing failed. The wheels must be all those for Python {platform.python_version()} here."
    variables = {"PIP_CONFIG_FILE": os.devnull, **_temporary_files_in(scratch)}
    yield from run_stage([*command, *_COMMON_OPTIONS], advice, report, variables)
