"""Filling, clearing, saving and loading the bone map."""

from pathlib import Path

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..buttons import Button, character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, ask
from ..errors import UserError
from ..saving import check_free, whole_file
from .bone_map import preset_text, read_preset, store_map, stored_map
from .describe import describe_rig

_MOST_NAMED = 4
"""Of the bones that a preset names and the rig lacks."""


class DetectBones(JobOperator):
    """Find the character's bones, and show them here to check or correct. Generating works without this"""

    bl_idname = "motionwright.detect_bones"
    bl_label = "Detect Bones"
    keeps_partial_work = True

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        rig = describe_rig(armature, with_map=False)
        found = yield from ask(wire.batch.DETECT, wire.batch.DetectRequest(rig=rig))
        # Stored first, so that a map that is too little can be completed by hand.
        store_map(armature, found["bones"])
        yield from ask(wire.batch.CHECK, wire.batch.CheckRequest(rigs=[rig]))
        return f"Found {len(found['bones'])} bones."


class ClearBones(Button):
    """Forget this map, so that the bones are found afresh each time"""

    bl_idname = "motionwright.clear_bones"
    bl_label = "Clear Bone Map"

    def act(self, context: bpy.types.Context) -> None:
        store_map(character_of(context), {})


class _PresetFile:
    filename_ext = ".json"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})


class SaveBones(_PresetFile, ExportHelper, Button):
    """Save this map as a preset, for rigs with the same bone names and for the command line"""

    bl_idname = "motionwright.save_bones"
    bl_label = "Save Bone Map"
    overwrite: bpy.props.BoolProperty(description="Replace the file", options={"HIDDEN", "SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        if not stored_map(armature):
            raise UserError('The map is empty. Press "Detect Bones" first.')
        path = Path(bpy.path.abspath(self.filepath))
        # The file browser asks before it overwrites.
        check_free(path, self.overwrite or self.options.is_invoke)
        with whole_file(path) as scratch:
            scratch.write_text(preset_text(armature), "utf-8")


class LoadBones(_PresetFile, ImportHelper, Button):
    """Use a saved preset as this armature's map"""

    bl_idname = "motionwright.load_bones"
    bl_label = "Load Bone Map"

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        bones = read_preset(Path(bpy.path.abspath(self.filepath)))
        if lacking := [name for name in bones.values() if name and name not in armature.data.bones]:
            raise UserError(
                f"That preset is for another rig: {armature.name} has no {', '.join(lacking[:_MOST_NAMED])}."
            )
        store_map(armature, bones)
