"""Choosing the device and the number type that it multiplies fastest."""

import torch

from ..errors import InputError

CPU = torch.device("cpu")


def available_devices() -> list[str]:
    """The kinds of device that PyTorch finds here, fastest first."""
    is_present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [kind for kind, present in is_present.items() if present]


def choose_device(name: str) -> torch.device:
    """The device of this name, or for `auto` the fastest."""
    if name == "cpu":
        return CPU  # Without asking the GPU's driver anything, since it may be what is broken.
    kinds = available_devices()
    if name == "auto":
        return torch.device(kinds[0])
    numbered_cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name not in kinds + numbered_cards:
        raise InputError(f"The device {name!r} is not available. Use auto or {' or '.join(kinds)}.")
    return torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, and otherwise float32, which beats its emulation."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def is_out_of_memory(error: Exception) -> bool:
    """Whether a GPU was full. CUDA's allocator has an error type for that; its driver, cuBLAS and MPS only words."""
    says_so = any(words in str(error) for words in ("out of memory", "CUBLAS_STATUS_ALLOC_FAILED"))
    return isinstance(error, torch.OutOfMemoryError) or (isinstance(error, RuntimeError) and says_so)
