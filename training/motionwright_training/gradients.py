"""Two ways from a step's objectives to the gradients of a task's network: all at once, or a piece to a core."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from .processes import Processes
from .tasks.task import Losses, Network, Objective, Task


class Gradients(Protocol):
    def compute(self, objectives: Sequence[Objective]) -> Losses:
        """The sums of the objectives' losses. It leaves their gradient in each parameter's `grad`."""

    def close(self) -> None: ...


def _summed(all_losses: Iterable[Losses]) -> Losses:
    """The terms of one name, added up."""
    sums: Losses = {}
    for losses in all_losses:
        for name, loss in losses.items():
            sums[name] = sums[name] + loss if name in sums else loss
    return sums


def _total(losses: Losses) -> Tensor:
    return torch.stack(list(losses.values())).sum()


class WholeBatchGradients:
    """One backward pass for the whole step, with each operation spread over the device."""

    def __init__(self, task: Task, processes: Processes) -> None:
        self.network: Network = task.network
        if processes.count > 1:
            self.network = DistributedDataParallel(task.network, find_unused_parameters=True)

    def compute(self, objectives: Sequence[Objective]) -> Losses:
        losses = _summed(objective.weighted_losses(self.network) for objective in objectives)
        _total(losses).backward()
        return losses

    def close(self) -> None:
        """It holds nothing."""


def _has_dropout(network: nn.Module) -> bool:
    return any(isinstance(module, nn.Dropout) and module.p > 0 for module in network.modules())


class PiecewiseGradients:
    """On a processor: each core takes whole pieces through the task's working copy, forwards and backwards.

    That beats sharing every operation, since no core waits for another and a piece stays in its core's cache.
    The pieces' gradients are added in order, so the result does not depend on which core finished first.
    """

    def __init__(self, task: Task, processes: Processes) -> None:
        self.processes = processes
        self.working_copy = task.working_copy()
        self.parameters: list[Tensor] = [p for p in task.network.parameters() if p.requires_grad]
        self.working_parameters: list[Tensor] = [p for p in self.working_copy.parameters() if p.requires_grad]
        self.sums = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.cores = torch.get_num_threads()
        # Dropout draws from the one generator that all threads share, so side by side a run would not repeat.
        self.workers = 1 if _has_dropout(task.network) else self.cores
        self.pool = ThreadPoolExecutor(self.workers, "piece")

    def _of_piece(self, cores: int, objective: Objective) -> tuple[Losses, tuple[Tensor, ...]]:
        """The objective's losses and their gradient, worked out by so many cores."""
        if torch.get_num_threads() != cores:
            torch.set_num_threads(cores)
        torch.set_flush_denormal(True)  # gradients that small are noise, and slow to multiply
        losses = objective.weighted_losses(self.working_copy)
        gradients = torch.autograd.grad(_total(losses), self.working_parameters, materialize_grads=True)
        return {name: loss.detach() for name, loss in losses.items()}, gradients

    def compute(self, objectives: Sequence[Objective]) -> Losses:
        with torch.no_grad():
            torch._foreach_copy_(self.working_parameters, self.parameters)
        cores_a_piece = self.cores // min(self.workers, len(objectives))
        all_losses: list[Losses] = []
        for losses, gradients in self.pool.map(partial(self._of_piece, cores_a_piece), objectives):
            if all_losses:
                torch._foreach_add_(self.sums, gradients)
            else:
                torch._foreach_copy_(self.sums, gradients)
            all_losses.append(losses)
        self.processes.average(self.sums)
        for parameter, gradient in zip(self.parameters, self.sums, strict=True):
            parameter.grad = gradient
        return _summed(all_losses)

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self.cores)  # a worker's setting also became that of threads to come


def gradients_for(task: Task, processes: Processes) -> Gradients:
    if task.in_pieces:
        return PiecewiseGradients(task, processes)
    return WholeBatchGradients(task, processes)
