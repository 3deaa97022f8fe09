"""Build the add-on's zip, make a demo or run every check. Needs only Python 3.11 or later."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import tomllib
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent
MAX_ZIP_BYTES = 150_000_000
WEIGHTS = ("direct", "manifold", "pose", "text_encoder/encoder")


def _files(folder: Path) -> list[Path]:
    def wanted(path: Path) -> bool:
        return not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)

    return sorted(path for path in folder.rglob("*") if path.is_file() and wanted(path))


def _pip_wheel() -> Path:
    """The one that this Python puts in new environments. Blender's Python may have no pip of its own."""
    folders = (sysconfig.get_config_var("WHEEL_PKG_DIR"), Path(sysconfig.get_path("stdlib"), "ensurepip"))
    for folder in filter(None, folders):
        for wheel in Path(folder).rglob("pip-*.whl"):
            return wheel
    sys.exit("This Python has no pip wheel to put in the zip. On Debian and Ubuntu, install python3-venv.")


def _zip_contents() -> Iterator[tuple[Path, str]]:
    yield ROOT / "manifest.toml", "blender_manifest.toml"
    for path in _files(ROOT / "blender_addon"):
        yield path, path.relative_to(ROOT / "blender_addon").as_posix()
    for path in (ROOT / "pyproject.toml", ROOT / "LICENSE", *_files(ROOT / "engine/motionwright")):
        yield path, f"bundle/{path.relative_to(ROOT).as_posix()}"
    yield _pip_wheel(), f"bundle/{_pip_wheel().name}"


def build_zip(folder: Path = ROOT / "dist") -> Path:
    for name in WEIGHTS:
        if not (ROOT / f"engine/motionwright/weights/{name}.safetensors").is_file():
            sys.exit(f"The weights {name}.safetensors are missing from engine/motionwright/weights.")
    version = tomllib.loads((ROOT / "manifest.toml").read_text("utf-8"))["version"]
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"motionwright-{version}.partial"
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path, name in _zip_contents():
                archive.write(path, name, zipfile.ZIP_STORED if path.suffix == ".safetensors" else None)
        if partial.stat().st_size > MAX_ZIP_BYTES:
            sys.exit(f"The zip is {partial.stat().st_size:,} bytes, over the limit of {MAX_ZIP_BYTES:,}.")
        return partial.replace(partial.with_suffix(".zip"))
    finally:
        partial.unlink(missing_ok=True)


def _find_python(version: str) -> str:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [
        [sys.executable],
        [f"python{version}"],
        ["py", f"-{version}"],
        *([str(python)] for python in pyenv.glob(f"versions/{version}.*/bin/python")),
    ]
    question = f"import sys; sys.version.startswith('{version}.') and print(sys.executable)"
    for command in (command for command in candidates if shutil.which(command[0])):
        if found := subprocess.run([*command, "-c", question], capture_output=True, text=True).stdout.strip():
            return found
    sys.exit(f"Blender's Python module needs Python {version}. Put it on the PATH or install it with pyenv.")


@dataclass(frozen=True)
class Venv:
    name: str
    version: str
    requirements: tuple[str, ...]

    @property
    def python(self) -> Path:
        return ROOT / self.name / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def prepare(self) -> None:
        """Does nothing if the last install ran to its end and no requirement has changed since."""
        projects = [(ROOT / folder / "pyproject.toml").read_bytes() for folder in (".", "training")]
        wanted = hashlib.sha256(repr((self, ROOT, projects)).encode()).hexdigest()
        stamp = ROOT / self.name / "installed"
        if self.python.exists() and stamp.exists() and stamp.read_text() == wanted:
            return
        print(f"Setting up {self.name}", flush=True)
        subprocess.run([_find_python(self.version), "-m", "venv", ROOT / self.name], check=True)
        install = ["-m", "pip", "install", "--quiet", "--no-compile", *self.requirements]
        subprocess.run([self.python, *install], cwd=ROOT, check=True)
        stamp.write_text(wanted)


_TESTING = ("pytest", "hypothesis")
_TOOLS = ("ruff==0.17.8", "mypy==2.5.0", "hatchling", "psutil")
MAIN = Venv(
    ".venv", "3.11", ("torch==2.13.0", "bpy==4.5.18", "-e", ".[smpl]", "-e", "./training", *_TESTING, *_TOOLS)
)
OLDEST = Venv(".venv-oldest", "3.11", ("bpy==4.2.23", *_TESTING))
NEWEST = Venv(".venv-newest", "3.13", ("bpy==5.3.1", *_TESTING))

CHECKS = (
    (MAIN, "pytest -q tests/blender_addon"),
    (MAIN, "ruff check"),
    (MAIN, "ruff format --check"),
    (MAIN, "mypy"),
    (MAIN, "pytest -q tests --ignore tests/blender_addon"),
    (OLDEST, "pytest -q tests/blender_addon"),
    (NEWEST, "pytest -q tests/blender_addon"),
)


def _passes(venv: Venv, check: str) -> bool:
    start = time.monotonic()
    result = subprocess.run(
        [venv.python, "-m", *check.split()],
        cwd=ROOT,
        env=os.environ | {"MOTIONWRIGHT_PYTHON": str(MAIN.python), "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    print(f"== {venv.name}: {check} ({time.monotonic() - start:.0f} s)\n{result.stdout}", flush=True)
    return result.returncode == 0


def test() -> None:
    """One check a core, each on one thread."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(Venv.prepare, (MAIN, OLDEST, NEWEST)))
        results = list(pool.map(_passes, *zip(*CHECKS, strict=True)))
    failed = [f"{venv.name}: {check}" for (venv, check), ok in zip(CHECKS, results, strict=True) if not ok]
    if failed:
        sys.exit("\n".join(["Failed:", *failed]))
    print("Every check passed.")


def demo(prompt: str) -> None:
    MAIN.prepare()
    sys.exit(subprocess.run([MAIN.python, "-m", "examples.demo", "--", prompt], cwd=ROOT).returncode)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="With no command, it builds the zip in dist."
    )
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("test", help="set up, then lint, check types and test on three Blender versions")
    demo_parser = commands.add_parser("demo", help="set up, then animate the mannequin into the folder demo")
    demo_parser.add_argument("prompt", nargs="?", default="a person waves")
    arguments = parser.parse_args()
    try:
        if arguments.command == "test":
            test()
        elif arguments.command == "demo":
            demo(arguments.prompt)
        else:
            print(build_zip())
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
