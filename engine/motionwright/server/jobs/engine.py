"""Jobs about the engine itself."""

from ...engine import Engine
from ...progress import Progress
from ...wire.engine import WARM, WarmReply, WarmRequest
from ...wire.protocol import Message
from . import Job, served


def echo(engine: Engine, request: Message, progress: Progress) -> Message:
    """Checks a connection."""
    return request


def warm(engine: Engine, request: WarmRequest, progress: Progress) -> WarmReply:
    """Makes a short clip and drops it, so that the first real one pays for no import, load or kernel."""
    model = request.get("model", "direct")
    engine.generate("walk", seconds=1, model=model, progress=progress)
    return {"device": engine.model(model).device.type}


JOBS: dict[str, Job] = {"echo": echo} | served(WARM, warm)
