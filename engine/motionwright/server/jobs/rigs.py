"""Jobs behind the Rig and Batch panels."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...files.blender import blender
from ...files.formats import motion_files, read_clips
from ...progress import Progress
from ...rigs.armature import Armature
from ...rigs.character import Character
from ...rigs.mapping import detect
from ...rigs.retarget import at_rate, retarget, sampled_clip
from ...rigs.stage import up_in
from ...solve.threads import one_blas_thread
from ..protocol import Inbox, Message, encode
from . import Job

if TYPE_CHECKING:
    from ...engine import Engine


@lru_cache(maxsize=16)
def _character(description: bytes) -> Character:
    """A batch sends the same rigs with every take."""
    inbox = Inbox()
    inbox.feed(description)
    return Character.from_message(inbox.take() or {})


def _detect(engine: "Engine", request: Message, progress: Progress) -> Message:
    """Whatever bones can be found, even if they are too few."""
    rig = request["rig"]
    armature = Armature.from_message(rig)
    bones = detect(armature, up_in(rig["world"], rig["name"]), rig["pose"].astype(float))
    return {"bones": {slot: armature.names[bone] for slot, bone in bones.items()}}


def _check(engine: "Engine", request: Message, progress: Progress) -> Message:
    """Fails if a rig cannot take motion with these options, so that a batch fails once and not for each take."""
    for rig in request["rigs"]:
        character = Character.from_message(rig)
        character.curves(
            character.motion_of(rig["pose"][None].astype(float), 30), **request.get("options", {})
        )
    return {}


def _list(engine: "Engine", request: Message, progress: Progress) -> Message:
    return {"paths": [str(path) for path in motion_files(Path(request["folder"]))]}


@one_blas_thread()
def _retarget(engine: "Engine", request: Message, progress: Progress) -> Message:
    """One source, a file or a sampled action, onto every rig."""
    source, takes = request["source"], []
    if "path" in source:
        blender.program, blender.waiting = request["blender"], lambda: progress(0)
        clips = read_clips(source["path"])
    else:
        clips = {source["name"]: sampled_clip(source["rig"], source["pose"])}
    characters = [_character(encode(rig)) for rig in request["rigs"]]
    for done, (name, clip) in enumerate(clips.items()):
        clip, curves = at_rate(clip, request["fps"]), []
        for character in characters:
            progress(done / len(clips))
            motion = retarget(clip.motion, character, request["plant"], request["keep_place"])
            curves.append(character.curves(motion, hands=clip.hands, **request["options"]))
        takes.append({"name": name, "curves": curves})
    return {"takes": takes}


JOBS: dict[str, Job] = {"detect": _detect, "check": _check, "list": _list, "retarget": _retarget}
