"""Exporting actions that the character already has."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..actions.audition import actions_for
from ..actions.slots import action_of
from ..engine.job_operator import JobOperator, Steps
from ..errors import UserError
from .export import KINDS, export, file_name, folder_at
from .run import problems


class ExportActions(JobOperator):
    """Save the character with each of its actions, one file each, for a game engine"""

    bl_idname, bl_label = "motionwright.export_actions", "Export Actions"

    directory: StringProperty(subtype="DIR_PATH")  # type: ignore[valid-type]
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]
    export: EnumProperty(name="Format", description="The kind of file", items=KINDS)  # type: ignore[valid-type]
    all_actions: BoolProperty(  # type: ignore[valid-type]
        name="All Actions",
        description="Every action made for this rig, and not only the one it plays",
        default=True,
    )
    overwrite: BoolProperty(  # type: ignore[valid-type]
        name="Overwrite", description="Replace files that exist", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, folder = context.active_object, folder_at(self.directory)
        actions = actions_for(armature) if self.all_actions else list(filter(None, [action_of(armature)]))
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
