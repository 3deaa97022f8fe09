"""Other Languages, an optional download: the package `transformers`, and an encoder that it reads."""

import shutil
from pathlib import Path

from ...errors import UserError
from .. import bundle, storage
from ..environment import NOT_SET_UP, engine_python
from . import housekeeping, preflight, wheels
from .stages import Stage, estimated, no_report, run_stage
from .torch_build import TorchBuild

_LIBRARIES = TorchBuild("languages", download_bytes=0.05e9, disk_bytes=0.3e9)
_ENCODER_BYTES = 0.5e9
_USUAL_DOWNLOAD_SECONDS = 120

_SHARED_LIBRARY = "numpy"
"""PyTorch and SciPy are built against it too, so it must stay the version that they were installed with."""

_DOWNLOAD_FAILED = "The encoder for other languages could not be downloaded. Check the internet connection."


def is_ready() -> bool:
    python = engine_python()
    has_libraries = python and (not python.packages or (python.packages / storage.EXTRAS).is_dir())
    return bool(has_libraries) and bundle.wire.catalogue.has_languages()


def _install_libraries(packages: Path) -> Stage[None]:
    """They go into a folder of their own, which appears only once it is whole."""
    home = storage.home()
    version = ".".join(map(str, storage.installed_versions(packages)[_SHARED_LIBRARY]))
    requirements = [*bundle.requirements("transformers"), f"{_SHARED_LIBRARY}=={version}"]
    with housekeeping.locked(home):
        scratch = housekeeping.unused_name(home)
        scratch.mkdir()
        unpacked = housekeeping.unused_name(home)
        try:
            yield from wheels.fetch(_LIBRARIES, scratch, requirements)
            yield from wheels.unpack(
                wheels.folder_for(_LIBRARIES), scratch, unpacked, no_report, requirements
            )
            unpacked.rename(packages / storage.EXTRAS)
            housekeeping.discard_downloads(home)
        finally:
            housekeeping.sweep(home)


def install() -> Stage[None]:
    python = engine_python()
    if python is None:
        raise UserError(NOT_SET_UP)
    storage.home().mkdir(parents=True, exist_ok=True)
    preflight.check_space(storage.home(), _ENCODER_BYTES)
    if python.packages and not (python.packages / storage.EXTRAS).is_dir():
        yield from _install_libraries(python.packages)
    yield "Downloading other languages: 500 MB"
    report = estimated(0, 1, _USUAL_DOWNLOAD_SECONDS)
    yield from run_stage(python.command("motionwright", "languages"), _DOWNLOAD_FAILED, report)


def remove() -> None:
    """Delete the encoder. The libraries are small, and go with the engine's."""
    shutil.rmtree(bundle.wire.catalogue.languages_folder())
