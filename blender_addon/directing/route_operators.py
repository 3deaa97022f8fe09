"""Adding waypoints and paths."""

import math

import bpy
import numpy as np

from ..buttons import character_of
from ..errors import UserError
from .pin_button import PinButton, frame_property, location_property, until_property
from .pins import SHARED_PATH, rig_size

_ARROW_SIZE = 0.3
"""A waypoint's length, as a share of the rig's size."""

_NEW_PATH = np.array([(0, 0, 0), (0, -1.3, 0), (1, -2.4, 0)])
"""A gentle bend towards -Y, in multiples of the rig's size."""

_PATH_THICKNESS = 0.008
"""A new path's bevel as a share of the rig's size, so that it shows against the grid."""


class AddWaypoint(PinButton):
    """Add a place on the floor, at the 3D cursor, for the character to pass at the current frame"""

    bl_idname = "motionwright.add_waypoint"
    bl_label = "Add Waypoint"
    frame: frame_property()
    until: until_property()
    location: location_property("the 3D cursor")
    heading: bpy.props.FloatProperty(
        name="Heading",
        description="The turn about Z from facing -Y; free if left out",
        subtype="ANGLE",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def act(self, context: bpy.types.Context) -> None:
        empty = bpy.data.objects.new("Waypoint", None)
        empty.empty_display_type = "SINGLE_ARROW"
        empty.empty_display_size = _ARROW_SIZE * rig_size(character_of(context))
        empty.location = self.given("location", context.scene.cursor.location)
        empty.rotation_euler = (math.pi / 2, 0, self.heading)  # The arrow points up until it is laid down.
        pin = self.pin(context, empty, "WAYPOINT")
        pin.use_heading = self.was_given("heading")


class AddPath(PinButton):
    """Follow the selected curve from the current frame, or add a curve to edit. Its heights make ramps and steps"""

    bl_idname = "motionwright.add_path"
    bl_label = "Add Path"
    curve: bpy.props.StringProperty(
        name="Curve", description="A curve object's name", options={"SKIP_SAVE", "HIDDEN"}
    )
    frame: frame_property()
    until: until_property()

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        curve = self._chosen_curve(context) or _new_curve(armature)
        if curve.motionwright_pin.armature not in (None, armature):
            curve = _stand_in(curve, armature)
        self.pin(context, curve, "PATH")

    def _chosen_curve(self, context: bpy.types.Context) -> bpy.types.Object | None:
        if not self.curve:
            return next((thing for thing in context.selected_objects if thing.type == "CURVE"), None)
        curve = context.scene.objects.get(self.curve)
        if curve is None or curve.type != "CURVE":
            raise UserError(f'The scene has no curve called "{self.curve}".')
        return curve


def _new_curve(armature: bpy.types.Object) -> bpy.types.Object:
    """A curve from the character's feet, to be edited."""
    size = rig_size(armature)
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions = "3D"
    data.bevel_depth = _PATH_THICKNESS * size
    points = data.splines.new("BEZIER").bezier_points
    points.add(len(_NEW_PATH) - len(points))
    for point, place in zip(points, _NEW_PATH, strict=True):
        point.co = place * size
        point.handle_left_type = "AUTO"
        point.handle_right_type = "AUTO"

    curve = bpy.data.objects.new("Path", data)
    heads = np.array([armature.matrix_world @ bone.head for bone in armature.pose.bones])
    curve.location.xy = np.median(heads[:, :2], axis=0)
    return curve


def _stand_in(curve: bpy.types.Object, armature: bpy.types.Object) -> bpy.types.Object:
    """An object that shares the shape and the place of another character's path, and can be this one's pin."""
    for child in curve.children:
        if child.get(SHARED_PATH) and child.motionwright_pin.armature == armature:
            return child
    stand_in = bpy.data.objects.new(f"{curve.name} ({armature.name})", curve.data)
    stand_in[SHARED_PATH] = True
    stand_in.parent = curve
    # So it stays where it is if the curve's own object is deleted.
    stand_in.matrix_parent_inverse = curve.matrix_world.inverted_safe()
    stand_in.matrix_basis = curve.matrix_world
    return stand_in


CLASSES = (AddWaypoint, AddPath)
