"""Jobs behind Export Actions, for a game engine or as VRMA."""

from pathlib import Path

from ...engine import Engine
from ...files.blender import HiddenBlender
from ...files.vrma import write_vrma
from ...progress import Progress
from ...rigs.game_export.game_rig import GameRig, at_home, at_home_too
from ...rigs.samples import Samples
from ...saving import whole_file
from ...wire import game_export as wire
from ...wire import hidden_blender
from ...wire.rig import Curves
from . import served


def _hidden_blender(program: str, progress: Progress) -> HiddenBlender:
    return HiddenBlender(program, while_waiting=lambda: progress(0))


def _samples(action: wire.SampledAction, progress: Progress) -> Samples:
    if "copy" not in action:
        return Samples.from_message(action["pose"])
    blender = _hidden_blender(action["blender"], progress)
    return Samples.from_message(blender.ask(hidden_blender.SAMPLE_COPY, action["copy"]))


def skeleton(engine: Engine, request: wire.SkeletonRequest, progress: Progress) -> wire.GameSkeleton:
    return GameRig(request["rig"], request["metres_a_unit"]).skeleton()


def bake(engine: Engine, request: wire.BakeRequest, progress: Progress) -> Curves:
    action = request["action"]
    return GameRig(request["rig"], request["metres_a_unit"]).bake(
        _samples(action, progress), action["is_loop"]
    )


def vrma(engine: Engine, request: wire.VrmaRequest, progress: Progress) -> hidden_blender.Nothing:
    character = at_home(request["rig"])
    samples = at_home_too(request["rig"], _samples(request["action"], progress))
    with whole_file(Path(request["output"]), overwrite=True) as scratch:
        write_vrma(character.read(samples).centred(), scratch, request["events"])
    return {}


def write(engine: Engine, request: wire.WriteRequest, progress: Progress) -> hidden_blender.Nothing:
    """The scratch folder is made here, so that it goes even if the hidden Blender is stopped half-way."""
    file = request["file"].copy()
    with whole_file(Path(file["output"]), overwrite=True) as scratch:
        file["output"] = str(scratch.absolute())
        return _hidden_blender(request["blender"], progress).ask(wire.WRITE_IN_BLENDER, file)


JOBS = (
    served(wire.SKELETON, skeleton)
    | served(wire.BAKE, bake)
    | served(wire.VRMA, vrma)
    | served(wire.WRITE, write)
)
