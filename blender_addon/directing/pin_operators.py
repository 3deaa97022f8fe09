"""Pinning bones and poses, and selecting and removing any pin."""

from collections.abc import Collection

import bpy
from mathutils import Matrix, Quaternion, Vector

from ..actions.overrides import evaluated
from ..actions.playing import playing_action
from ..actions.sample import current_pose
from ..actions.selection import select_only
from ..buttons import Button, character_of
from ..errors import UserError
from .hand_choices import AUTOMATIC, shape_property
from .key_poses import stick_figure
from .pin_button import PinButton, frame_property, location_property, until_property
from .pin_keys import poses_to_pin
from .pin_targets import aim_at, named_target
from .pins import enabled_pins, make_pin, release, rig_size, show_in_list

_SPHERE_SIZE = 0.04
"""A bone pin's radius as a share of the rig's size: a little over a fist."""


class AddPin(PinButton):
    """Pin the active bone at the current frame. Drag the pin to where the bone should be"""

    bl_idname = "motionwright.add_pin"
    bl_label = "Pin Bone"
    bone: bpy.props.StringProperty(
        name="Bone", description="The active bone if left out", options={"SKIP_SAVE"}
    )
    frame: frame_property()
    location: location_property("where the bone's head is")
    rotation: bpy.props.FloatVectorProperty(
        name="Rotation",
        description="The bone's quaternion in the world; free if left out",
        size=4,
        options={"SKIP_SAVE", "HIDDEN"},
    )
    until: until_property()
    hand_shape: shape_property("Hand")
    impact: bpy.props.BoolProperty(
        name="Impact", description="The bone strikes the pin at full speed", options={"SKIP_SAVE", "HIDDEN"}
    )
    target: bpy.props.StringProperty(
        name="Target", description="An object that the pin moves with", options={"SKIP_SAVE", "HIDDEN"}
    )
    target_bone: bpy.props.StringProperty(
        name="Its Bone", description="The target's bone that it moves with", options={"SKIP_SAVE", "HIDDEN"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if context.mode == "POSE" and context.active_pose_bone:
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop_search(self, "bone", character_of(context).data, "bones")

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        bone = self._pose_bone(armature)
        has_rotation = self.was_given("rotation")
        if has_rotation and not any(self.rotation):
            raise UserError("The rotation is all zeros. No rotation is (1, 0, 0, 0).")
        if self.impact and self.was_given("until"):
            raise UserError("An impact happens on one frame. Leave out until.")
        target = named_target(context, armature, self.target, self.target_bone) if self.target else None

        context.view_layer.update()
        head, bone_rotation, _ = (armature.matrix_world @ bone.matrix).decompose()
        location = self.given("location", head)
        rotation = Quaternion(self.given("rotation", bone_rotation)).normalized()
        empty = bpy.data.objects.new(f"Pin {bone.name}", None)
        empty.empty_display_type = "SPHERE"
        empty.empty_display_size = _SPHERE_SIZE * rig_size(armature)
        empty.matrix_world = Matrix.LocRotScale(location, rotation, None)

        pins_position = self.was_given("location") or self.impact or bool(target) or not has_rotation
        pin = self.pin(context, empty, "BONE")
        pin.bone = bone.name
        pin.hand_shape = self.given("hand_shape", AUTOMATIC)
        pin.position_axes = (pins_position, pins_position, pins_position)
        pin.rotation_axes = (has_rotation, has_rotation, has_rotation)
        pin.impact = self.impact
        if target:
            aim_at(pin, target, self.target_bone)
            self._keep_given_place(context, empty, location, rotation)

    def _keep_given_place(
        self, context: bpy.types.Context, empty: bpy.types.Object, location: Vector, rotation: Quaternion
    ) -> None:
        """A location or rotation that is given with a target holds on the current frame, as an offset from it."""
        with evaluated([empty]):
            context.view_layer.update()
            T_target_world = empty.matrix_world.inverted_safe()
        if self.was_given("location"):
            empty.location = T_target_world @ Vector(location)
        if self.was_given("rotation"):
            empty.rotation_euler = (T_target_world.to_quaternion() @ rotation).to_euler()

    def _pose_bone(self, armature: bpy.types.Object) -> bpy.types.PoseBone:
        active = armature.data.bones.active
        name = self.bone or (active.name if active else "")
        if not name:
            raise UserError("Choose the bone to pin.")
        if name not in armature.pose.bones:
            raise UserError(f'{armature.name} has no bone called "{name}".')
        return armature.pose.bones[name]


class PinPose(PinButton):
    """Pin the pose on screen at the current frame. Move or turn the stick figure to place it"""

    bl_idname = "motionwright.pin_pose"
    bl_label = "Pin Pose"
    frame: frame_property()
    until: until_property()

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        pose = current_pose(armature)
        figure = stick_figure(armature, pose["world"][0], pose["matrices"][0])
        _delete_key_poses(armature, [self.given("frame", context.scene.frame_current)])
        self.pin(context, figure, "POSE")


class PinKeys(PinButton):
    """Pin a pose at each keyframe of the action, or at the extremes of a baked one, for Generate to pass through"""

    bl_idname = "motionwright.pin_keys"
    bl_label = "Pin Action's Keys"

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        playing = playing_action(armature)
        if playing is None:
            raise UserError(f"{armature.name} has no action whose keys could be pinned.")
        poses = poses_to_pin(playing)
        _delete_key_poses(armature, poses)
        for frame, pose in poses.items():
            make_pin(context, stick_figure(armature, *pose), armature, "POSE", frame)
        context.scene.frame_set(min(poses))


def _delete_key_poses(armature: bpy.types.Object, frames: Collection[int]) -> None:
    """Two poses on one frame would contradict each other."""
    for pin_object in enabled_pins(bpy.context.scene, armature):
        pin = pin_object.motionwright_pin
        if pin.kind == "POSE" and pin.frame in frames:
            release(pin_object)


class _OnPin(Button):
    bl_options = {"UNDO", "INTERNAL"}
    needs_character = False
    pin: bpy.props.StringProperty(description="The pin object's name")

    def pin_object(self, context: bpy.types.Context) -> bpy.types.Object:
        pin_object = context.scene.objects.get(self.pin)
        if pin_object is None or pin_object.motionwright_pin.armature is None:
            raise UserError(f'The scene has no pin called "{self.pin}".')
        return pin_object


class SelectPin(_OnPin):
    """Select this pin in the viewport, ready to move"""

    bl_idname = "motionwright.select_pin"
    bl_label = "Select Pin"

    def act(self, context: bpy.types.Context) -> None:
        pin_object = self.pin_object(context)
        if not pin_object.visible_get() or pin_object.hide_select:
            raise UserError("The pin is hidden or cannot be selected. Switch it on in the Outliner.")
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        select_only(context, pin_object)
        show_in_list(context.scene, pin_object)


class RemovePin(_OnPin):
    """Delete this pin. A curve stays in the scene"""

    bl_idname = "motionwright.remove_pin"
    bl_label = "Remove Pin"

    def act(self, context: bpy.types.Context) -> None:
        release(self.pin_object(context))


CLASSES = (AddPin, PinPose, PinKeys, SelectPin, RemovePin)
