"""Adding and removing pins."""

import math
from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from ..actions.sample import current_pose, sample_pose
from ..actions.selection import select_only
from ..actions.slots import fcurves_of
from ..buttons import Button, character_of
from ..errors import UserError
from .key_poses import stick_figure
from .pins import PinSettings, make_pin, pins_of

MAX_KEY_POSES = 100


def _height(armature: bpy.types.Object) -> float:
    """At rest, because a posed rig's bounds stretch back to its root bone."""
    heads = [armature.matrix_world @ bone.head_local for bone in armature.data.bones]
    return float(np.ptp(heads, axis=0).max()) if len(heads) > 1 else 1.0


def _release(pin_object: bpy.types.Object) -> None:
    """A curve is the user's, so it stays and is only a pin no longer."""
    pin, data = pin_object.motionwright_pin, pin_object.data
    if bpy.context.view_layer.objects.active == pin_object:
        bpy.context.view_layer.objects.active = pin.armature
    if pin.kind == "PATH":
        pin.armature = None
    else:
        bpy.data.batch_remove([pin_object, *([data] if data and data.users == 1 else [])])


def _delete_key_poses(armature: bpy.types.Object, frames: Collection[int]) -> None:
    """Two poses on one frame would contradict each other."""
    for pin_object in pins_of(bpy.context.scene, armature):
        pin = pin_object.motionwright_pin
        if pin.kind == "POSE" and pin.enabled and pin.frame in frames:
            _release(pin_object)


class _OnCharacter(Button):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.mode in ("OBJECT", "POSE") else "Go to Object or Pose Mode first."

    def given(self, name: str, otherwise: Any) -> Any:
        return getattr(self, name) if self.was_given(name) else otherwise

    def pin(self, context: bpy.types.Context, pin_object: bpy.types.Object, kind: str) -> PinSettings:
        pin = make_pin(
            context, pin_object, character_of(context), kind, self.given("frame", context.scene.frame_current)
        )
        pin.use_range, pin.until = self.was_given("until"), self.given("until", pin.until)
        if self.options.is_invoke and context.mode == "OBJECT" and not bpy.app.background:
            select_only(context, pin_object)
        return pin


def _frame_property() -> object:
    return bpy.props.IntProperty(
        name="Frame", description="The current frame if left out", options={"SKIP_SAVE"}
    )


def _until_property() -> object:
    return bpy.props.IntProperty(
        name="Until", description="The last frame of a range", options={"SKIP_SAVE", "HIDDEN"}
    )


def _location_property(default: str) -> object:
    return bpy.props.FloatVectorProperty(
        name="Location",
        description=f"In the world; {default} if left out",
        subtype="TRANSLATION",
        options={"SKIP_SAVE", "HIDDEN"},
    )


class AddPin(_OnCharacter):
    """Pin the active bone at the current frame. Drag the pin to where the bone should be"""

    bl_idname, bl_label = "motionwright.add_pin", "Pin Bone"
    bone: bpy.props.StringProperty(
        name="Bone", description="The active bone if left out", options={"SKIP_SAVE"}
    )
    frame: _frame_property()
    location: _location_property("where the bone's head is")
    rotation: bpy.props.FloatVectorProperty(
        name="Rotation",
        description="The bone's quaternion in the world; free if left out",
        size=4,
        options={"SKIP_SAVE", "HIDDEN"},
    )
    until: _until_property()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if context.mode == "POSE" and context.active_pose_bone:
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop_search(self, "bone", character_of(context).data, "bones")

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        name = self.bone or getattr(armature.data.bones.active, "name", "")
        if name not in armature.pose.bones:
            raise UserError(
                f'{armature.name} has no bone called "{name}".' if name else "Choose the bone to pin."
            )
        if self.was_given("rotation") and not any(self.rotation):
            raise UserError("The rotation is all zeros. No rotation is (1, 0, 0, 0).")
        context.view_layer.update()
        location, rotation, _ = (armature.matrix_world @ armature.pose.bones[name].matrix).decompose()
        empty = bpy.data.objects.new(f"Pin {name}", None)
        empty.empty_display_type, empty.empty_display_size = "SPHERE", 0.04 * _height(armature)
        turn = Quaternion(self.given("rotation", rotation)).normalized()
        empty.matrix_world = Matrix.LocRotScale(self.given("location", location), turn, None)
        pin = self.pin(context, empty, "BONE")
        pin.bone = name
        pin.position_axes = [self.was_given("location") or not self.was_given("rotation")] * 3
        pin.rotation_axes = [self.was_given("rotation")] * 3


