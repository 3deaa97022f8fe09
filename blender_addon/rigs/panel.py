"""The Rig panel: how motion is keyed, and the bone map."""

import bpy

from ..buttons import character_of
from ..sidebar import ClosedPanel, paragraph
from .bone_map import SLOTS, TRUNK, property_of
from .operators import ClearBones, DetectBones, LoadBones, SaveBones


class RigPanel(ClosedPanel, bpy.types.Panel):
    bl_idname, bl_label, bl_order = "MOTIONWRIGHT_PT_rig", "Rig", 30

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = context.scene.motionwright_keys, self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for name in ("root_motion", "relax_hands", "reduce_keys", *["tolerance"] * settings.reduce_keys):
            column.prop(settings, name)


class BoneMapPanel(ClosedPanel, bpy.types.Panel):
    bl_idname, bl_label, bl_parent_id = "MOTIONWRIGHT_PT_bone_map", "Bone Map", RigPanel.bl_idname

    def draw(self, context: bpy.types.Context) -> None:
        row, armature = self.layout.row(align=True), character_of(context)
        row.operator(DetectBones.bl_idname, icon="VIEWZOOM")
        for operator, icon in ((LoadBones, "FILE_FOLDER"), (SaveBones, "FILE_TICK"), (ClearBones, "X")):
            row.operator(operator.bl_idname, text="", icon=icon)
        if armature is None:
            return
        bones = {slot: getattr(armature, property_of(slot)) for slot in SLOTS}
        if not any(bones.values()):
            paragraph(self.layout, context, "Empty: the bones are found automatically.")
        for heading in ("", "Left", "Right"):
            column = self.layout.column(align=True)
            if heading:
                column.label(text=heading)
            for slot, label in SLOTS.items():
                if label.startswith(heading) and (heading or slot in TRUNK):
                    split = column.split(factor=0.38, align=True)
                    split.alert = bool(bones[slot]) and bones[slot] not in armature.data.bones
                    split.label(text=label.removeprefix(heading).strip())
                    split.prop_search(armature, property_of(slot), armature.data, "bones", text="")
