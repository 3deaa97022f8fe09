"""`motionwright doctor`: what this installation runs on, and what is wrong with it."""

import platform
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata

import typer

from .shot_options import Device

LIBRARIES = ("torch", "numpy", "scipy", "safetensors", "tokenizers", "transformers", "geoopt")


def _device(name: str) -> str:
    import torch

    from ..networks.device import choose_device, fast_dtype

    device = choose_device(name)
    detail = torch.cuda.get_device_name() if device.type == "cuda" else f"{torch.get_num_threads()} threads"
    found = f"{device.type} ({detail}), {str(fast_dtype(device)).removeprefix('torch.')}"
    if not torch.cuda.is_available() and shutil.which("nvidia-smi"):
        cause = "its driver is too old for this PyTorch" if torch.version.cuda else "this PyTorch has no CUDA"
        return f"{found}. An NVIDIA card goes unused: {cause}; see pytorch.org/get-started"
    return found


def _weights() -> str:
    from ..networks.checkpoint import WEIGHTS, read_checkpoint

    for name in ("direct", "manifold", "pose", "text_encoder/encoder"):
        read_checkpoint(WEIGHTS / f"{name}.safetensors")
    return f"intact, in {WEIGHTS}"


def _generation(device: str) -> str:
    from ..engine import Engine

    engine = Engine(device)
    engine.generate("walk", seconds=1)
    start = time.perf_counter()
    engine.generate("walk", seconds=4)
    return f"a 4 s clip takes {time.perf_counter() - start:.2f} s"


def _checks(device: str) -> Iterator[tuple[str, Callable[[], str]]]:
    yield "system", platform.platform
    yield "python", lambda: f"{platform.python_version()} at {sys.executable}"
    for library in LIBRARIES:
        yield library, partial(metadata.version, library)
    yield "device", partial(_device, device)
    yield "weights", _weights
    yield "generation", partial(_generation, device)


def doctor(device: Device = "auto") -> None:
    """Report the device, the versions and anything that is wrong."""
    faults = []
    for name, check in _checks(device):
        try:
            print(f"ok     {name:<13}{check()}")
        except Exception as error:  # noqa: BLE001  A broken installation can fail in any way at all.
            print(f"WRONG  {name:<13}{error}")
            faults.append(name)
    if faults:
        print(f"Something is wrong with: {', '.join(faults)}. Reinstalling mends libraries and weights.")
        raise typer.Exit(1)
