"""The Batch panel."""

import bpy

from ..sidebar import ClosedPanel, paragraph
from . import report
from .export_actions import ExportActions
from .operators import GenerateList, Retarget, RetargetActions

_MOST_SHOWN = 8
"""Problems, and notes likewise. More would push the panels below out of the sidebar."""

_ICONS = {Retarget: "FILE_FOLDER", RetargetActions: "ACTION", GenerateList: "TEXT"}


class BatchPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_batch"
    bl_label = "Batch"
    bl_order = 40

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        for operator, icon in _ICONS.items():
            column.operator(operator.bl_idname, text=f"{operator.bl_label}…", icon=icon)
        column.separator()
        export = column.operator(ExportActions.bl_idname, text="Export Actions…", icon="EXPORT")
        export.directory = context.scene.motionwright_folder
        column.prop(context.scene, "motionwright_folder", text="", placeholder="Export folder")
        self._draw_lines(context, report.problems, "ERROR")
        self._draw_lines(context, report.notes, "INFO")

    def _draw_lines(self, context: bpy.types.Context, lines: list[str], icon: str) -> None:
        if not lines:
            return
        box = self.layout.box()
        for line in lines[:_MOST_SHOWN]:
            paragraph(box, context, line, icon)
        if len(lines) > _MOST_SHOWN:
            paragraph(box, context, f"The Info editor has all {len(lines)}.")
