"""Setting up the engine: fetch wheels, unpack them into a new folder, prove that it works, mark it ready.

Everything slow is a child process, and until the last step the packages in use are not touched.
"""

import platform
import sys
from contextlib import suppress
from pathlib import Path

from ...errors import UserError
from .. import bundle, storage
from ..environment import Python
from . import housekeeping, preflight, torch_build, wheels
from .stages import Stage, StageError, estimated, no_report, run_stage
from .torch_build import TorchBuild

_UNPACKED_SHARE = 0.9
"""How full the progress bar is when only the check is left."""

_USUAL_UNPACK_SECONDS = 60
"""pip gives no measure of its progress, so the bar moves by the clock."""

_USUAL_CHECK_SECONDS = 15
"""The first import of PyTorch compiles it, and so takes most of this."""

_NOTE = "note "
"""How `motionwright doctor` begins a line about something that works, but not as well as it could."""

_GPU_CRASHES = "The engine fails on the graphics card, so it will use the processor. Try updating the driver."


def _check_computer(scratch: Path) -> None:
    preflight.check_python(platform.system(), storage.architecture(), sys.version_info[:2])
    if platform.system() == "Windows":
        preflight.check_runtime(preflight.runtime_folders(), storage.architecture())
    if preflight.has_short_paths():
        preflight.check_path_length(scratch, preflight.USUAL_DEEPEST_FILE)


def _choose_build(device: str) -> Stage[TorchBuild]:
    cards = ""
    if device != "cpu" and (program := torch_build.nvidia_smi()):
        with suppress(UserError):  # It fails where the driver is old or the card is gone.
            cards = yield from run_stage([program, *torch_build.QUERY], "", no_report)
    return torch_build.choose_build(platform.system(), storage.architecture(), cards)


def _unpack(folder: Path, scratch: Path, packages: Path, share_done: float) -> Stage[None]:
    yield "Installing"
    if preflight.has_short_paths():
        preflight.check_path_length(scratch, preflight.deepest_file(folder))
    report = estimated(share_done, _UNPACKED_SHARE, _USUAL_UNPACK_SECONDS)
    yield from wheels.unpack(folder, scratch, packages, report, bundle.requirements())


def _check_engine(packages: Path, device: str) -> Stage[list[str]]:
    """The doctor's notes, once the new packages have made a clip."""
    yield "Checking the engine"
    python = Python(sys.executable, packages)
    advice = "The new engine does not run."
    report = estimated(_UNPACKED_SHARE, 1, _USUAL_CHECK_SECONDS)
    try:
        output = yield from run_stage(
            python.command("motionwright", "doctor", "--device", device), advice, report
        )
    except StageError:
        if device == "cpu":
            raise
        # The engine itself gets over a GPU's errors, but not over a driver that takes the process with it.
        yield from run_stage(python.command("motionwright", "doctor", "--device", "cpu"), advice, report)
        return [_GPU_CRASHES]
    return [line.split(maxsplit=2)[2] for line in output.splitlines() if line.startswith(_NOTE)]


def install(device: str, wheels_folder: Path | None) -> Stage[list[str]]:
    """Notes for the user, once the engine is ready. With a `wheels_folder` it uses no network at all."""
    home = storage.home()
    with housekeeping.locked(home):
        storage.log_file().write_text(f"Python {sys.version} on {platform.platform()}\n", "utf-8")
        housekeeping.sweep(home)
        scratch = housekeeping.unused_name(home)
        scratch.mkdir()
        packages = housekeeping.unused_name(home)
        try:
            _check_computer(scratch)
            if wheels_folder:
                build = torch_build.CPU
                preflight.check_space(home, build.disk_bytes)
                yield from _unpack(wheels_folder, scratch, packages, share_done=0)
            else:
                build = yield from _choose_build(device)
                build = yield from wheels.download(build, scratch)
                yield from _unpack(wheels.folder_for(build), scratch, packages, wheels.DOWNLOAD_SHARE)
            notes = yield from _check_engine(packages, device)
            storage.mark_ready(packages)
            with suppress(OSError):  # A virus scanner may still hold one. The preferences can remove them.
                housekeeping.discard_downloads(home)
        finally:
            housekeeping.sweep(home)
    return [build.note] if build.note else notes
