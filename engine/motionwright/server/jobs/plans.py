"""Reading a prompt, or a corrected plan, without making any motion."""

from ...engine import Engine
from ...progress import Progress
from ...wire import plans as wire
from ...words.sentences import sentence_of
from ..plans import blocks_of, step_message
from . import served


def read(engine: Engine, request: wire.PlanRequest, progress: Progress) -> wire.PlanReply:
    prompt = request["prompt"]
    given = prompt if isinstance(prompt, str) else blocks_of(prompt)
    plan = engine.plan(given, request["seconds"], model=request["model"])
    steps = [
        wire.PlannedStep(step=step_message(block), sentence=sentence_of(block), seconds=float(seconds))
        for block, seconds in zip(plan, plan.seconds, strict=True)
    ]
    return {"steps": steps}


JOBS = served(wire.READ, read)
