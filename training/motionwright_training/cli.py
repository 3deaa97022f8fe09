"""The command line. Commands import torch only when they run."""

import logging
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.logging import RichHandler
from typer import Argument, Option

from motionwright.body.motion import DEFAULT_FPS
from motionwright.cli.progress_bar import progress_bar
from motionwright.errors import MotionwrightError
from motionwright.progress import Progress

from .config import Config
from .config_files import bundled_configs, read_config
from .corpus.clip import Clip
from .hands.command import hands

app = typer.Typer(
    help="Build corpora, and train, fine-tune and evaluate Motionwright's models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_LOWEST_FPS = 10
"""At less, a running step falls between two frames."""
_HIGHEST_FPS = 120
"""At more, ten seconds are too many frames to attend over."""

Corpus = Annotated[Path, Option(help="A corpus folder.")]
NewFolder = Annotated[Path, Option("--output", "-o", help="A new folder.")]
RunFolder = Annotated[Path, Option("--output", "-o", help="The run's folder. A run found there is resumed.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Changes = Annotated[
    list[str] | None, Option("--set", help="A change to the config, such as train.steps=500.")
]
Minutes = Annotated[float | None, Option(help="Train for this long, in place of a number of steps.")]


def _build(output: Path, label: str, make: Callable[[Progress], list[Clip]]) -> None:
    from .corpus.storage import check_empty, write_corpus

    check_empty(output)
    with progress_bar(label) as progress:
        clips = make(progress)
    write_corpus(output, clips)
    print(f"Wrote {len(clips)} clips to {output}")


def _config(name: str, changes: list[str] | None, start: str, minutes: float | None) -> Config:
    lines = list(changes or ())
    if minutes is not None:
        lines.append(f"train.minutes={minutes}")
    config = read_config(name, lines)
    return replace(config, start=start or config.start)


def _train(config: Config, clips: list[Clip], output: Path, device: str) -> None:
    from . import trainer

    with progress_bar("Training") as progress:
        model_file = trainer.train(config, clips, output, device, progress)
    print(f"Wrote {model_file}")


@app.command()
def corpus(
    takes: Annotated[Path, Argument(help="A folder of BVH, FBX, glTF, AMASS or SMPL-X files, and captions.")],
    output: NewFolder,
    val: Annotated[float, Option(min=0, max=1, help="The share of files to hold out.")] = 0.05,
    body_model: Annotated[
        Path | None, Option(exists=True, help="Your SMPL-family model file, for true proportions.")
    ] = None,
    humanml3d: Annotated[
        Path | None, Option(help="HumanML3D's folder, for its captions of these takes.")
    ] = None,
    fps: Annotated[
        int,
        Option(min=_LOWEST_FPS, max=_HIGHEST_FPS, help="Its frame rate, and that of models trained on it."),
    ] = DEFAULT_FPS,
) -> None:
    """Build a corpus from takes. NAME.txt beside a take holds its captions, one a line."""
    from .corpus.takes import read_takes

    _build(output, "Reading", lambda progress: read_takes(takes, val, body_model, humanml3d, fps, progress))


@app.command()
def humanml3d(
    folder: Annotated[Path, Argument(help="With new_joints, texts and train.txt.")], output: NewFolder
) -> None:
    """Build a corpus from HumanML3D's joint positions."""
    from .corpus.humanml3d import read_humanml3d

    _build(output, "Fitting", lambda progress: read_humanml3d(folder, progress))


@app.command()
def enrich(
    corpus: Annotated[Path, Argument(help="A corpus folder.")],
    output: NewFolder,
    size: Annotated[float, Option(min=0, max=10, help="Scales the number of clips made.")] = 1.0,
    seed: Annotated[int, Option(help="The same seed makes the same clips.")] = 0,
) -> None:
    """Drop captions that contradict their motion, and add rule-captioned and synthesised clips."""
    from .corpus.storage import read_corpus
    from .synthesis.enrich import enriched

    _build(output, "Synthesising", lambda progress: enriched(read_corpus(corpus), size, seed, progress))


@app.command()
def train(
    config: Annotated[str, Argument(help=f"{', '.join(bundled_configs())}, or a file.")],
    corpus: Corpus,
    output: RunFolder,
    start: Annotated[str, Option(help="The model to start from, or to distil.")] = "",
    minutes: Minutes = None,
    changes: Changes = None,
    device: Device = "auto",
) -> None:
    """Train a model. For several GPUs, start this with torchrun."""
    from .corpus.storage import read_corpus

    settings = _config(config, changes, start, minutes)
    _train(settings, read_corpus(corpus, "train"), output, device)


@app.command()
def finetune(
    takes: Annotated[Path, Argument(help="A folder of your own takes, each with captions in NAME.txt.")],
    output: RunFolder,
    start: Annotated[str, Option(help="The model to start from.")] = "direct",
    minutes: Minutes = None,
    changes: Changes = None,
    device: Device = "auto",
) -> None:
    """Teach a model a handful of your own clips. Pick the file that it writes as the add-on's model."""
    from motionwright.sampling.spec import model_file, read_model

    from .corpus.takes import read_takes

    settings = _config("finetune", changes, start, minutes)
    spec, _network = read_model(model_file(settings.start))
    _train(settings, read_takes(takes, fps=spec.fps), output, device)


@app.command()
def index(
    corpus: Annotated[Path, Argument(help="The corpus that the weights learned.")],
    output: Annotated[Path, Option("--output", "-o", exists=True, help="The engine's folder of weights.")],
) -> None:
    """Write the index of known actions, and print how well it tells them from unknown ones."""
    from .catalogue.building import build_index, captions_of, sentence_vectors
    from .catalogue.calibration import calibrate
    from .corpus.storage import read_corpus

    clips = read_corpus(corpus, "train")
    with progress_bar("Reading captions") as progress:
        vectors = sentence_vectors(captions_of(clips), progress)
    weights, flagged = calibrate(clips, vectors)
    built = replace(build_index(clips, vectors), familiarity=weights)
    built.write(output)
    print(f"Wrote {len(built.listing['names'])} actions to {output}")
    for kind, share in flagged.items():
        print(f"Flagged, of {kind} prompts: {share:.1%}")


@app.command()
def evaluate(
    models: Annotated[list[str], Argument(help="direct, manifold or model files.")],
    corpus: Corpus,
    parts: Annotated[str, Option(help="Which to run.")] = "text,prompts,pins,repair,pose",
    retrieval: Annotated[Path | None, Option(help="A retrieval model of your own training.")] = None,
    prior: Annotated[
        Path | None, Option(help="A pose prior of your own training, for poses and repair.")
    ] = None,
    steps: Annotated[int | None, Option(help="In place of each model's own.")] = None,
    guidance: Annotated[float | None, Option(help="In place of each model's own.")] = None,
    limit: Annotated[int | None, Option(min=2, help="Cap every count, for a quick look.")] = None,
    device: Device = "auto",
) -> None:
    """Measure models on a corpus's val split and on the prompt checks. Prints one Markdown table."""
    from motionwright import Engine

    from .corpus.storage import read_corpus
    from .evaluation import report

    engine = Engine(device, pose_model=prior)
    candidates = [report.Candidate(engine, model, steps, guidance) for model in models]
    columns = report.evaluate(candidates, read_corpus(corpus), parts.split(","), retrieval, limit)
    print(report.markdown(columns))


app.command()(hands)


def main() -> None:
    log = logging.getLogger(__package__)
    log.setLevel(logging.INFO)
    if sys.stderr.isatty():
        log.addHandler(RichHandler(console=Console(stderr=True), show_path=False))
    else:
        log.addHandler(logging.StreamHandler())
    try:
        app(prog_name="motionwright-training")
    except (MotionwrightError, OSError) as error:
        sys.exit(f"Error: {error}")
