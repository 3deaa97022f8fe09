"""Exporting actions that the character already has."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty

from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, Work, ask
from ..errors import UserError
from ..rigs.describe import describe_rig
from ..rigs.settings import curve_options
from . import report
from .copies import copying
from .exported_objects import export_notes
from .exporting import FORMAT_ITEMS, TARGET_ITEMS, Exporter, export_folder, root_for_export
from .sources import chosen_actions


class ActionChoice(bpy.types.PropertyGroup):
    """`name` is the action's."""

    use: BoolProperty(name="Export", description="Save this action", default=True)


def _choose_usual_format(properties: bpy.types.OperatorProperties, _context: bpy.types.Context) -> None:
    if engine := wire.game_export.BY_IDENTIFIER.get(properties.target):
        properties.export = engine.usual_format


class ExportActions(JobOperator):
    """Save the character's actions for a game engine"""

    bl_idname = "motionwright.export_actions"
    bl_label = "Export Actions"

    directory: StringProperty(subtype="DIR_PATH")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    # It stands ahead of `export`, so that a format that a script gives is set after the one that this chooses.
    target: EnumProperty(
        name="For", description="The game engine", items=TARGET_ITEMS, update=_choose_usual_format
    )
    one_file: BoolProperty(
        name="One File", description="All the actions in one file, named for the character"
    )
    with_mesh: BoolProperty(
        name="With Mesh", description="The meshes too, and not only the skeleton", default=True
    )
    export: EnumProperty(name="Format", description="The kind of file", items=FORMAT_ITEMS)
    all_actions: BoolProperty(
        name="All Actions",
        description="Every action made for this rig, and not only the one it plays",
        default=True,
    )
    choices: CollectionProperty(type=ActionChoice, options={"HIDDEN", "SKIP_SAVE"})
    overwrite: BoolProperty(name="Overwrite", description="Replace files that exist", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        for action in chosen_actions(character_of(context), every=True):
            self.choices.add().name = action.name
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        for name in ("target", "export", "one_file", "with_mesh", "overwrite", "all_actions"):
            self.layout.prop(self, name)
        if self.all_actions and self.choices:
            column = self.layout.box().column(align=True)
            for choice in self.choices:
                column.prop(choice, "use", text=choice.name, translate=False)

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        folder = export_folder(self.directory)
        actions = self._ticked_actions(armature)
        if self.options.is_invoke:
            context.scene.motionwright_folder = self.directory

        report.start_afresh()
        if self.with_mesh:
            report.notes.extend(export_notes(armature))
        with copying() as copies:
            exporter = Exporter(
                folder, self.export, self.overwrite, copies, target=self.target, with_mesh=self.with_mesh
            )
            if self.one_file:
                path = yield from exporter.export_together(armature, actions)
                outcome = f"Exported {path}."
            else:
                count = yield from _export_each(exporter, armature, actions)
                outcome = f"Exported {count} of {len(actions)} actions to {folder}."
        self.warn(report.problems + report.notes)
        return outcome

    def _ticked_actions(self, armature: bpy.types.Object) -> list[bpy.types.Action]:
        actions = chosen_actions(armature, self.all_actions)
        if not actions:
            raise UserError(f"{armature.name} has no action to export.")
        unticked = {choice.name for choice in self.choices if self.all_actions and not choice.use}
        ticked = [action for action in actions if action.name not in unticked]
        if not ticked:
            raise UserError("Tick an action to export.")
        return ticked


def _export_each(
    exporter: Exporter, armature: bpy.types.Object, actions: list[bpy.types.Action]
) -> Work[int]:
    """How many were exported. One that fails is reported, and does not stop the rest."""
    root = yield from _root_bone(armature, curve_options(bpy.context))
    exported = 0
    for done, action in enumerate(actions):
        yield f"Exporting {action.name}"
        try:
            yield from exporter.export(armature, action, action.name, root, done / len(actions))
            exported += 1
        except (UserError, OSError) as error:
            report.add_problem(action.name, error)
    if not exported:
        raise UserError(report.problems[0])
    return exported


def _root_bone(armature: bpy.types.Object, keying: wire.rig.Keying) -> Work[wire.hidden_blender.RootBone]:
    """What the export needs to know of the rig's root bone. Only the engine can tell which bone that is."""
    as_it_is = wire.hidden_blender.RootBone(name=None, has_motion=False)
    if keying.get("root_motion") != "root" and all(bone.use_deform for bone in armature.data.bones):
        return as_it_is
    try:
        reply = yield from ask(
            wire.batch.CHECK, wire.batch.CheckRequest(rigs=[describe_rig(armature)]), (0, 0)
        )
    except UserError:
        return as_it_is  # What is no humanoid can still be exported.
    return root_for_export(reply["roots"][0], keying)
