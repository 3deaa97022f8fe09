"""The tasks that a config can name."""

from motionwright.errors import InputError

from .distil import DistilTask
from .finetune import FinetuneTask
from .flow import FlowTask
from .limbs import LimbTask
from .pose import PoseTask
from .retrieval import RetrievalTask
from .task import Setting, Task

TASKS: dict[str, type[Task]] = {
    "flow": FlowTask,
    "distil": DistilTask,
    "finetune": FinetuneTask,
    "pose": PoseTask,
    "limbs": LimbTask,
    "retrieval": RetrievalTask,
}


def task_for(setting: Setting) -> Task:
    if setting.config.task not in TASKS:
        raise InputError(f"The task must be one of {', '.join(TASKS)}, not {setting.config.task!r}.")
    task = TASKS[setting.config.task]
    if setting.config.start and not issubclass(task, FlowTask):
        raise InputError(f"A {setting.config.task} model is always trained from scratch. Leave out --start.")
    return task(setting)
