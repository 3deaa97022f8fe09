"""Which build of PyTorch suits this computer."""

import os
import re
import shutil
from dataclasses import dataclass

from ..errors import UserError

INDEXES = "https://download.pytorch.org/whl"
QUERY = ("--query-gpu=compute_cap,driver_version", "--format=csv,noheader")


@dataclass(frozen=True)
class TorchBuild:
    name: str
    """Its index under `INDEXES`, or empty for the one that pip uses anyway."""
    download_bytes: float
    disk_bytes: float
    """At the peak, with the downloads still there. Both sizes are round figures."""


CPU = TorchBuild("cpu", 0.3e9, 2e9)
APPLE = TorchBuild("", 0.2e9, 2e9)
CUDA_12 = TorchBuild("cu126", 3.5e9, 11e9)
CUDA_13 = TorchBuild("cu130", 3e9, 9e9)


def nvidia_smi() -> str | None:
    """Also where drivers put it, because a Blender started from the desktop may have almost no PATH."""
    usual = ["/usr/bin", "/usr/lib/wsl/lib", os.path.expandvars(r"%SystemRoot%\System32")]
    return shutil.which("nvidia-smi", path=os.pathsep.join([*os.get_exec_path(), *usual]))


def choose_build(system: str, machine: str, cards: str) -> TorchBuild:
    """`system` and `machine` as `platform` names them; `cards` is nvidia-smi's answer to `QUERY`."""
    if system == "Darwin":
        if machine != "arm64":
            raise UserError("PyTorch no longer runs on Intel Macs. Use the Apple Silicon build of Blender.")
        return APPLE
    found = [(float(card), int(driver)) for card, driver in re.findall(r"(?m)^(\d+\.\d+), (\d+)", cards)]
    capability, driver = max(found, default=(0, 0))
    # CUDA 13 dropped the cards before Turing (7.5), and CUDA 12.6 predates Blackwell (10.0).
    if capability >= 7.5 and driver >= 580:
        return CUDA_13
    return CUDA_12 if 5 <= capability < 10 and driver >= 528 else CPU


def usual_build(system: str) -> TorchBuild:
    """The one that pip finds in its own index or a mirror of it."""
    return CUDA_13 if system == "Linux" else CPU
