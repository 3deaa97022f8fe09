"""Motionwright for Blender: it describes rigs to the engine and keys what comes back."""

from . import batch, character, directing, preferences, repair, rigs
from .directing import live
from .engine import job_operator, jobs, panel, setup

_MODULES = (job_operator, preferences, jobs, setup, panel, character, directing, live, rigs, batch, repair)


def register() -> None:
    for module in _MODULES:
        module.PART.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.PART.unregister()
