"""The one trainer: any task, on one process or on those that `torchrun` starts."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, distributed
from torch.nn.parallel import DistributedDataParallel
from torch.utils.tensorboard import SummaryWriter

from motionwright.errors import InputError, MotionwrightError
from motionwright.networks.device import choose_device
from motionwright.progress import Progress, silent

from .config import Config
from .corpus.clip import Clip
from .learner import Learner
from .run_folder import RunFolder
from .seeding import reseed
from .tasks.registry import task_for
from .tasks.task import Losses, Setting

_REPORTS = 40

log = logging.getLogger(__name__)


class _LossLog:
    """Mean losses between reports. Every process checks them, and the first also writes them down."""

    def __init__(self, folder: Path, first_step: int, writes: bool) -> None:
        self.recent: dict[str, list[Tensor]] = defaultdict(list)
        self.writer = SummaryWriter(str(folder), purge_step=first_step + 1) if writes else None

    def add(self, losses: Losses) -> None:
        for name, loss in losses.items():
            self.recent[name].append(loss.detach())

    def report(self, step: int) -> None:
        means = {name: torch.stack(losses).mean().item() for name, losses in self.recent.items()}
        self.recent.clear()
        if not all(map(math.isfinite, means.values())):
            raise MotionwrightError(
                f"The loss stopped being finite before step {step}. Lower train.learning_rate."
            )
        if self.writer:
            log.info("Step %d: %s", step, ", ".join(f"{name} {loss:.4f}" for name, loss in means.items()))
            for name, loss in means.items():
                self.writer.add_scalar(f"loss/{name}", loss, step)
            self.writer.flush()

    def close(self) -> None:
        if self.writer:
            self.writer.close()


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


def _run(setting: Setting, folder: RunFolder, processes: int, progress: Progress) -> None:
    train, writes = setting.config.train, setting.rank == 0
    earlier = folder.read_state(setting.device)
    reseed(setting.config.seed)
    task = task_for(setting)
    learner, network = Learner(task, train, setting.device), task.network
    if earlier:
        learner.restore(earlier)
        log.info("Resuming at step %d.", learner.step)
        if writes:
            task.save(folder.model_file, learner.averaged())  # a kill may have come between the two files
    if processes > 1:
        network = DistributedDataParallel(network, find_unused_parameters=True)

    with closing(_LossLog(folder.path, learner.step, writes)) as loss_log:
        for batch in islice(task.batches(learner.step), train.steps - learner.step):
            losses = task.loss(network, batch)
            learner.learn(torch.stack(list(losses.values())).sum())
            loss_log.add(losses)
            saving = learner.step % train.save_every == 0 or learner.step == train.steps
            if saving or learner.step % max(train.steps // _REPORTS, 1) == 0:
                loss_log.report(learner.step)
            if saving and writes:
                folder.write_state(learner.state())
                task.save(folder.model_file, learner.averaged())
            progress(learner.step / train.steps)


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
        run_folder = RunFolder(folder, config, clips, processes)
        _run(Setting(config, clips, device, rank), run_folder, processes, progress)
    return run_folder.model_file
