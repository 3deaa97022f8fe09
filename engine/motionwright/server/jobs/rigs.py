"""Jobs behind the Rig and Batch panels."""

from pathlib import Path

import numpy as np

from ...engine import Engine
from ...files.blender import blender
from ...files.formats import motion_files, read_clips
from ...progress import Progress
from ...rigs import mapping
from ...rigs.armature import Armature
from ...rigs.character import Character
from ...rigs.retarget import Clip, at_rate, retarget, sampled_clip
from ...rigs.sampled import Sampled
from ...rigs.stage import up_in
from ...saving import whole_file
from ...wire.protocol import Message
from . import Job


def detect(engine: Engine, request: Message, progress: Progress) -> Message:
    """Whatever bones can be found, even if they are too few."""
    rig = request["rig"]
    armature = Armature.from_message(rig)
    bones = mapping.detect(armature, up_in(rig["world"], rig["name"]), rig["pose"].astype(float))
    return {"bones": {slot: armature.names[bone] for slot, bone in bones.items()}}


def check(engine: Engine, request: Message, progress: Progress) -> Message:
    """Fails if a rig cannot take motion with these options, so that a batch fails once and not for each take."""
    roots = []
    for rig in request["rigs"]:
        character = Character.from_message(rig)
        character.curves(character.standing, **request.get("options", request.get("keying", {})))
        roots.append(character.bones.get("root"))
    return {"roots": roots}


def to_sample(engine: Engine, request: Message, progress: Progress) -> Message:
    return {"bones": np.array(Character.from_message(request["rig"]).sampled_bones(request["to_key"]))}


def listed(engine: Engine, request: Message, progress: Progress) -> Message:
    return {"paths": [str(path) for path in motion_files(Path(request["folder"]))]}


def _clips(source: Message) -> dict[str, Clip]:
    """A file, an action that the add-on sampled, or a copy of one for the hidden Blender to sample."""
    if "path" in source:
        return read_clips(source["path"])
    pose = source.get("pose") or blender.ask("sample copy", Path(source["copy"]["path"]), copy=source["copy"])
    return {source["name"]: sampled_clip(source["rig"], Sampled(**pose), source["cyclic"])}


def _use_blender(request: Message, progress: Progress) -> None:
    blender.program, blender.waiting = request["blender"], lambda: progress(0)


def take(engine: Engine, request: Message, progress: Progress) -> Message:
    """One source onto every rig."""
    _use_blender(request, progress)
    clips, takes = _clips(request["source"]), []
    characters = [Character.from_message(rig) for rig in request["rigs"]]
    for done, (name, clip) in enumerate(clips.items()):
        clip, curves = at_rate(clip, request["fps"]), []
        for character in characters:
            progress(done / len(clips))
            motion = retarget(clip.motion, character, request["plant"], request["keep_place"])
            curves.append(character.curves(motion, hands=clip.hands, **request["options"]))
        takes.append({"name": name, "curves": curves})
    return {"takes": takes}


def export(engine: Engine, request: Message, progress: Progress) -> Message:
    """The scratch folder is made here, so that it goes even if the hidden Blender is stopped half-way."""
    _use_blender(request, progress)
    with whole_file(Path(request["output"]), overwrite=True) as scratch:
        blender.ask("export copy", Path(request["copy"]["path"]), copy=request["copy"], output=str(scratch))
    return {}


JOBS: dict[str, Job] = {
    "detect": detect,
    "check": check,
    "to sample": to_sample,
    "list": listed,
    "retarget": take,
    "export": export,
}
