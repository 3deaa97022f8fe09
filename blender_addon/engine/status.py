"""What the sidebar says of the engine, and warming it up ahead of the first click."""

from dataclasses import dataclass

from .bundle import wire
from .environment import engine_python
from .jobs import Job, Steps, ask, client, running


@dataclass
class Shown:
    error: str | None = None
    device: str | None = None


shown = Shown()


def show_error(message: str | None) -> None:
    """Keep a message in view until the next job starts."""
    shown.error = message


def restart() -> None:
    """The next request starts a new engine, with the present preferences and packages."""
    client.stop()
    shown.device = None


def _warming(model: str) -> Steps:
    shown.device = (yield from ask(wire.engine.WARM, wire.engine.WarmRequest(model=model)))["device"]
    return None


def warm_up(model: str = "direct") -> Job | None:
    """Start the engine and load a model. Does nothing if it is already running."""
    if client.process or running or not engine_python():
        return None
    job = Job(_warming(model), "Starting the engine", uses_scene=False)
    return job.in_background(lambda job: show_error(job.error))
