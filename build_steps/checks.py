"""Every check of the project, shared out over the cores."""

import os
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .environments import MAIN, NEWEST, NEWEST_ENGINE, OLDEST, Venv
from .extension import pip_wheel
from .folders import ROOT


@dataclass(frozen=True)
class Check:
    venv: Venv
    command: str
    """A program of the environment, and its arguments."""
    sets_up: bool = False
    """Whether it runs the slow test of a whole set-up, given a folder of wheels."""

    def __str__(self) -> str:
        return f"{self.venv.folder.name}: {self.command}"

    def passes(self) -> bool:
        """Runs on one thread, and prints its output in one piece."""
        variables = os.environ | {"MOTIONWRIGHT_PYTHON": str(MAIN.python), "OMP_NUM_THREADS": "1"}
        if not self.sets_up:
            variables.pop("MOTIONWRIGHT_WHEELS", None)
        program, *arguments = shlex.split(self.command)
        start = time.monotonic()
        result = subprocess.run(
            [self.venv.python.with_name(program), *arguments],
            cwd=ROOT,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        print(f"== {self} ({time.monotonic() - start:.0f} s)\n{result.stdout}", flush=True)
        return result.returncode == 0


CHECKS = (
    Check(MAIN, "pytest -q tests/blender_addon"),
    Check(MAIN, "pytest -q tests/engine"),
    Check(OLDEST, "pytest -q tests/blender_addon -m 'not one_blender'", sets_up=True),
    Check(NEWEST, "pytest -q tests/blender_addon -m 'not one_blender'"),
    Check(MAIN, "pytest -q tests --ignore tests/blender_addon --ignore tests/engine"),
    Check(MAIN, "mypy"),
    Check(MAIN, "lint-imports --no-logo"),
    Check(MAIN, "ruff check"),
    Check(MAIN, "ruff format --check"),
)
"""Longest first, so that the cores finish together."""


def test() -> int:
    """The exit code of all the checks."""
    pip_wheel()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(Venv.prepare, (MAIN, OLDEST, NEWEST)))
        results = list(pool.map(Check.passes, CHECKS))
    failed = [check for check, passed in zip(CHECKS, results, strict=True) if not passed]
    for check in failed:
        print(f"Failed: {check}")
    if not failed:
        print("Every check passed.")
    return 1 if failed else 0


def test_newest_engine(pytest_arguments: list[str]) -> int:
    """The exit code of the engine's tests on Python 3.13 with numpy 2. The newest Blender opens their scene files."""
    NEWEST.prepare()
    NEWEST_ENGINE.prepare()
    command = [str(NEWEST_ENGINE.python), "-m", "pytest", "-o", "testpaths=tests/engine", *pytest_arguments]
    variables = os.environ | {"MOTIONWRIGHT_BLENDER": str(NEWEST.python)}
    return subprocess.run(command, cwd=ROOT, env=variables).returncode
