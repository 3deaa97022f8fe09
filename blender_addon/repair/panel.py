"""The Repair panel: one button first, and the tools for doing it by hand in sub-panels."""

import json

import bpy

from ..sidebar import ClosedPanel, paragraph
from .faults import has_findings
from .poses import has_poses


class FaultList(bpy.types.UIList):
    bl_idname = "MOTIONWRIGHT_UL_faults"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        fault: bpy.types.PropertyGroup,
        icon: int,
        active_data: object,
        active_property: str,
        index: int,
    ) -> None:
        bones = json.loads(fault.bones)
        frames = f"{fault.start}" if fault.start == fault.end else f"{fault.start}-{fault.end}"
        which = bones[0] if len(bones) == 1 else f"{len(bones)} bones"
        layout.prop(fault, "enabled", text="")
        text = f"{frames}  {fault.name}, {which}"
        row = layout.row()
        row.alignment = "LEFT"
        row.operator("motionwright.show_fault", text=text, translate=False, emboss=False).index = index


class RepairPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_repair"
    bl_label = "Repair"
    bl_order = 50

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_repair
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("motionwright.detect", icon="VIEWZOOM")
        row.operator("motionwright.repair_faults", icon="BRUSH_DATA")
        if has_findings(context) and settings.faults:
            layout.template_list(FaultList.bl_idname, "", settings, "faults", settings, "fault_index", rows=3)
        elif has_findings(context):
            paragraph(layout, context, "Nothing is broken. If it shakes, use Denoise below.", "CHECKMARK")


class _SubPanel(ClosedPanel):
    bl_parent_id = RepairPanel.bl_idname


class RangePanel(_SubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_repair_range"
    bl_label = "Selected Bones"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_repair
        row = layout.row(align=True)
        row.prop(settings, "frame_start")
        row.prop(settings, "frame_end")
        layout.prop(settings, "prompt", text="", placeholder="Optional prompt")
        row = layout.row()
        row.prop(settings, "seed")
        row.prop(settings, "plant")
        layout.operator("motionwright.repair")


class DenoisePanel(_SubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_repair_denoise"
    bl_label = "Denoise and Fit"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_repair
        layout.prop(settings, "strength")
        layout.prop(settings, "only_selected")
        layout.operator("motionwright.denoise", icon="SMOOTHCURVE")
        layout.operator("motionwright.fit_file", icon="FILEBROWSER")


class PosePanel(_SubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_repair_pose"
    bl_label = "One Pose"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_repair
        row = layout.row(align=True)
        row.prop(settings, "count")
        row.prop(settings, "seed")
        layout.prop(settings, "variety")
        column = layout.column(align=True)
        column.operator("motionwright.complete_pose", icon="POSE_HLT")
        column.operator("motionwright.pose_to_pins", icon="PINNED")
        if has_poses(context):
            row = layout.box().row(align=True)
            row.operator("motionwright.flip_pose", text="", icon="TRIA_LEFT").step = -1
            shown = settings.pose_index
            row.label(text=f"  Pose {shown} of {settings.pose_count}" if shown else "  As it was")
            row.operator("motionwright.flip_pose", text="", icon="TRIA_RIGHT").step = 1


CLASSES = (FaultList, RepairPanel, RangePanel, DenoisePanel, PosePanel)
