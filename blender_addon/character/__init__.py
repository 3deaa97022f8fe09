"""The "Add character" button."""

import bpy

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


class MOTIONWRIGHT_PT_character(SidebarPanel, bpy.types.Panel):
    bl_label = "Character"
    bl_options = {"HIDE_HEADER"}
    bl_parent_id = "MOTIONWRIGHT_PT_engine"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("motionwright.add_character", icon="OUTLINER_OB_ARMATURE")


register, unregister = bpy.utils.register_classes_factory(
    (MOTIONWRIGHT_OT_add_character, MOTIONWRIGHT_PT_character)
)
