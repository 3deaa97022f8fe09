"""Choosing the device and the number type that it multiplies fastest."""

import torch

from ..errors import InputError

CPU = torch.device("cpu")


def available_devices() -> list[str]:
    """Fastest first."""
    return ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available() + ["cpu"]


def choose_device(name: str) -> torch.device:
    devices = available_devices()
    if name != "auto" and name not in devices + [f"cuda:{i}" for i in range(torch.cuda.device_count())]:
        raise InputError(f"The device {name!r} is not available. Use auto or {' or '.join(devices)}.")
    return torch.device(devices[0] if name == "auto" else name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA's allocator has an error type for it; its driver, cuBLAS and MPS have only words."""
    return isinstance(error, torch.OutOfMemoryError) or any(
        words in str(error) for words in ("out of memory", "CUBLAS_STATUS_ALLOC_FAILED")
    )
