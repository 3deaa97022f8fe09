"""The speed of preparing data, of training and of fine-tuning, on the processor."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from motionwright_training.config import Config
from motionwright_training.config_files import read_config
from motionwright_training.corpus.clip import Clip
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.corpus.takes import read_takes
from motionwright_training.synthesis.enrich import enriched
from motionwright_training.trainer import train

from .timing import Case


def _train_afresh(config: Config, clips: list[Clip]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        train(config, clips, Path(folder), "cpu")


def cases() -> Iterator[Case]:
    shared = Path(os.environ["MOTIONWRIGHT_SHARED"])
    once = partial(Case, repeats=1, warm_up=False)
    yield Case("Build a corpus from six BVH takes", "Python", lambda: read_takes(shared / "takes"), repeats=3)
    yield once("Read a corpus of 13 hours", "Python", lambda: read_corpus(shared / "corpus"))

    tenth = read_corpus(shared / "corpus", "train")[::10]
    yield once("Enrich a tenth of it with 340 clips", "Python", lambda: enriched(tenth, size=0.02))
    teacher = read_config("cpu/teacher", ["start='direct'", "train.steps=3"])
    yield once("Train for 3 steps of 111 clips", "Python", lambda: _train_afresh(teacher, tenth))

    takes = read_takes(shared / "takes")
    finetune = read_config("finetune", ["train.steps=20"])
    yield once("Fine-tune for 20 steps", "Python", lambda: _train_afresh(finetune, takes))
