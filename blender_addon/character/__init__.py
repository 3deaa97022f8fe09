"""The mannequin, for users who have no character of their own."""

import bpy

from ..buttons import Button
from ..engine.panel import EnginePanel
from ..registration import Part
from ..sidebar import SidebarPanel
from .mannequin import add_mannequin


class AddCharacter(Button):
    """Add a rigged mannequin at the 3D cursor, ready to animate"""

    bl_idname = "motionwright.add_character"
    bl_label = "Add character"
    bl_options = {"REGISTER", "UNDO"}
    needs_character = False

    def act(self, context: bpy.types.Context) -> None:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        add_mannequin(context)


class CharacterPanel(SidebarPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_character"
    bl_label = "Character"
    bl_parent_id = EnginePanel.bl_idname
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator(AddCharacter.bl_idname, icon="OUTLINER_OB_ARMATURE")


PART = Part([AddCharacter, CharacterPanel])
