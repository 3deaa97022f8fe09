"""The sub-panel in which the set and the seat are chosen."""

import bpy

from ..sidebar import ClosedPanel


class SetPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_set"
    bl_label = ""
    bl_parent_id = "MOTIONWRIGHT_PT_generate"

    def draw_header(self, context: bpy.types.Context) -> None:
        """It names the set, which acts on every shot even while the panel is closed."""
        settings = context.scene.motionwright_scenery
        names = [thing.name for thing in (settings.collection, settings.seat) if thing]
        self.layout.label(text=f"Set: {', '.join(names)}" if names else "Set and Seat", translate=not names)

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_scenery
        self.layout.prop(settings, "collection")
        self.layout.prop(settings, "seat")
