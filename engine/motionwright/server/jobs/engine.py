"""Jobs about the engine itself."""

from ...engine import Engine
from ...models import gpu_notes
from ...progress import Progress
from ...wire.engine import WARM, WarmReply, WarmRequest
from . import served


def warm(engine: Engine, request: WarmRequest, progress: Progress) -> WarmReply:
    """The device, after making a short clip so that the first real one pays for no import, load or kernel."""
    model = request.get("model", "direct")
    motion = engine.generate("walk", seconds=1, model=model, progress=progress)
    return WarmReply(device=engine.device.type, notes=gpu_notes(motion))


JOBS = served(WARM, warm)
