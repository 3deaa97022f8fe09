"""Motionwright for Blender: it describes rigs to the engine and keys what comes back."""

from . import adjusting, batch, character, directing, game, hands, plans, preferences, repair, rigs, sets
from .directing import block_dragging, live
from .engine import job_operator, jobs, panel
from .engine.setup import operators as setup

_MODULES = (
    job_operator,
    preferences,
    jobs,
    setup,
    panel,
    character,
    directing,
    plans,
    live,
    block_dragging,
    hands,
    sets,
    rigs,
    adjusting,
    batch,
    game,
    repair,
)
"""Each has a `PART`, and may rely on those before it."""


def register() -> None:
    for module in _MODULES:
        module.PART.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.PART.unregister()
