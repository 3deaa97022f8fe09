"""What the sidebar says of the engine, and warming it up ahead of the first click."""

from dataclasses import dataclass, field

from .bundle import wire
from .environment import engine_python
from .jobs import Job, Steps, ask, client, running

AFTER_CRASH = "The engine crashed, perhaps in the graphics card's driver, so it now runs on the processor."


@dataclass
class Shown:
    error: str | None = None
    device: str | None = None
    notes: list[str] = field(default_factory=list)
    """Why the engine is slower than it could be."""


shown = Shown()


def show_error(message: str | None) -> None:
    """Keep a message in view until the next job starts."""
    shown.error = message


def restart() -> None:
    """The next request starts a new engine, with the present preferences and packages."""
    client.stop()
    client.avoids_gpu = False
    shown.device = None
    shown.notes = []


def _warming(model: str) -> Steps:
    reply = yield from ask(wire.engine.WARM, wire.engine.WarmRequest(model=model))
    shown.device = reply["device"]
    shown.notes = shown.notes or reply["notes"]
    return None


def warm_up(model: str = "direct") -> Job | None:
    """The job that starts the engine and loads a model, or None if the engine is running or not set up."""
    if client.process or running or not engine_python():
        return None
    job = Job(_warming(model), "Starting the engine", uses_scene=False)
    return job.in_background(lambda job: show_error(job.error))
