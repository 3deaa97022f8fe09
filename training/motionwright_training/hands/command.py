"""`motionwright-training hands`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motionwright.cli.progress_bar import progress_bar
from motionwright.errors import InputError
from motionwright.saving import check_free

_STEPS = 1500
"""More only fit the labels' own disagreements."""


def hands(
    corpus: Annotated[Path, Argument(help="A corpus folder that has hand_shapes.jsonl.")],
    output: Annotated[Path, Option("--output", "-o", help="A new .safetensors file.")],
    steps: Annotated[int, Option(min=1, help="For each half of the model.")] = _STEPS,
) -> None:
    """Train the model that chooses the shapes of the hands, and score it on the takes that it holds out."""
    from motionwright.networks.checkpoint import write_checkpoint

    from ..corpus.storage import read_corpus
    from .fitting import CONFIG, fit
    from .labels import LABELS, labelled_spans, split_by_take, written_captions
    from .scores import scores, second_scores
    from .text_features import CaptionFeatures

    check_free(output, overwrite=False)
    training, held_out = split_by_take(labelled_spans(corpus, read_corpus(corpus)), written_captions())
    if not any(each.take for each in training):
        raise InputError(f"{corpus / LABELS} labels no captioned span that is left to train on.")
    features = CaptionFeatures(text for each in (*training, *held_out) for text in each.texts)
    with progress_bar("Training") as progress:
        network = fit(training, features, steps, progress)
    write_checkpoint(output, network.state_dict(), config=CONFIG)
    print(f"Wrote {output}")
    if held_out:
        print(f"On {sum(len(span.texts) for span in held_out)} captions of takes that were held out:")
        for name, share in (scores(network, held_out, features) | second_scores(network, held_out)).items():
            print(f"  {name}: {share:.1%}")
