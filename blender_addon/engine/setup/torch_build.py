"""Which build of PyTorch suits this computer."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import UserError

INDEXES = "https://download.pytorch.org/whl"

QUERY = ("--query-gpu=compute_cap,driver_version", "--format=csv,noheader")
"""Makes nvidia-smi print a line such as "8.9, 560.35.03" for each card."""

_MAXWELL = 5.0
"""The compute capability of the oldest cards that the CUDA 12.6 build has kernels for."""

_TURING = 7.5
"""CUDA 13 dropped the cards before this."""

_BLACKWELL = 10.0
"""CUDA 12.6 predates the cards from this one on."""

_CUDA_12_DRIVER = 528
"""The oldest driver that runs CUDA 12."""

_CUDA_13_DRIVER = 580
"""The oldest driver that runs CUDA 13."""


@dataclass(frozen=True)
class TorchBuild:
    name: str
    """Its index under `INDEXES`, or empty for the one that pip finds in its own index or a mirror of it."""
    download_bytes: float
    disk_bytes: float
    """At the peak, with the downloads still there. Both sizes are round figures."""
    note: str = ""
    """Why this build leaves a graphics card unused, if it does."""


CPU = TorchBuild("cpu", 0.3e9, 2e9)
APPLE = TorchBuild("", 0.2e9, 2e9)
CUDA_12 = TorchBuild("cu126", 3.5e9, 11e9)
CUDA_13 = TorchBuild("cu130", 3e9, 9e9)


def nvidia_smi() -> Path | None:
    """The program that comes with NVIDIA's driver, if there is one.

    It looks where drivers put it too, because a Blender started from the desktop may have almost no PATH.
    `shutil.which` would also look in the working folder, which may hold anyone's files.
    """
    name = "nvidia-smi.exe" if os.name == "nt" else "nvidia-smi"
    usual_folders = ["/usr/bin", "/usr/lib/wsl/lib", os.path.expandvars(r"%SystemRoot%\System32")]
    for folder in [*os.get_exec_path(), *usual_folders]:
        program = Path(folder, name)
        if program.is_absolute() and os.access(program, os.X_OK):
            return program
    return None


def choose_build(system: str, architecture: str, cards: str) -> TorchBuild:
    """The fastest build that runs here. `system` is as `platform` names it; `cards` is the answer to `QUERY`."""
    if system == "Darwin":
        if architecture != "arm64":
            raise UserError("PyTorch no longer runs on Intel Macs. Use the Apple Silicon build of Blender.")
        return APPLE
    rows = re.findall(r"(?m)^(\d+\.\d+), (\d+)", cards)
    capability, driver = max(((float(card), int(driver)) for card, driver in rows), default=(0, 0))
    if capability < _MAXWELL:
        return CPU
    if capability >= _TURING and driver >= _CUDA_13_DRIVER:
        return CUDA_13
    if capability < _BLACKWELL and driver >= _CUDA_12_DRIVER:
        return CUDA_12
    needed = _CUDA_12_DRIVER if capability < _BLACKWELL else _CUDA_13_DRIVER
    note = f"The NVIDIA card goes unused. Update its driver from {driver} to {needed} or newer, and set up again."
    return replace(CPU, note=note)


def usual_build(system: str, wanted: TorchBuild) -> TorchBuild:
    """The build that pip finds in its own index or a mirror of it, for when `wanted` is out of reach."""
    usual = CUDA_13 if system == "Linux" else CPU
    note = wanted.note
    if wanted.name not in (CPU.name, usual.name):
        note = f"The NVIDIA card may go unused: its build of PyTorch could not be had from {INDEXES}."
    return replace(usual, name="", note=note)
