"""The Partners panel, which shows only while two characters are selected."""

import bpy

from ..engine.bundle import wire
from ..sidebar import ClosedPanel, paragraph
from .partner_shots import selected_pair


class PartnersPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_partners"
    bl_label = "Partners"
    bl_order = 22

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return selected_pair(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        pair = selected_pair(context)
        if pair is None:
            return
        lead, follower = pair
        paragraph(
            self.layout,
            context,
            f"{lead.name} leads, and {follower.name} follows.",
        )
        prompts = self.layout.grid_flow(row_major=True, columns=2, align=True)
        for example in wire.partners.EXAMPLES:
            button = prompts.operator("wm.context_set_string", text=example.capitalize())
            button.data_path = "scene.motionwright_shot.prompt"
            button.value = example
