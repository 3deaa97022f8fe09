"""The processes of a run: this one alone, or those that `torchrun` started."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from motionwright.networks.device import choose_device


@dataclass(frozen=True)
class Processes:
    """As one of them sees it."""

    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def is_first(self) -> bool:
        """The first one alone writes files."""
        return self.rank == 0

    def firsts_value(self, value: float) -> float:
        """The number that the first process gives, so that all decide alike."""
        if self.count == 1:
            return value
        shared = torch.tensor(value, device=self.device)
        distributed.broadcast(shared, src=0)
        return shared.item()

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replaces each tensor with its mean over the processes."""
        if self.count == 1:
            return
        for tensor in tensors:
            distributed.all_reduce(tensor)
            tensor.div_(self.count)


def backend_for(device: torch.device) -> str:
    """NCCL between NVIDIA cards, where PyTorch has it, which on Windows it does not. Gloo runs anywhere."""
    return "nccl" if device.type == "cuda" and distributed.is_nccl_available() else "gloo"


@contextmanager
def joined_processes(device_name: str) -> Iterator[Processes]:
    device = choose_device(device_name)
    if not distributed.is_torchelastic_launched():
        yield Processes(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group(backend_for(device))
    try:
        yield Processes(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
