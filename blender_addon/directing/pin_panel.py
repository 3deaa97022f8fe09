"""The list of the character's pins, and the chosen one's settings."""

import bpy

from ..buttons import character_of
from ..sidebar import ClosedPanel, paragraph
from . import live
from .pins import KINDS, pins_of

_MOST_SHOWN = 3
_last_active = [""]
_ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}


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
        pin, row = pin_object.motionwright_pin, layout.row(align=True)
        row.prop(pin, "enabled", text="")
        split = row.split(factor=0.75)
        split.prop(pin_object, "name", text="", emboss=False, icon="ERROR" if pin.miss else _ICONS[pin.kind])
        split.label(text=str(pin.frame))
        row.operator(
            "motionwright.select_pin", text="", icon="RESTRICT_SELECT_OFF", emboss=False
        ).pin = pin_object.name
        row.operator("motionwright.remove_pin", text="", icon="X", emboss=False).pin = pin_object.name

    def filter_items(
        self, context: bpy.types.Context, scene: bpy.types.Scene, name: str
    ) -> tuple[list[int], list[int]]:
        armature, pins = character_of(context), [o.motionwright_pin for o in scene.objects]
        order = bpy.types.UI_UL_list.sort_items_helper(
            [(n, pin.frame) for n, pin in enumerate(pins)], lambda row: row[1]
        )
        return [self.bitflag_filter_item * (pin.armature == armature) for pin in pins], order


def follow_selection(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """A pin that is picked in the viewport becomes the one whose settings are shown."""
    active = depsgraph.view_layer.objects.active
    if active and [active.name] != _last_active:
        _last_active[:] = [active.name]
        if active.motionwright_pin.armature and active.name in scene.objects:
            scene.motionwright_shot.pin_index = scene.objects.find(active.name)


def _chosen(context: bpy.types.Context) -> bpy.types.Object | None:
    objects, index = context.scene.objects, context.scene.motionwright_shot.pin_index
    chosen = objects[index] if 0 <= index < len(objects) else None
    return chosen if chosen and chosen.motionwright_pin.armature == character_of(context) else None


def _draw_settings(
    layout: bpy.types.UILayout, context: bpy.types.Context, pin: bpy.types.PropertyGroup
) -> None:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    if pin.kind == "BONE":
        column.prop_search(pin, "bone", pin.armature.data, "bones")
    column.prop(pin, "frame")
    row = column.row(align=True, heading="Until")
    row.prop(pin, "use_range", text="")
    value = row.row()
    value.active = pin.use_range
    value.prop(pin, "until", text="")
    for name in ("position_axes", "rotation_axes") if pin.kind == "BONE" else ():
        row = column.row(align=True, heading=pin.bl_rna.properties[name].name)
        for index, axis in enumerate("XYZ"):
            row.prop(pin, name, index=index, text=axis, toggle=True)
    if extra := {"POSE": "placed", "WAYPOINT": "use_heading"}.get(pin.kind):
        column.prop(pin, extra)


class PinsPanel(ClosedPanel, bpy.types.Panel):
    bl_idname, bl_label, bl_order = "MOTIONWRIGHT_PT_pins", "Pins and Paths", 25

    def draw(self, context: bpy.types.Context) -> None:
        layout, shot = self.layout, context.scene.motionwright_shot
        grid = layout.grid_flow(row_major=True, columns=2, align=True, even_columns=True)
        for operator, text, kind in (
            ("add_pin", "Bone", "BONE"),
            ("pin_pose", "Pose", "POSE"),
            ("add_waypoint", "Waypoint", "WAYPOINT"),
            ("add_path", "Path", "PATH"),
        ):
            grid.operator(f"motionwright.{operator}", text=text, icon=_ICONS[kind])
        layout.operator("motionwright.pin_keys", icon="KEYFRAME")
        if character_of(context) is None:
            return
        layout.template_list(PinList.bl_idname, "", context.scene, "objects", shot, "pin_index", rows=3)
        if chosen := _chosen(context):
            _draw_settings(layout, context, chosen.motionwright_pin)
        layout.prop(context.window_manager, "motionwright_live")
        if context.window_manager.motionwright_live and not live.followed(context):
            paragraph(layout, context, "Press Generate once; the motion then follows the pins.", "INFO")
        missed_pins = [o for o in pins_of(context.scene, character_of(context)) if o.motionwright_pin.miss]
        for missed in missed_pins[:_MOST_SHOWN]:
            paragraph(layout, context, f"{missed.name} was {missed.motionwright_pin.miss}.", "ERROR")


CLASSES = (PinList, PinsPanel)
