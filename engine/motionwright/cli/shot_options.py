"""What `generate` and `regenerate` share: options, the request file, and saving the result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..saving import check_free

if TYPE_CHECKING:
    from ..body.motion import Motion
    from ..directing.blocks import Prompt
    from ..files.request import RequestFile


def _sampling(help: str) -> typer.models.OptionInfo:
    return typer.Option(help=help, rich_help_panel="Sampling")


PromptArgument = Annotated[
    str, typer.Argument(help="What the body does, in English. 'then' starts a new action.")
]
Outputs = Annotated[
    list[Path],
    typer.Option("--output", "-o", help="A .bvh or .npz file, or a .png or .gif preview. May be repeated."),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same clip.")]
Pins = Annotated[Path | None, typer.Option(help="A JSON file of pins, key poses, routes and blocks.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
Model = Annotated[str, typer.Option(help="direct, manifold, or a checkpoint's path.")]
Steps = Annotated[int | None, _sampling("Flow steps. The default is the model's own.")]
Guidance = Annotated[float | None, _sampling("How hard the prompt pulls. The default is the model's own.")]
Solver = Annotated[str | None, _sampling("euler or heun.")]
Sampler = Annotated[str, _sampling("How pins steer: told or training-free.")]
Device = Annotated[str, typer.Option(help="auto, cuda, mps or cpu.")]


def prompt_of(prompt: str, request: "RequestFile") -> "Prompt":
    if prompt and request.blocks:
        raise InputError("The request file has blocks of its own. Leave out the prompt, or remove them.")
    return request.blocks or prompt


def check_outputs(paths: list[Path], overwrite: bool) -> None:
    from ..files import preview

    suffixes = (".bvh", ".npz", *preview.SUFFIXES)
    for path in paths:
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path} must end in one of {', '.join(suffixes)}.")
        check_free(path, overwrite)


def save(motion: "Motion", paths: list[Path], overwrite: bool) -> None:
    """Prints each path, and on standard error each pin that was missed."""
    from ..files import preview
    from ..files.formats import write_motion

    for path in dict.fromkeys(paths):
        write = preview.write_preview if path.suffix.lower() in preview.SUFFIXES else write_motion
        write(motion, path, overwrite)
        typer.echo(path)
    for warning in [*(f"{miss}." for miss in motion.misses), *motion.notes]:
        typer.echo(f"Warning: {warning}", err=True)
