"""A run's mean losses between reports, in the log and for TensorBoard."""

import logging
import math
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from motionwright.errors import MotionwrightError

from .tasks.task import Losses

log = logging.getLogger(__name__)


class LossLog:
    """Every process checks its losses. The one that `writes` also writes them down."""

    def __init__(self, folder: Path, first_step: int, writes: bool) -> None:
        self.recent: dict[str, list[Tensor]] = defaultdict(list)
        self.writer = SummaryWriter(str(folder), purge_step=first_step + 1) if writes else None

    def add(self, losses: Losses) -> None:
        """They stay tensors until a report, so that a GPU is not waited for at every step."""
        for name, loss in losses.items():
            self.recent[name].append(loss.detach())

    def report(self, step: int) -> None:
        """Raises if the run has diverged."""
        means = {name: torch.stack(losses).mean().item() for name, losses in self.recent.items()}
        self.recent.clear()
        if not all(map(math.isfinite, means.values())):
            raise MotionwrightError(
                f"The loss stopped being finite before step {step}. Lower train.learning_rate."
            )
        if not self.writer:
            return
        log.info("Step %d: %s", step, ", ".join(f"{name} {loss:.4f}" for name, loss in means.items()))
        for name, loss in means.items():
            self.writer.add_scalar(f"loss/{name}", loss, step)
        self.writer.flush()

    def close(self) -> None:
        if self.writer:
            self.writer.close()
