"""The one trainer: any task, on one process or on those that `torchrun` starts."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from motionwright.errors import InputError
from motionwright.progress import Progress, silent

from .budget import Budget
from .config import Config
from .corpus.clip import Clip
from .corpus.held_out import without_actions
from .gradients import gradients_for
from .learner import Learner
from .loss_log import LossLog
from .processes import Processes, joined_processes
from .run_folder import RunFolder
from .seeding import reseed
from .tasks.registry import task_for
from .tasks.task import Setting

_REPORTS = 40
"""How often a run logs its losses, besides at each save. They fit on one screen."""

log = logging.getLogger(__name__)


def _run(setting: Setting, folder: RunFolder, processes: Processes, progress: Progress) -> None:
    train = setting.config.train
    stored = folder.read_state(setting.device)
    reseed(setting.config.seed)
    task = task_for(setting)
    learner = Learner(task, train, setting.device)
    if stored:
        learner.restore(stored)
        log.info("Resuming at step %d.", learner.step)
        if processes.is_first:
            task.save(folder.model_file, learner.averaged())  # a kill may have come between the two files

    with (
        closing(gradients_for(task, processes)) as gradients,
        closing(LossLog(folder.path, learner.step, processes.is_first)) as loss_log,
    ):
        steps = task.objectives(learner.step)
        budget = Budget(train, processes, stored["seconds"] if stored else 0.0)
        done = budget.done(learner.step)
        while done < 1:
            loss_log.add(gradients.compute(next(steps)))
            learner.learn(done)
            reports_made = int(done * _REPORTS)
            done = budget.done(learner.step)

            saving = learner.step % train.save_every == 0 or done == 1
            if saving or int(done * _REPORTS) > reports_made:
                loss_log.report(learner.step)
            if saving and processes.is_first:
                folder.write_state(learner.state(), budget.spent_seconds)
                task.save(folder.model_file, learner.averaged())
            progress(done)


def train(
    config: Config,
    clips: Sequence[Clip],
    folder: Path,
    device_name: str = "auto",
    progress: Progress = silent,
) -> Path:
    """The model file of a run that is trained in this folder, or carried on from its last save there."""
    clips = without_actions(clips, config.data.held_out)
    if not clips:
        raise InputError("There are no training clips.")
    with joined_processes(device_name) as processes:
        run_folder = RunFolder(folder, config, clips, processes.count)
        _run(Setting(config, clips, processes.device, processes.rank), run_folder, processes, progress)
    return run_folder.model_file
