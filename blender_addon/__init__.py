"""Motionwright for Blender: it describes rigs to the engine and keys what comes back."""

from importlib import import_module
from pathlib import Path

from . import preferences
from .engine import job_operator, jobs, panel, setup

_FEATURES = [
    import_module(f".{name}", __name__)
    for name in ("character", "directing", "rigs", "batch", "repair")
    if Path(__file__).with_name(name).joinpath("__init__.py").exists()
]
_PARTS = (preferences, jobs, setup, panel, *(part for part in _FEATURES if hasattr(part, "register")))


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
    job_operator.unregister()
