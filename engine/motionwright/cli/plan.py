"""`motionwright plan`."""

from typing import Annotated

import typer

from . import shot_options as shared


def plan(
    prompt: Annotated[str, typer.Argument(help="What the body should do.")],
    seconds: Annotated[float | None, typer.Option(help="The length to fit the actions into.")] = None,
    model: shared.Model = "direct",
    device: shared.Device = "auto",
) -> None:
    """Print what a prompt is understood to ask for, without making it."""
    from ..engine import Engine

    print(Engine(device).plan(prompt, seconds, model=model))
