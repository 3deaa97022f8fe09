"""Exporting actions that the character already has."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..actions.contents import actions_for
from ..buttons import character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps
from ..errors import UserError
from .export import KINDS, export, file_name, folder_at
from .run import problems


class ExportActions(JobOperator):
    """Save the character with each of its actions, one file each, for a game engine"""

    bl_idname, bl_label = "motionwright.export_actions", "Export Actions"

    directory: StringProperty(subtype="DIR_PATH")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    export: EnumProperty(name="Format", description="The kind of file", items=KINDS)
    all_actions: BoolProperty(
        name="All Actions",
        description="Every action made for this rig, and not only the one it plays",
        default=True,
    )
    overwrite: BoolProperty(name="Overwrite", description="Replace files that exist", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, folder = character_of(context), folder_at(self.directory)
        actions = actions_for(armature, self.all_actions)
        if not actions:
            raise UserError(f"{armature.name} has no action. Generate or retarget one first.")
        problems.clear()
        for done, action in enumerate(actions):
            yield f"Exporting {action.name}"
            yield done / len(actions)
            try:
                export(armature, action, Path(folder, file_name(action.name, self.export)), self.overwrite)
            except (UserError, OSError) as error:
                problems.append(str(error))
                self.report({"WARNING"}, str(error))
        if len(problems) == len(actions):
            raise UserError(problems[0])
        return f"Exported {len(actions) - len(problems)} of {len(actions)} actions to {folder}."
