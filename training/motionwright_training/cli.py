"""The command line. Commands import torch only when they run."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from motionwright.cli.progress_bar import progress_bar
from motionwright.errors import MotionwrightError

app = typer.Typer(
    help="Build corpora, and train, fine-tune and evaluate Motionwright's models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Corpus = Annotated[Path, Option(help="A corpus folder.")]
NewFolder = Annotated[Path, Option("--output", "-o", help="A new folder.")]
RunFolder = Annotated[Path, Option("--output", "-o", help="The run's folder. A run found there is resumed.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Changes = Annotated[
    list[str] | None, Option("--set", help="A change to the config, such as train.steps=500.")
]


@app.command()
def enrich(
    corpus: Annotated[Path, Argument(help="A corpus folder.")],
    output: NewFolder,
    size: Annotated[float, Option(min=0, max=10, help="Scales the number of clips made.")] = 1.0,
    seed: int = 0,
) -> None:
    """Drop captions that contradict their motion, and add rule-captioned and synthesised clips."""
    from .corpus.storage import check_empty, read_corpus, write_corpus
    from .synthesis.enrich import enriched

    check_empty(output)
    with progress_bar("Synthesising") as progress:
        clips = enriched(read_corpus(corpus), size, seed, progress)
    write_corpus(output, clips)
    print(f"Wrote {len(clips)} clips to {output}")


@app.command()
def train(
    config: Annotated[
        str, Argument(help="direct, distil, manifold, pose, xyz, incremental, rmg, retrieval, or a file.")
    ],
    corpus: Corpus,
    output: RunFolder,
    start: Annotated[str, Option(help="The model to start from, or to distil.")] = "",
    changes: Changes = None,
    device: Device = "auto",
) -> None:
    """Train a model. For several GPUs, start this with torchrun."""
    from dataclasses import replace

    from . import trainer
    from .config import read_config
    from .corpus.storage import read_corpus

    settings = read_config(config, changes or ())
    with progress_bar("Training") as progress:
        model = trainer.train(
            replace(settings, start=start or settings.start),
            read_corpus(corpus, "train"),
            output,
            device,
            progress,
        )
    print(f"Wrote {model}")


@app.command()
def evaluate(
    models: Annotated[list[str], Argument(help="direct, manifold or model files.")],
    corpus: Corpus,
    parts: Annotated[str, Option(help="Which to run.")] = "text,prompts,pins,repair,pose",
    retrieval: Annotated[Path | None, Option(help="A retrieval model of your own training.")] = None,
    steps: Annotated[int | None, Option(help="In place of each model's own.")] = None,
    guidance: Annotated[float | None, Option(help="In place of each model's own.")] = None,
    limit: Annotated[int | None, Option(min=2, help="Cap every count, for a quick look.")] = None,
    device: Device = "auto",
) -> None:
    """Measure models on a corpus's val split and on the prompt checks. Prints one Markdown table."""
    from motionwright import Engine

    from .corpus.storage import read_corpus
    from .evaluation import report

    engine, sampling = (
        Engine(device),
        {k: v for k, v in (("steps", steps), ("guidance", guidance)) if v is not None},
    )
    candidates = [report.Candidate(engine, model, sampling) for model in models]
    columns = report.evaluate(
        candidates, read_corpus(corpus), parts.split(","), retrieval or report.BUNDLED_RETRIEVAL, limit
    )
    print(report.markdown(columns))


def main() -> None:
    log = logging.getLogger(__package__)
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        app(prog_name="motionwright-training")
    except (MotionwrightError, OSError) as error:
        sys.exit(f"Error: {error}")
