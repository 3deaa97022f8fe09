"""The add-on as Blender installs it: a zip, and the index of a repository that offers that zip."""

import hashlib
import json
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

from .folders import ROOT

MAX_ZIP_BYTES = 150_000_000
"""A zip that grows past this has picked up something by mistake."""

PIP_VERSION = "26.3.1"
"""Set-up runs this pip. Older ones cannot resume a download, read PyTorch's index or use the system's certificates."""

PIP_SHA256 = "5a08f47025d7d2502ca1434017098ba9ad26ab253cbfde8065aa4accc0d22afb"

_WEIGHTS = ("direct", "manifold", "pose", "limbs", "hands", "text_encoder/encoder")


def pip_wheel() -> Path:
    """The pinned pip, downloaded on first use into `vendor`, where an add-on run from the checkout finds it too."""
    wheel = ROOT / "vendor" / f"pip-{PIP_VERSION}-py3-none-any.whl"
    if wheel.is_file():
        return wheel
    wheel.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=wheel.parent) as scratch:
        requirement = Path(scratch, "requirement.txt")
        requirement.write_text(f"pip=={PIP_VERSION} --hash=sha256:{PIP_SHA256}")
        download = ["download", "--quiet", "--only-binary=:all:", "--dest", scratch, "-r", str(requirement)]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        for older in wheel.parent.glob("pip-*.whl"):
            older.unlink()
        return Path(scratch, wheel.name).replace(wheel)


def _files_in(folder: Path, prefix: str) -> Iterator[tuple[Path, str]]:
    """The folder's files that are neither hidden nor compiled, each with its name in the zip."""
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
            yield path, prefix + relative.as_posix()


def _zip_contents() -> Iterator[tuple[Path, str]]:
    yield ROOT / "manifest.toml", "blender_manifest.toml"
    yield from _files_in(ROOT / "blender_addon", "")
    for path in (ROOT / "pyproject.toml", ROOT / "LICENSE", pip_wheel()):
        yield path, f"bundle/{path.relative_to(ROOT).as_posix()}"
    yield from _files_in(ROOT / "engine/motionwright", "bundle/engine/motionwright/")
    # The hidden Blender runs the add-on's code, which the engine finds beside itself, as in its own wheel.
    yield from _files_in(ROOT / "blender_addon", "bundle/engine/motionwright_blender/")


def build_zip(folder: Path) -> Path:
    """The path of the new zip in `folder`. It appears whole or not at all."""
    for name in _WEIGHTS:
        if not (ROOT / f"engine/motionwright/weights/{name}.safetensors").is_file():
            sys.exit(f"The weights {name}.safetensors are missing from engine/motionwright/weights.")
    folder.mkdir(parents=True, exist_ok=True)
    version = tomllib.loads((ROOT / "manifest.toml").read_text("utf-8"))["version"]
    partial = folder / f"motionwright-{version}.partial"
    try:
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            for path, name in _zip_contents():
                is_dense = path.suffix in (".safetensors", ".whl")
                archive.write(path, name, zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED)
        size = partial.stat().st_size
        if size > MAX_ZIP_BYTES:
            sys.exit(f"The zip is {size:,} bytes, over the limit of {MAX_ZIP_BYTES:,}.")
        return partial.replace(partial.with_suffix(".zip"))
    finally:
        partial.unlink(missing_ok=True)


def write_index(archive: Path) -> Path:
    """The path of a new `index.json` beside the zip. Their folder is then a repository, at any address."""
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    manifest = tomllib.loads(zipfile.Path(archive, "blender_manifest.toml").read_text("utf-8"))
    listing = manifest | {
        "archive_url": f"./{archive.name}",
        "archive_size": archive.stat().st_size,
        "archive_hash": f"sha256:{digest}",
    }
    index = archive.with_name("index.json")
    index.write_text(json.dumps({"version": "v1", "blocklist": [], "data": [listing]}, indent=2), "utf-8")
    return index
