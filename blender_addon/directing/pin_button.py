"""What the buttons that add a pin share."""

from typing import TypeVar

import bpy

from ..actions.selection import select_only
from ..buttons import Button, character_of
from ..errors import UserError
from .pins import PinSettings, make_pin

Value = TypeVar("Value")


class PinButton(Button):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.mode in ("OBJECT", "POSE") else "Go to Object or Pose Mode first."

    def given(self, name: str, otherwise: Value) -> Value:
        """The operator's property if this call set it."""
        return getattr(self, name) if self.was_given(name) else otherwise

    def check_range(self, context: bpy.types.Context) -> None:
        frame = self.given("frame", context.scene.frame_current)
        if self.given("until", frame) < frame:
            raise UserError(f"It would end at frame {self.until}, before it starts at frame {frame}.")

    def pin(self, context: bpy.types.Context, pin_object: bpy.types.Object, kind: str) -> PinSettings:
        """The object's settings, once it is a pin on the operator's frames. In a window it is ready to be moved."""
        frame = self.given("frame", context.scene.frame_current)
        was_pressed = self.options.is_invoke and not bpy.app.background
        pin = make_pin(context, pin_object, character_of(context), kind, frame, by_script=not was_pressed)
        pin.use_range = self.was_given("until")
        pin.until = self.given("until", pin.until)
        if was_pressed and context.mode == "OBJECT" and pin_object.name in context.view_layer.objects:
            select_only(context, pin_object)
        return pin


def frame_property() -> object:
    return bpy.props.IntProperty(
        name="Frame", description="The current frame if left out", options={"SKIP_SAVE"}
    )


def until_property() -> object:
    return bpy.props.IntProperty(
        name="Until", description="The last frame of a range", options={"SKIP_SAVE", "HIDDEN"}
    )


def location_property(default: str) -> object:
    return bpy.props.FloatVectorProperty(
        name="Location",
        description=f"In the world; {default} if left out",
        subtype="TRANSLATION",
        options={"SKIP_SAVE", "HIDDEN"},
    )
