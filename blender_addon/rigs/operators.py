"""Filling, clearing, saving and loading the bone map."""

from pathlib import Path

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..engine.job_operator import JobOperator, Request, Steps
from ..errors import UserError
from .bone_map import preset_text, read_preset, store_map, stored_map
from .describe import describe_rig


class DetectBones(JobOperator):
    """Find the character's bones, and show them here to check or correct. Generating works without this"""

    bl_idname, bl_label = "motionwright.detect_bones", "Detect Bones"
    keeps_partial_work = True

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = context.active_object
        rig = describe_rig(armature, with_map=False)
        bones = (yield Request("rigs.detect", {"rig": rig}))["bones"]
        store_map(armature, bones)
        yield Request("rigs.check", {"rigs": [rig]})
        return f"Found {len(bones)} bones."


class _MapOperator(bpy.types.Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a character's armature.")
        return bool(context.active_object and context.active_object.type == "ARMATURE")

    def act(self, armature: bpy.types.Object) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context.active_object)
        except (UserError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class ClearBones(_MapOperator):
    """Forget this map, so that the bones are found afresh each time"""

    bl_idname, bl_label = "motionwright.clear_bones", "Clear Bone Map"

    def act(self, armature: bpy.types.Object) -> None:
        store_map(armature, {})


class _PresetFile:
    filename_ext = ".json"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]


class SaveBones(_PresetFile, ExportHelper, _MapOperator):
    """Save this map as a preset, for rigs with the same bone names and for the command line"""

    bl_idname, bl_label = "motionwright.save_bones", "Save Bone Map"
    overwrite: bpy.props.BoolProperty(  # type: ignore[valid-type]
        description="Replace the file", options={"HIDDEN", "SKIP_SAVE"}
    )

    def act(self, armature: bpy.types.Object) -> None:
        if not stored_map(armature):
            raise UserError('The map is empty. Press "Detect Bones" first.')
        path = Path(bpy.path.abspath(self.filepath))
        # The file browser asks before it overwrites.
        if path.exists() and not (self.overwrite or self.options.is_invoke):
            raise UserError(f"{path} already exists. Choose another name, or ask to overwrite it.")
        scratch = path.with_name(f".partial-{path.name}")
        scratch.write_text(preset_text(armature), "utf-8")
        scratch.replace(path)


class LoadBones(_PresetFile, ImportHelper, _MapOperator):
    """Use a saved preset as this armature's map"""

    bl_idname, bl_label = "motionwright.load_bones", "Load Bone Map"

    def act(self, armature: bpy.types.Object) -> None:
        bones = read_preset(Path(bpy.path.abspath(self.filepath)))
        if lacking := [name for name in bones.values() if name and name not in armature.data.bones]:
            raise UserError(
                f"That preset is for another rig: {armature.name} has no {', '.join(lacking[:4])}."
            )
        store_map(armature, bones)
