"""The add-on's preferences: where the engine runs and how it is set up. `engine/settings.py` reads them."""

import bpy

from .engine import status
from .engine.panel import draw_engine_preferences
from .registration import Part


def _restart_engine(self: bpy.types.AddonPreferences, context: bpy.types.Context) -> None:
    status.restart()


class MotionwrightPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    device: bpy.props.EnumProperty(
        name="Run on",
        description="The hardware that the engine uses",
        items=[
            ("auto", "Fastest", "An NVIDIA or Apple GPU where there is one, otherwise the processor"),
            ("cpu", "Processor", "Leave the graphics card to Blender"),
        ],
        update=_restart_engine,
    )
    wheels: bpy.props.StringProperty(
        name="Folder of wheels",
        description="Set up from the .whl files in this folder, with no internet. Leave empty to download",
        subtype="DIR_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "device")
        draw_engine_preferences(self.layout, context)


PART = Part([MotionwrightPreferences])
