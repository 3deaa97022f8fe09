"""The list of the character's pins, and the chosen one's settings."""

import bpy

from ..buttons import character_of
from ..sidebar import ClosedPanel, paragraph
from . import cue_operators, live
from .cue_operators import AddLookAt, AddProp, KeyProps, MarkHandle
from .pin_operators import AddPin, PinKeys, PinPose, RemovePin, SelectPin
from .pins import KINDS, PinSettings, pins_of, show_in_list
from .route_operators import AddPath, AddWaypoint

_MOST_MISSES_SHOWN = 3
"""Under the list. The others have their mark in it."""

_NAME_WIDTH = 0.75
"""The share of a row's text that the pin's name gets. Its frame has the rest."""

_ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}

_ADD_BUTTONS = (
    (AddPin, "Bone", "BONE"),
    (PinPose, "Pose", "POSE"),
    (AddWaypoint, "Waypoint", "WAYPOINT"),
    (AddPath, "Path", "PATH"),
    (AddLookAt, "Look", "LOOK"),
    (AddProp, "Prop", "PROP"),
)

_last_active_name = ""


def follow_selection(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """A pin that is picked in the viewport becomes the one whose settings are shown."""
    global _last_active_name
    active = depsgraph.view_layer.objects.active
    if active is None or active.name == _last_active_name:
        return
    _last_active_name = active.name
    if active.motionwright_pin.armature:
        show_in_list(scene, active)


class PinList(bpy.types.UIList):
    """Shown over the scene's objects, so it can never fall out of step with them."""

    bl_idname = "MOTIONWRIGHT_UL_pins"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        pin_object: bpy.types.Object,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        pin = pin_object.motionwright_pin
        row = layout.row(align=True)
        row.prop(pin, "enabled", text="")
        split = row.split(factor=_NAME_WIDTH)
        split.prop(pin_object, "name", text="", emboss=False, icon="ERROR" if pin.miss else _ICONS[pin.kind])
        split.label(text=str(pin.frame))
        select = row.operator(SelectPin.bl_idname, text="", icon="RESTRICT_SELECT_OFF", emboss=False)
        select.pin = pin_object.name
        remove = row.operator(RemovePin.bl_idname, text="", icon="X", emboss=False)
        remove.pin = pin_object.name

    def filter_items(
        self, context: bpy.types.Context, scene: bpy.types.Scene, name: str
    ) -> tuple[list[int], list[int]]:
        """For each of the scene's objects, whether it is shown and its place in the order of frames."""
        armature = character_of(context)
        pins = [thing.motionwright_pin for thing in scene.objects]
        shown = [self.bitflag_filter_item if pin.armature == armature else 0 for pin in pins]
        frames = list(enumerate(pin.frame for pin in pins))
        order = bpy.types.UI_UL_list.sort_items_helper(frames, key=lambda row: row[1])
        return shown, order


class PinsPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_pins"
    bl_label = "Pins and Paths"
    bl_order = 25

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        grid = layout.grid_flow(row_major=True, columns=2, align=True, even_columns=True)
        for operator, text, kind in _ADD_BUTTONS:
            grid.operator(operator.bl_idname, text=text, icon=_ICONS[kind])
        layout.operator(PinKeys.bl_idname, icon="KEYFRAME")
        armature = character_of(context)
        if armature is None:
            return

        scene = context.scene
        layout.template_list(
            PinList.bl_idname, "", scene, "objects", scene.motionwright_shot, "pin_index", rows=3
        )
        if pin := _chosen_pin(scene, armature):
            _draw_settings(layout, pin)
        layout.prop(context.window_manager, "motionwright_live")
        if context.window_manager.motionwright_live and not live.followed(context):
            paragraph(layout, context, "Press Generate once; the motion then follows the pins.", "INFO")
        missed = [thing for thing in pins_of(scene, armature) if thing.motionwright_pin.miss]
        for pin_object in missed[:_MOST_MISSES_SHOWN]:
            paragraph(layout, context, f"{pin_object.name} was {pin_object.motionwright_pin.miss}.", "ERROR")


def _chosen_pin(scene: bpy.types.Scene, armature: bpy.types.Object) -> PinSettings | None:
    index = scene.motionwright_shot.pin_index
    if not 0 <= index < len(scene.objects):
        return None
    pin = scene.objects[index].motionwright_pin
    return pin if pin.armature == armature else None


def _draw_settings(layout: bpy.types.UILayout, pin: PinSettings) -> None:
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    if pin.kind == "BONE":
        column.prop_search(pin, "bone", pin.armature.data, "bones")
    if pin.kind == "PROP":
        column.prop(pin, "prop")
    column.prop(pin, "frame")
    row = column.row(align=True, heading="Until")
    row.active = not (pin.kind == "BONE" and pin.impact)
    row.prop(pin, "use_range", text="")
    until = row.row()
    until.active = pin.use_range
    until.prop(pin, "until", text="")

    if pin.kind == "BONE":
        _draw_axes(column, pin, "position_axes")
        _draw_axes(column, pin, "rotation_axes")
        column.prop(pin, "hand_shape")
        column.prop(pin, "impact")
    elif pin.kind == "POSE":
        column.prop(pin, "placed")
    elif pin.kind == "WAYPOINT":
        column.prop(pin, "use_heading")
    elif pin.kind == "PROP":
        _draw_prop_settings(column, pin)
    if pin.kind in ("BONE", "LOOK"):
        column.prop(pin, "target")
        if pin.target and pin.target.pose:
            column.prop_search(pin, "target_bone", pin.target.data, "bones")


def _draw_prop_settings(layout: bpy.types.UILayout, pin: PinSettings) -> None:
    if pin.bone:
        layout.prop_search(pin, "bone", pin.armature.data, "bones")
    else:
        layout.row().prop(pin, "hand", expand=True)
    layout.prop(pin, "upright")
    layout.prop(pin, "two_handed")
    for name in ("handle", "second_handle") if pin.two_handed != "NO" else ("handle",):
        row = layout.row(align=True)
        row.prop(pin, name)
        if getattr(pin, name) is None:
            mark = row.operator(MarkHandle.bl_idname, text="", icon="ADD")
            mark.pin = pin.id_data.name
            mark.second = name == "second_handle"
    if pin.use_range:
        layout.prop(pin, "use_place")
    layout.operator(KeyProps.bl_idname, icon="KEY_HLT")


def _draw_axes(layout: bpy.types.UILayout, pin: PinSettings, name: str) -> None:
    row = layout.row(align=True, heading=pin.bl_rna.properties[name].name)
    for index, axis in enumerate("XYZ"):
        row.prop(pin, name, index=index, text=axis, toggle=True)


CLASSES = (*cue_operators.CLASSES, PinList, PinsPanel)
