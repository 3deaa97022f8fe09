"""The one trainer. A run lives in a folder: its model, its TensorBoard log, and the state that it resumes from."""

import logging
import math
import os
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed
from torch.nn.parallel import DistributedDataParallel
from torch.utils.tensorboard import SummaryWriter

from motionwright.errors import InputError, MotionwrightError
from motionwright.files.saving import whole_file
from motionwright.networks.device import choose_device
from motionwright.progress import Progress, silent

from .config import Config, Optimisation
from .corpus.clip import Clip
from .muon import Muon
from .seeding import reseed
from .tasks.registry import task_for
from .tasks.task import Setting, Task

FORMAT = 1
MODEL, STATE = "model.safetensors", "state.pt"
_REPORTS = 40

log = logging.getLogger(__name__)


def learning_rate(train: Optimisation, step: int) -> float:
    falling = (1 - step / train.steps) / max(train.decay, 1e-9) + 0.01
    return train.learning_rate * min(1, (step + 1) / max(train.warmup, 1), falling)


class _Learner:
    """A network with its optimisers and the moving average of its weights."""

    def __init__(self, task: Task, train: Optimisation, device: torch.device) -> None:
        self.network, self.train, self.step = task.network.train(), train, 0
        self.learning = {name: p for name, p in task.network.named_parameters() if p.requires_grad}
        self.average = {name: p.detach().clone() for name, p in self.learning.items()}
        matrices = {matrix: None for matrix in task.matrices() if train.muon and matrix.requires_grad}
        rest = [p for p in self.learning.values() if p not in matrices]
        adam = torch.optim.AdamW(
            rest, betas=(0.9, 0.98), weight_decay=train.weight_decay / 10, fused=device.type != "mps"
        )
        self.optimisers = [adam, *([Muon(matrices, train.weight_decay)] if matrices else [])]

    def learn(self, loss: Tensor) -> None:
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.learning.values(), 1.0)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(self.train, self.step)
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        share = max(1 - self.train.ema, 9 / (self.step + 9))
        torch._foreach_lerp_(list(self.average.values()), [p.detach() for p in self.learning.values()], share)

    def averaged(self) -> dict[str, Tensor]:
        return self.network.state_dict() | self.average

    def state(self) -> dict[str, Any]:
        optimisers = [optimiser.state_dict() for optimiser in self.optimisers]
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "average": self.average,
            "optimisers": optimisers,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.average = state["step"], state["average"]
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)


@contextmanager
def _processes(device_name: str) -> Iterator[tuple[torch.device, int, int]]:
    """This process's device and rank, and how many `torchrun` started."""
    device = choose_device(device_name)
    if not distributed.is_torchelastic_launched():
        yield device, 0, 1
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device, distributed.get_rank(), distributed.get_world_size()
    finally:
        distributed.destroy_process_group()


def _identity(config: Config, clips: Sequence[Clip], processes: int) -> dict[str, Any]:
    """All that decides a run's result."""
    train, data = replace(config.train, save_every=1, compile=False), replace(config.data, workers=0)
    corpus = [(clip.name, clip.spans, zlib.crc32(clip.rotations.tobytes())) for clip in clips]
    settings = asdict(replace(config, train=train, data=data))
    return {"format": FORMAT, "processes": processes, "corpus": zlib.crc32(repr(corpus).encode()), **settings}


def _earlier_state(folder: Path, identity: dict[str, Any], device: torch.device) -> dict[str, Any] | None:
    if not (folder / STATE).exists():
        if (folder / MODEL).exists():
            raise InputError(f"{folder} already holds a model. Choose another folder.")
        return None
    try:
        state = torch.load(folder / STATE, device, weights_only=True)
    except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"{folder / STATE} is damaged. Start again in another folder.") from error
    if changed := [key for key, value in identity.items() if state["identity"].get(key) != value]:
        raise InputError(f"{folder} holds a run that differs in {', '.join(changed)}. Choose another folder.")
    return state


def train(
    config: Config,
    clips: Sequence[Clip],
    folder: Path,
    device_name: str = "auto",
    progress: Progress = silent,
) -> Path:
    """Trains, or carries on from the folder's last save. Returns the model file."""
    if not clips:
        raise InputError("There are no training clips.")
    with _processes(device_name) as (device, rank, processes):
        identity = _identity(config, clips, processes)
        earlier = _earlier_state(folder, identity, device)
        reseed(config.seed)
        task = task_for(Setting(config, clips, device, rank))
        learner, steps = _Learner(task, config.train, device), config.train.steps
        if earlier:
            learner.restore(earlier)
            log.info("Resuming at step %d.", learner.step)
        network = (
            DistributedDataParallel(task.network, find_unused_parameters=True)
            if processes > 1
            else task.network
        )
        writer = SummaryWriter(str(folder), purge_step=learner.step + 1) if rank == 0 else None
        recent: dict[str, list[Tensor]] = defaultdict(list)
        for _, batch in zip(range(learner.step, steps), task.batches(learner.step), strict=False):
            losses = task.loss(network, batch)
            learner.learn(torch.stack(list(losses.values())).sum())
            for name, loss in losses.items():
                recent[name].append(loss.detach())
            saving = learner.step % config.train.save_every == 0 or learner.step == steps
            if saving or learner.step % max(steps // _REPORTS, 1) == 0:
                _report(
                    {name: torch.stack(recent.pop(name)).mean().item() for name in losses},
                    learner.step,
                    writer,
                )
            if saving and writer:
                with whole_file(folder / STATE, overwrite=True) as scratch:
                    torch.save({"identity": identity, **learner.state()}, scratch)
                task.save(folder / MODEL, learner.averaged())
            progress(learner.step / steps)
        if writer:
            task.save(folder / MODEL, learner.averaged())  # a kill may have come between the two last files
            writer.close()
    return folder / MODEL


def _report(losses: dict[str, float], step: int, writer: SummaryWriter | None) -> None:
    if not all(map(math.isfinite, losses.values())):
        raise MotionwrightError(
            f"The loss stopped being finite before step {step}. Lower train.learning_rate."
        )
    if writer:
        log.info("Step %d: %s", step, ", ".join(f"{name} {loss:.4f}" for name, loss in losses.items()))
        for name, loss in losses.items():
            writer.add_scalar(f"loss/{name}", loss, step)
        writer.flush()
