"""`motionwright actions` and `motionwright languages`: what the model knows, and in which words."""

from typing import Annotated

import typer

from .progress_bar import progress_bar


def actions(
    text: Annotated[
        str, typer.Argument(help="What to look for. Left out, the best learned are listed.")
    ] = "",
    count: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    category: Annotated[str | None, typer.Option(help='Only these, such as "Fighting".')] = None,
) -> None:
    """List actions that the model learned, the nearest first. Each is a prompt."""
    from ..catalogue.search import nearest

    print("\n".join(nearest(text, count, category)))


def languages() -> None:
    """Download the encoder for prompts in other languages, 0.5 GB, from Hugging Face."""
    from ..catalogue.multilingual import download

    with progress_bar("Downloading") as progress:
        folder = download(progress)
    print(f"Other languages are ready, in {folder}")
