"""The add-on's preferences: where the engine runs and how it is set up."""

import bpy


class MotionwrightPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    device: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Run on",
        description="The hardware that the engine uses",
        items=[
            ("auto", "Fastest", "An NVIDIA or Apple GPU where there is one, otherwise the processor"),
            ("cpu", "Processor", "Leave the graphics card to Blender"),
        ],
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "device")


def preferences() -> MotionwrightPreferences:
    return bpy.context.preferences.addons[__package__].preferences


register, unregister = bpy.utils.register_classes_factory((MotionwrightPreferences,))
