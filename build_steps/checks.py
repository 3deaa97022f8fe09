"""Every check of the project, shared out over the cores."""

import os
import shlex
import shutil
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
    Check(OLDEST, "pytest -q tests/blender_addon -m 'not one_blender'", sets_up=True),
    Check(NEWEST, "pytest -q tests/blender_addon -m 'not one_blender'"),
    Check(NEWEST_ENGINE, "pytest -q tests/engine"),
    Check(MAIN, "pytest -q tests/engine"),
    Check(MAIN, "pytest -q tests --ignore tests/blender_addon --ignore tests/engine"),
    Check(MAIN, "mypy"),
    Check(MAIN, "lint-imports --no-logo"),
    Check(MAIN, "ruff check"),
    Check(MAIN, "ruff format --check"),
)
"""Longest first, so that the cores finish together."""


def _install_readers() -> None:
    """three.js and the glTF validator, which read exported files back. Without npm those tests are skipped."""
    if npm := shutil.which("npm"):
        options = ["--silent", "--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
        subprocess.run([npm, "install", *options], cwd=ROOT / "tests/readers", check=True)


def test() -> int:
    """The exit code of all the checks."""
    checks = [check for check in CHECKS if shutil.which("micromamba") or not check.venv.from_conda_forge]
    venvs = dict.fromkeys([MAIN, *(check.venv for check in checks)])
    pip_wheel()
    _install_readers()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(Venv.prepare, venvs))
        passed = dict(zip(checks, pool.map(Check.passes, checks), strict=True))
    for check in CHECKS:
        if check not in passed:
            print(f"Left out, because micromamba is not on the PATH: {check}")
        elif not passed[check]:
            print(f"Failed: {check}")
    if not all(passed.values()):
        return 1
    print(f"All {len(checks)} checks passed.")
    return 0
