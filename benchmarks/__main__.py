"""Times every feature: each module of this folder that has `cases()`, in a process of its own for its memory.

A module's `remarks()` are figures that are no timing of a case.
"""

import ast
import io
import subprocess
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from .timing import timings


def _topics() -> list[str]:
    """Found without importing, because importing `bpy` or torch would count towards every topic's memory."""
    return [
        path.stem
        for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
        if any(getattr(node, "name", "") == "cases" for node in ast.parse(path.read_bytes()).body)
    ]


def main(topic: Annotated[str | None, typer.Argument(help=f"One of {', '.join(_topics())}.")] = None) -> None:
    if topic:
        module = import_module(f".{topic}", __package__)
        console = Console(file=sys.stdout, width=170, markup=False, highlight=False)
        with redirect_stdout(io.StringIO()):  # Blender prints a line for each operator that reports.
            console.print(timings(module.cases()))
            for line in getattr(module, "remarks", list)():
                console.print(line)
        return
    for name in _topics():
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, "-m", __package__, name], check=True)


typer.run(main)
