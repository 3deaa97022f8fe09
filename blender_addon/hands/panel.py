"""The Hands sub-panel: the shapes of the shot and of the chosen block, and Add Hands."""

import bpy

from ..actions.playing import playing_action
from ..buttons import character_of
from ..directing.blocks import chosen_block
from ..directing.panels import GenerateSubPanel
from .add_hands import AddHands

_BODY_BONES = 23
"""The body's joints and a root. A rig with no more has no fingers."""


def _draw_both_hands(layout: bpy.types.UILayout, title: str, owner: bpy.types.PropertyGroup) -> None:
    column = layout.column(align=True)
    column.label(text=title, translate=False)
    column.prop(owner, "left_hand", text="Left")
    column.prop(owner, "right_hand", text="Right")


class HandsPanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_hands"
    bl_label = "Hands"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = character_of(context)
        return armature is not None and len(armature.data.bones) > _BODY_BONES

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        _draw_both_hands(layout, "The whole shot", context.scene.motionwright_shot)
        if block := chosen_block(context):
            _draw_both_hands(layout, f'The block "{block.prompt}"', block)
        if playing_action(character_of(context)):
            settings = context.scene.motionwright_hands
            layout.separator()
            layout.prop(settings, "prompt", text="", placeholder="What does this action show?")
            layout.prop(settings, "overwrite")
            layout.operator(AddHands.bl_idname, icon="VIEW_PAN")
