"""The Batch panel."""

import bpy

from ..sidebar import ClosedPanel, paragraph
from .export_actions import ExportActions
from .operators import GenerateList, Retarget, RetargetActions
from .run import problems

_MOST_SHOWN = 8


class BatchPanel(ClosedPanel, bpy.types.Panel):
    bl_idname, bl_label, bl_order = "MOTIONWRIGHT_PT_batch", "Batch", 40

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        for operator, icon in (
            (Retarget, "FILE_FOLDER"),
            (RetargetActions, "ACTION"),
            (GenerateList, "TEXT"),
        ):
            column.operator(operator.bl_idname, text=f"{operator.bl_label}…", icon=icon)
        column.separator()
        column.operator(
            ExportActions.bl_idname, text="Export Actions…", icon="EXPORT"
        ).directory = context.scene.motionwright_folder
        column.prop(context.scene, "motionwright_folder", text="", placeholder="Export folder")
        if problems:
            box = self.layout.box()
            for problem in problems[:_MOST_SHOWN]:
                paragraph(box, context, problem, "ERROR")
            if len(problems) > _MOST_SHOWN:
                paragraph(box, context, f"The Info editor has all {len(problems)}.")
