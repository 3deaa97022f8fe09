"""The entry point. Subcommands import the engine's heavy parts only when they run."""

import sys

import typer

from ..errors import MotionwrightError
from .batch import batch
from .doctor import doctor
from .generate import generate
from .regenerate import regenerate
from .repair import repair
from .retarget import retarget
from .serve import serve

app = typer.Typer(
    help="Generate, direct, repair and retarget humanoid motion.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (generate, regenerate, repair, retarget, batch, serve, doctor):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="motionwright")
    except (MotionwrightError, OSError) as error:
        sys.exit(f"Error: {error}")
