"""Motionwright for Blender: it describes rigs to the engine and keys what comes back."""

from . import batch, character, directing, preferences, repair, rigs
from .engine import job_operator, jobs, panel, setup

_PARTS = (preferences, jobs, setup, panel, character, directing, rigs, batch, repair)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
    job_operator.unregister()
