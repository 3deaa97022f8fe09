"""The buttons that get the user a character to animate."""

import bpy

from ..actions.selection import select_only
from ..sidebar import SidebarPanel
from .mannequin import add_mannequin


class MOTIONWRIGHT_OT_add_character(bpy.types.Operator):
    """Add a rigged mannequin at the 3D cursor, ready to animate"""

    bl_idname = "motionwright.add_character"
    bl_label = "Add character"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        add_mannequin(context)
        return {"FINISHED"}


def _armature_of_mesh(context: bpy.types.Context) -> bpy.types.Object | None:
    armature = context.active_object and context.mode == "OBJECT" and context.active_object.find_armature()
    return armature if armature and armature.name in context.view_layer.objects else None


class MOTIONWRIGHT_OT_select_armature(bpy.types.Operator):
    """Motionwright animates armatures. Select the one that moves this mesh"""

    bl_idname = "motionwright.select_armature"
    bl_label = "Select armature"
    bl_options = {"INTERNAL", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(_armature_of_mesh(context))

    def execute(self, context: bpy.types.Context) -> set[str]:
        select_only(context, _armature_of_mesh(context))
        return {"FINISHED"}


class MOTIONWRIGHT_PT_character(SidebarPanel, bpy.types.Panel):
    bl_label = "Character"
    bl_options = {"HIDE_HEADER"}
    bl_parent_id = "MOTIONWRIGHT_PT_engine"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        row.operator("motionwright.add_character", icon="OUTLINER_OB_ARMATURE")
        if _armature_of_mesh(context):
            row.operator("motionwright.select_armature")


register, unregister = bpy.utils.register_classes_factory(
    (MOTIONWRIGHT_OT_add_character, MOTIONWRIGHT_OT_select_armature, MOTIONWRIGHT_PT_character)
)
