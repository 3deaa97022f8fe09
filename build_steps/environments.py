"""The Python environments that the checks and the demo run in. Each is made on first use."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .folders import CACHE, ROOT, make_once


def _find_python(version: str) -> str:
    """The executable of a Python of this version, such as "3.11"."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    commands = [[sys.executable], [f"python{version}"], ["py", f"-{version}"]]
    commands += [[str(python)] for python in pyenv.glob(f"versions/{version}.*/bin/python")]
    question = f"import sys; sys.version.startswith('{version}.') and print(sys.executable)"
    for command in commands:
        if not shutil.which(command[0]):
            continue
        answer = subprocess.run([*command, "-c", question], capture_output=True, text=True)
        if executable := answer.stdout.strip():
            return executable
    sys.exit(f"Blender's Python module needs Python {version}. Put it on the PATH or install it with pyenv.")


def create_from_conda_forge(folder: Path, packages: Sequence[str], for_windows: bool = False) -> None:
    """Make a new environment of these packages in `folder`, in place of any that is there."""
    if not shutil.which("micromamba"):
        sys.exit("This command takes its Python from conda-forge. Put micromamba on the PATH.")
    shutil.rmtree(folder, ignore_errors=True)
    command = [
        "micromamba",
        "create",
        "--quiet",
        "--yes",
        "--prefix",
        str(folder),
        "--channel",
        "conda-forge",
    ]
    variables = dict(os.environ)
    if for_windows:
        command += ["--platform", "win-64"]
        variables["CONDA_OVERRIDE_WIN"] = "10"
    subprocess.run([*command, *packages], env=variables, check=True)


@dataclass(frozen=True)
class Venv:
    folder: Path
    version: str
    requirements: tuple[str, ...]
    """pip's arguments."""
    from_conda_forge: tuple[str, ...] = ()
    """Packages that pip has no suitable build of. With any, Python itself comes from there too."""

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def prepare(self) -> None:
        """Does nothing if the last install ran to its end and no requirement has changed since."""
        project_files = ("pyproject.toml", "training/pyproject.toml", "manifest.toml")
        recipe = self, ROOT, [(ROOT / name).read_bytes() for name in project_files]
        make_once(self.folder, recipe, self._install)

    def _install(self) -> None:
        if self.from_conda_forge:
            create_from_conda_forge(self.folder, [f"python={self.version}", "pip", *self.from_conda_forge])
        else:
            subprocess.run([_find_python(self.version), "-m", "venv", self.folder], check=True)
        install = ["-m", "pip", "install", "--quiet", "--no-compile", *self.requirements]
        subprocess.run([self.python, *install], cwd=ROOT, check=True)


TESTING = ("pytest", "hypothesis")
"""What every test needs."""

MAIN_BLENDER = "bpy==4.5.18"

_NEWEST_BLENDER = "bpy==5.3.1"

_ENGINE = ("-e", ".[smpl,transformers]", *TESTING, "hatchling", "psutil", "pyyaml")
"""The engine, and what its own tests need."""

_LINTERS = ("ruff==0.17.8", "mypy==2.5.0", "import-linter==2.18")

MAIN = Venv(ROOT / ".venv", "3.11", ("torch==2.13.0", MAIN_BLENDER, *_ENGINE, "-e", "./training", *_LINTERS))
"""Everything. Its engine also serves the two Blenders below, which have none of the engine's libraries."""

OLDEST = Venv(ROOT / ".venv-oldest", "3.11", ("bpy==4.2.23", *TESTING))

NEWEST = Venv(ROOT / ".venv-newest", "3.13", (_NEWEST_BLENDER, *TESTING))

NEWEST_ENGINE = Venv(
    CACHE / "python313", "3.13", ("numpy>=2", _NEWEST_BLENDER, *_ENGINE), ("pytorch=2.14.1=cpu*",)
)
"""The engine as set-up installs it for the newest Blender. pip's PyTorch for Linux would bring 3 GB of CUDA."""
