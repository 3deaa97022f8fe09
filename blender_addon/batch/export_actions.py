"""Exporting actions that the character already has."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty

from ..actions.contents import actions_for
from ..buttons import character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps
from ..errors import UserError
from .copies import copying
from .export import KINDS, file_name, folder_at
from .exporting import exporting
from .run import problems


class ActionChoice(bpy.types.PropertyGroup):
    """`name` is the action's."""

    use: BoolProperty(name="Export", description="Save this action", default=True)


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
    choices: CollectionProperty(type=ActionChoice, options={"HIDDEN", "SKIP_SAVE"})
    overwrite: BoolProperty(name="Overwrite", description="Replace files that exist", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        for action in actions_for(character_of(context)):
            self.choices.add().name = action.name
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        for name in ("export", "overwrite", "all_actions"):
            self.layout.prop(self, name)
        if self.all_actions and self.choices:
            column = self.layout.box().column(align=True)
            for choice in self.choices:
                column.prop(choice, "use", text=choice.name, translate=False)

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, folder = character_of(context), folder_at(self.directory)
        left_out = {choice.name for choice in self.choices if self.all_actions and not choice.use}
        actions = [
            action for action in actions_for(armature, self.all_actions) if action.name not in left_out
        ]
        if not actions:
            raise UserError(
                "Tick an action to export." if left_out else f"{armature.name} has no action to export."
            )
        if self.options.is_invoke:
            context.scene.motionwright_folder = self.directory
        problems.clear()
        with copying() as copies:
            for done, action in enumerate(actions):
                yield f"Exporting {action.name}"
                path = folder / file_name(action.name, self.export)
                try:
                    yield from exporting(copies, armature, action, path, self.overwrite, done / len(actions))
                except (UserError, OSError) as error:
                    problems.append(str(error))
        if len(problems) == len(actions):
            raise UserError(problems[0])
        self.warn(problems)
        return f"Exported {len(actions) - len(problems)} of {len(actions)} actions to {folder}."
