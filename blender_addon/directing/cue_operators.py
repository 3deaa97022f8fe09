"""Adding looks and props."""

import bpy
from mathutils import Matrix, Vector

from ..actions.selection import select_only
from ..actions.stepwise import at_once
from ..actions.timing import scene_frames_a_second
from ..buttons import Button, character_of
from ..errors import UserError
from ..props.keys import key_props
from ..props.meshes import has_mesh
from .pin_button import PinButton, frame_property, location_property, until_property
from .pin_targets import aim_at, named_target
from .pins import HANDS, choice_of, rig_size

_MARKER_SIZE = 0.05
"""Of the rig's size."""
_FREE_TARGET = Vector((0.4, -1.0, 0.9))
"""Where a look with no target starts out, in the rig's sizes from its origin."""
_PLAIN_HANDS = {"hand.R": "RIGHT", "hand.L": "LEFT"}
"""These name the hands of any rig, whatever its own bones are called."""


def _name_property(name: str, description: str) -> object:
    return bpy.props.StringProperty(name=name, description=description, options={"SKIP_SAVE"})


def _other_selected(context: bpy.types.Context) -> str:
    """The name of the one selected object that is no part of the character, if there is just one."""
    armature = character_of(context)
    others = [
        thing
        for thing in context.selected_objects
        if armature not in (thing, thing.find_armature(), thing.motionwright_pin.armature)
    ]
    return others[0].name if len(others) == 1 else ""


def _marker(name: str, shape: str, armature: bpy.types.Object, location: Vector) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type = shape
    empty.empty_display_size = _MARKER_SIZE * rig_size(armature)
    empty.matrix_world = Matrix.Translation(location)
    return empty


class AddLookAt(PinButton):
    """The character looks at an object or another character from the current frame. With none, at the pin itself"""

    bl_idname = "motionwright.add_look_at"
    bl_label = "Look At"
    target: _name_property("Target", "The object to look at")
    bone: _name_property("Bone", "A bone of the target. For a character, its head if left out")
    frame: frame_property()
    until: until_property()
    location: location_property("the target")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.target = self.target or _other_selected(context)
        return self.execute(context) if self.target else context.window_manager.invoke_props_dialog(self)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop_search(self, "target", context.scene, "objects")

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        self.check_range(context)
        target = named_target(context, armature, self.target, self.bone) if self.target else None
        context.view_layer.update()
        in_front = armature.matrix_world.translation + _FREE_TARGET * rig_size(armature)
        name = f"Look at {target.name}" if target else "Look Here"
        pin = self.pin(
            context, _marker(name, "PLAIN_AXES", armature, self.given("location", in_front)), "LOOK"
        )
        pin.use_range = True
        pin.until = self.given("until", pin.frame + round(scene_frames_a_second(context.scene)))
        if target:
            aim_at(pin, target, self.bone)


class AddProp(PinButton):
    """The character picks an object up at the current frame. On a clip's first frame, it is in the hand already"""

    bl_idname = "motionwright.add_prop"
    bl_label = "Hold a Prop"
    prop: _name_property("Prop", "The object to hold")
    hand: bpy.props.EnumProperty(name="Hand", items=HANDS, options={"SKIP_SAVE"})
    bone: _name_property("Bone", "A bone of the hand that takes it, in place of Hand")
    frame: frame_property()
    until: until_property()
    upright: bpy.props.BoolProperty(
        name="Upright",
        description="Keep it the right way up; by its shape if left out",
        options={"SKIP_SAVE"},
    )
    two_handed: bpy.props.BoolProperty(
        name="Both Hands",
        description="Keep both hands on it; by its shape if left out",
        options={"SKIP_SAVE"},
    )
    handle: _name_property("Handle", "An empty in the middle of the fist, with its Z axis towards the thumb")
    second_handle: _name_property("Second Handle", "The same for the other hand")
    put_down: location_property("a surface within reach")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.prop = self.prop or _other_selected(context)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop_search(self, "prop", context.scene, "objects")
        self.layout.row().prop(self, "hand", expand=True)

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        self.check_range(context)
        if not self.prop:
            raise UserError("Choose the object to hold.")
        prop = named_target(context, armature, self.prop, "")
        if not has_mesh(prop):
            raise UserError(f"{prop.name} has no mesh, so there is nothing to hold.")
        has_bone = self.bone in armature.pose.bones
        if self.bone and not has_bone and self.bone not in _PLAIN_HANDS:
            raise UserError(f'{armature.name} has no bone called "{self.bone}".')
        if self.was_given("put_down") and not self.was_given("until"):
            raise UserError("A prop that is put down needs the frame for it. Give until too.")
        handle, second_handle = (
            named_target(context, armature, name, "") if name else None
            for name in (self.handle, self.second_handle)
        )

        context.view_layer.update()
        place = self.given("put_down", prop.matrix_world.translation)
        pin = self.pin(context, _marker(f"Hold {prop.name}", "CUBE", armature, place), "PROP")
        pin.prop = prop
        pin.bone = self.bone if has_bone else ""
        pin.hand = _PLAIN_HANDS.get(self.bone, self.hand)
        pin.upright = choice_of(self.given("upright", None))
        pin.two_handed = choice_of(self.given("two_handed", None))
        pin.handle = handle
        pin.second_handle = second_handle
        pin.use_place = self.was_given("put_down")


class MarkHandle(Button):
    """Add an arrow to the prop. Put its foot in the middle of the fist, and point it towards the thumb"""

    bl_idname = "motionwright.mark_handle"
    bl_label = "Mark Handle"
    bl_options = {"UNDO", "INTERNAL"}
    pin: bpy.props.StringProperty(description="The pin object's name")
    second: bpy.props.BoolProperty(description="Whether it is for the other hand", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        pin_object = context.scene.objects.get(self.pin)
        if pin_object is None or pin_object.motionwright_pin.prop is None:
            raise UserError(f'The scene has no pin with a prop called "{self.pin}".')
        pin = pin_object.motionwright_pin
        prop = pin.prop
        context.view_layer.update()
        middle = prop.matrix_world @ ((Vector(prop.bound_box[0]) + Vector(prop.bound_box[6])) / 2)
        arrow = _marker(f"{prop.name} Handle", "SINGLE_ARROW", character_of(context), middle)
        pin_object.users_collection[0].objects.link(arrow)
        arrow.show_in_front = True
        arrow.parent = prop
        arrow.matrix_parent_inverse = prop.matrix_world.inverted_safe()
        setattr(pin, "second_handle" if self.second else "handle", arrow)
        if context.mode == "OBJECT" and arrow.name in context.view_layer.objects:
            active = context.active_object
            select_only(context, arrow)
            context.view_layer.objects.active = active  # The sidebar stays on the character.


class KeyProps(Button):
    """Key the character's props again from its hands, after you have edited its motion or changed its action"""

    bl_idname = "motionwright.key_props"
    bl_label = "Key Props Again"

    def act(self, context: bpy.types.Context) -> None:
        at_once(key_props(character_of(context)))


CLASSES = (AddLookAt, AddProp, MarkHandle, KeyProps)
