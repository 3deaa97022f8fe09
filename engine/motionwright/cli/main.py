"""The entry point. Subcommands import the engine's heavy parts only when they run."""

import io
import sys
from importlib import metadata
from typing import Annotated

import typer

from ..errors import MotionwrightError
from ..torch_settings import collect_old_garbage_seldom
from .add_hands import add_hands
from .adjust import adjust
from .batch import batch
from .catalogue import actions, languages
from .doctor import doctor
from .game import game_set, locomotion
from .generate import generate
from .plan import plan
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
for command in (
    generate,
    plan,
    regenerate,
    adjust,
    add_hands,
    repair,
    retarget,
    batch,
    actions,
    languages,
    serve,
    doctor,
):
    app.command()(command)
app.command()(locomotion)
app.command("set")(game_set)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"motionwright {metadata.version('motionwright')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit."),
    ] = False,
) -> None:
    pass


def main() -> None:
    collect_old_garbage_seldom()
    # On Windows, output to a pipe or a file has the local code page, which lacks most scripts that names use.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="motionwright")
    except (MotionwrightError, OSError) as error:
        sys.exit(f"Error: {error}")
