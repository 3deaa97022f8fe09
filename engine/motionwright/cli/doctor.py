"""`motionwright doctor`: what this installation runs on, and what is wrong with it.

Each line is a verdict (`ok`, `note` or `WRONG`), a subject and the details. The add-on's set-up reads them.
"""

import platform
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module, metadata

import typer

from .shot_options import Device

LIBRARIES = ("numpy", "scipy", "torch", "safetensors", "tokenizers", "geoopt")
"""Each after those that it imports, so that the first to fail is the one at fault."""

_TIMED_SECONDS = 4
"""The usual length of a clip."""


class _Note(Exception):
    """Something works, but not as well as it could."""


def _library(name: str) -> str:
    """Its version, once it has loaded: on Windows a library can be installed and still lack a DLL."""
    import_module(name)
    return metadata.version(name)


def _device(name: str) -> str:
    import torch

    from ..networks.device import choose_device, fast_dtype

    try:
        device = choose_device(name)
        detail = (
            torch.cuda.get_device_name() if device.type == "cuda" else f"{torch.get_num_threads()} threads"
        )
        number_type = str(fast_dtype(device)).removeprefix("torch.")
    except Exception as error:
        if name != "auto":
            raise
        raise _Note(f"The graphics card cannot be used ({error}).") from error
    description = f"{device.type} ({detail}), {number_type}"
    if name == "auto" and device.type == "cpu" and shutil.which("nvidia-smi"):
        cause = "its driver is too old for this PyTorch" if torch.version.cuda else "this PyTorch has no CUDA"
        raise _Note(f"{description}. An NVIDIA card goes unused: {cause}; see pytorch.org/get-started")
    return description


def _weights() -> str:
    from ..catalogue.index import bundled_index
    from ..networks.checkpoint import WEIGHTS, read_checkpoint

    for name in ("direct", "manifold", "pose", "limbs", "text_encoder/encoder"):
        read_checkpoint(WEIGHTS / f"{name}.safetensors")
    bundled_index()
    return f"intact, in {WEIGHTS}"


def _generation(device: str) -> str:
    from ..engine import Engine
    from ..models import gpu_notes

    engine = Engine(device)
    engine.generate("walk", seconds=1)  # Loading is not timed.
    start = time.perf_counter()
    motion = engine.generate("walk", seconds=_TIMED_SECONDS)
    seconds = time.perf_counter() - start
    if notes := gpu_notes(motion):
        raise _Note(f"{notes[0]} A {_TIMED_SECONDS} s clip takes {seconds:.2f} s.")
    return f"a {_TIMED_SECONDS} s clip takes {seconds:.2f} s"


def _checks(device: str) -> Iterator[tuple[str, Callable[[], str]]]:
    """Each subject, and a function that returns its details or raises."""
    yield "system", platform.platform
    yield "python", lambda: f"{platform.python_version()} at {sys.executable}"
    for library in LIBRARIES:
        yield library, partial(_library, library)
    yield "device", partial(_device, device)
    yield "weights", _weights
    yield "generation", partial(_generation, device)


def _print_line(verdict: str, subject: str, details: object) -> None:
    one_line = " ".join(str(details).split())
    print(f"{verdict:<7}{subject:<13}{one_line}", flush=True)


def doctor(device: Device = "auto") -> None:
    """Report the device, the versions and anything that is wrong."""
    faults = []
    for subject, check in _checks(device):
        try:
            _print_line("ok", subject, check())
        except _Note as note:
            _print_line("note", subject, note)
        except Exception as error:  # noqa: BLE001  A broken installation can fail in any way at all.
            _print_line("WRONG", subject, error)
            faults.append(subject)
    if faults:
        print(
            f"Something is wrong with: {', '.join(faults)}. Mend the first, since the rest may follow from it."
        )
        raise typer.Exit(1)
