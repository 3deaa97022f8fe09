"""The Rig panel: how motion is keyed, and the bone map."""

import bpy

from ..buttons import character_of
from ..sidebar import ClosedPanel, paragraph
from .bone_map import LIMB, SIDES, SLOTS, TRUNK, property_of
from .operators import ClearBones, DetectBones, LoadBones, SaveBones

_LABEL_SHARE = 0.38
"""Of a row's width. It fits the longest label in a sidebar of the usual width."""


class RigPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_rig"
    bl_label = "Rig"
    bl_order = 30

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_keys
        column = self.layout.column()
        column.use_property_split = True
        column.use_property_decorate = False
        column.prop(settings, "root_motion")
        column.prop(settings, "relax_hands")
        column.prop(settings, "reduce_keys")
        if settings.reduce_keys:
            column.prop(settings, "tolerance")
        if armature := character_of(context):
            column.separator()
            column.prop(armature, "motionwright_keeps_clear")
            column.prop(armature, "motionwright_arm_spacing", slider=True)


class BoneMapPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_bone_map"
    bl_label = "Bone Map"
    bl_parent_id = RigPanel.bl_idname

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator(DetectBones.bl_idname, icon="VIEWZOOM")
        row.operator(LoadBones.bl_idname, text="", icon="FILE_FOLDER")
        row.operator(SaveBones.bl_idname, text="", icon="FILE_TICK")
        row.operator(ClearBones.bl_idname, text="", icon="X")
        armature = character_of(context)
        if armature is None:
            return
        if not any(getattr(armature, property_of(slot)) for slot in SLOTS):
            paragraph(self.layout, context, "Empty: the bones are found automatically.")

        trunk = self.layout.column(align=True)
        for slot, label in TRUNK.items():
            _draw_slot(trunk, armature, slot, label)
        for side in SIDES:
            limbs = self.layout.column(align=True)
            limbs.label(text=side.title())
            for joint, label in LIMB.items():
                _draw_slot(limbs, armature, f"{side}_{joint}", label)


def _draw_slot(layout: bpy.types.UILayout, armature: bpy.types.Object, slot: str, label: str) -> None:
    """A bone picker, in red if the bone that it names is gone."""
    bone = getattr(armature, property_of(slot))
    row = layout.split(factor=_LABEL_SHARE, align=True)
    row.alert = bool(bone) and bone not in armature.data.bones
    row.label(text=label)
    row.prop_search(armature, property_of(slot), armature.data, "bones", text="")
