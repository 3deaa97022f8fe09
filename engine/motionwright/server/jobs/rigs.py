"""Jobs behind the Rig and Batch panels."""

from pathlib import Path

import numpy as np

from ...body.motion import Motion
from ...engine import Engine
from ...errors import InputError
from ...files.blender import HiddenBlender
from ...files.formats import motion_files, read_motions
from ...files.prompt_lists import prompt_lines
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.keyframes import KeyingOptions, key_motion
from ...rigs.mapping import detect_bone_names
from ...rigs.reading import Reading
from ...rigs.retarget import at_rate, fault_notes, retarget, source_faults
from ...rigs.samples import Samples
from ...rigs.takes import sampled_motion
from ...saving import whole_file
from ...wire import batch, hidden_blender
from . import served


def detect(engine: Engine, request: batch.DetectRequest, progress: Progress) -> batch.DetectReply:
    return {"bones": detect_bone_names(request["rig"])}


def check(engine: Engine, request: batch.CheckRequest, progress: Progress) -> batch.CheckReply:
    """Keys each rig's present pose, which fails wherever keying a take would."""
    options = KeyingOptions.from_message(request.get("keying", {}))
    characters = [Character.from_message(rig) for rig in request["rigs"]]
    for character in characters:
        key_motion(character, character.standing, options)
    return {"roots": [character.bones.get("root") for character in characters]}


def to_sample(engine: Engine, request: batch.ToSampleRequest, progress: Progress) -> batch.ToSampleReply:
    character = Character.from_message(request["rig"])
    return {"bones": np.array(character.sampled_bones(request["to_key"]))}


def list_files(engine: Engine, request: batch.ListRequest, progress: Progress) -> batch.ListReply:
    return {"paths": [str(path) for path in motion_files(Path(request["folder"]))]}


def list_prompts(engine: Engine, request: batch.PromptsRequest, progress: Progress) -> batch.PromptsReply:
    return {"lines": [{"prompt": line.prompt, "loop": line.loop} for line in prompt_lines(request["text"])]}


def retarget_source(
    engine: Engine, request: batch.RetargetRequest, progress: Progress
) -> batch.RetargetReply:
    sources = _source_motions(request, progress)
    characters = [Character.from_message(rig) for rig in request["rigs"]]
    keying = KeyingOptions.from_message(request["keying"])
    takes = []
    for done, (name, source) in enumerate(sources.items()):
        faults = source_faults(source, request["fps"])
        resampled = at_rate(source, request["fps"]).with_notes(*fault_notes(faults))
        take = batch.RetargetedTake(
            name=name, curves=[], notes=[], faults=[fault.to_message() for fault in faults]
        )
        for character in characters:
            progress(done / len(sources))
            motion = retarget(resampled, character, request["plant"])
            take["curves"].append(key_motion(character, motion, keying).to_message())
            take["notes"].append(list(motion.notes))
        takes.append(take)
    return {"takes": takes}


def _source_motions(request: batch.RetargetRequest, progress: Progress) -> dict[str, Motion]:
    """Of a file, of an action that the add-on sampled, or of a copy of one for the hidden Blender to sample."""
    source = request["source"]
    reading = _reading(request["reading"])
    if source["kind"] == "file":
        return read_motions(source["path"], reading)
    if "copy" in source:
        blender = HiddenBlender(request.get("blender"), while_waiting=lambda: progress(0))
        pose = blender.ask(hidden_blender.SAMPLE_COPY, source["copy"])
    elif "pose" in source:
        pose = source["pose"]
    else:
        raise InputError("An action needs either its sampled pose or a copy to sample.")
    return {
        source["name"]: sampled_motion(source["rig"], Samples.from_message(pose), reading, source["cyclic"])
    }


def _reading(overrides: batch.ReadingOverrides) -> Reading:
    return Reading(
        up=overrides.get("up", "auto"),
        floor=overrides.get("floor", "auto"),
        facing=overrides.get("facing", "auto"),
        rest_pose=overrides.get("rest_pose", "auto"),
        keep_place=overrides.get("keep_place", False),
        fps=overrides.get("fps"),
    )


def export(engine: Engine, request: batch.ExportRequest, progress: Progress) -> hidden_blender.Nothing:
    """The scratch folder is made here, so that it goes even if the hidden Blender is stopped half-way."""
    blender = HiddenBlender(request["blender"], while_waiting=lambda: progress(0))
    with whole_file(Path(request["output"]), overwrite=True) as scratch:
        task = hidden_blender.ExportCopyRequest(
            copy=request["copy"],
            output=str(scratch.absolute()),
            root=request["root"],
            hand_posed=request["hand_posed"],
        )
        return blender.ask(hidden_blender.EXPORT_COPY, task)


JOBS = (
    served(batch.DETECT, detect)
    | served(batch.CHECK, check)
    | served(batch.TO_SAMPLE, to_sample)
    | served(batch.LIST, list_files)
    | served(batch.PROMPTS, list_prompts)
    | served(batch.RETARGET, retarget_source)
    | served(batch.EXPORT, export)
)
