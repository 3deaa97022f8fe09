"""The speed of preparing data and of fine-tuning, on the processor."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from motionwright_training.config_files import read_config
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.corpus.takes import read_takes
from motionwright_training.synthesis.enrich import enriched
from motionwright_training.trainer import train

from .timing import Case


def cases() -> Iterator[Case]:
    shared = Path(os.environ["MOTIONWRIGHT_SHARED"])
    once = partial(Case, repeats=1, warm_up=False)
    yield Case("Build a corpus from six BVH takes", "Python", lambda: read_takes(shared / "takes"), repeats=3)
    yield once("Read a corpus of ten hours", "Python", lambda: read_corpus(shared / "corpus"))
    tenth = read_corpus(shared / "corpus", "train")[::10]
    yield once("Enrich a tenth of it with 260 clips", "Python", lambda: enriched(tenth, size=0.02))
    config, takes, runs = read_config("finetune", ["train.steps=20"]), read_takes(shared / "takes"), count()
    with tempfile.TemporaryDirectory() as scratch:
        yield once(
            "Fine-tune for 20 steps",
            "Python",
            lambda: train(config, takes, Path(scratch, str(next(runs))), "cpu"),
        )