class PinPose(_OnCharacter):
    """Pin the pose on screen at the current frame. Move or turn the stick figure to place it"""

    bl_idname, bl_label = "motionwright.pin_pose", "Pin Pose"
    frame: _frame_property()
    until: _until_property()

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        figure = stick_figure("Key Pose", armature, current_pose(armature), 0)
        _delete_key_poses(armature, [self.given("frame", context.scene.frame_current)])
        self.pin(context, figure, "POSE")


class PinKeys(_OnCharacter):
    """Pin a key pose at each keyframe of the current action, so that Generate makes the in-betweens"""

    bl_idname, bl_label = "motionwright.pin_keys", "Pin Action's Keys"

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        frames = sorted({round(key.co.x) for curve in fcurves_of(armature) for key in curve.keyframe_points})
        if not 0 < len(frames) <= MAX_KEY_POSES:
            raise UserError(
                f"The action has keys on {len(frames)} frames, and 1 to {MAX_KEY_POSES} can be pinned. "
                'Key a few poses, or pin them one by one with "Pin Pose".'
            )
        pose = sample_pose(armature, frames)
        _delete_key_poses(armature, frames)
        for row, frame in enumerate(frames):
            make_pin(context, stick_figure("Key Pose", armature, pose, row), armature, "POSE", frame)
        context.scene.frame_set(frames[0])


class AddWaypoint(_OnCharacter):
    """Add a place on the floor, at the 3D cursor, for the character to pass at the current frame"""

    bl_idname, bl_label = "motionwright.add_waypoint", "Add Waypoint"
    frame: _frame_property()
    until: _until_property()
    location: _location_property("the 3D cursor")
    heading: bpy.props.FloatProperty(
        name="Heading",
        description="The turn about Z from facing -Y; free if left out",
        subtype="ANGLE",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def act(self, context: bpy.types.Context) -> None:
        armature, empty = character_of(context), bpy.data.objects.new("Waypoint", None)
        empty.empty_display_type, empty.empty_display_size = "SINGLE_ARROW", 0.3 * _height(armature)
        empty.location = self.given("location", context.scene.cursor.location)
        empty.rotation_euler = math.pi / 2, 0, self.heading
        pin = self.pin(context, empty, "WAYPOINT")
        pin.use_heading = self.was_given("heading")


def _new_curve(armature: bpy.types.Object) -> bpy.types.Object:
    """A gentle bend from the character's feet towards -Y, to be edited."""
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions, spline = "3D", data.splines.new("BEZIER")
    data.bevel_depth = 0.008 * _height(armature)
    spline.bezier_points.add(2)
    for point, place in zip(
        spline.bezier_points, np.array([(0, 0, 0), (0, -1.3, 0), (1, -2.4, 0)]), strict=True
    ):
        point.co, point.handle_left_type, point.handle_right_type = place * _height(armature), "AUTO", "AUTO"
    curve = bpy.data.objects.new("Path", data)
    heads = np.array([armature.matrix_world @ bone.head for bone in armature.pose.bones])
    curve.location.xy = np.median(heads[:, :2], axis=0)
    return curve


class AddPath(_OnCharacter):
    """Follow the selected curve from the current frame, or add a curve to edit. Its heights make ramps and steps"""

    bl_idname, bl_label = "motionwright.add_path", "Add Path"
    curve: bpy.props.StringProperty(
        name="Curve", description="A curve object's name", options={"SKIP_SAVE", "HIDDEN"}
    )
    frame: _frame_property()
    until: _until_property()

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        candidates = [context.scene.objects.get(self.curve)] if self.curve else context.selected_objects
        curve = next((o for o in candidates if o and o.type == "CURVE"), None)
        if self.curve and not curve:
            raise UserError(f'The scene has no curve called "{self.curve}".')
        self.pin(context, curve or _new_curve(armature), "PATH")


class _OnPin(Button):
    bl_options = {"UNDO", "INTERNAL"}
    needs_character = False
    pin: bpy.props.StringProperty(description="The pin object's name")


class SelectPin(_OnPin):
    """Select this pin in the viewport, ready to move"""

    bl_idname, bl_label = "motionwright.select_pin", "Select Pin"

    def act(self, context: bpy.types.Context) -> None:
        pin_object = context.view_layer.objects.get(self.pin)
        if pin_object is None:
            raise UserError("The pin's collection is excluded. Tick it in the Outliner.")
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        select_only(context, pin_object)
        context.scene.motionwright_shot.pin_index = context.scene.objects.find(self.pin)


class RemovePin(_OnPin):
    """Delete this pin. A curve stays in the scene"""

    bl_idname, bl_label = "motionwright.remove_pin", "Remove Pin"

    def act(self, context: bpy.types.Context) -> None:
        _release(context.scene.objects[self.pin])


CLASSES = (AddPin, PinPose, PinKeys, AddWaypoint, AddPath, SelectPin, RemovePin)
