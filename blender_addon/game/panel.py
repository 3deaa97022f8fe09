"""The Game Set panel."""

from typing import Any

import bpy

from ..batch.panel import BatchPanel
from ..sidebar import ClosedPanel
from .moves import MoveRow
from .operators import AddMove, Locomotion, MakeSet, OpenSet, RemoveMove, SaveSet, ShiftMove

_ROWS_SHOWN = 5


class MoveList(bpy.types.UIList):
    bl_idname = "MOTIONWRIGHT_UL_moves"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        item: MoveRow,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        layout.prop(
            item, "prompt", text="", emboss=False, icon_value=layout.enum_item_icon(item, "kind", item.kind)
        )


class GameSetPanel(ClosedPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_game_set"
    bl_label = "Game Set"
    bl_parent_id = BatchPanel.bl_idname

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.motionwright_move_set
        layout.operator(Locomotion.bl_idname, text="Locomotion Set…", icon="EMPTY_ARROWS")
        row = layout.row()
        row.template_list(MoveList.bl_idname, "", settings, "moves", settings, "index", rows=_ROWS_SHOWN)
        buttons = row.column(align=True)
        buttons.operator(AddMove.bl_idname, text="", icon="ADD")
        buttons.operator(RemoveMove.bl_idname, text="", icon="REMOVE")
        buttons.operator(ShiftMove.bl_idname, text="", icon="TRIA_UP").step = -1
        buttons.operator(ShiftMove.bl_idname, text="", icon="TRIA_DOWN").step = 1
        buttons.operator(OpenSet.bl_idname, text="", icon="FILE_FOLDER")
        buttons.operator(SaveSet.bl_idname, text="", icon="FILE_TICK")
        if move := settings.chosen:
            _draw_move(layout.column(), move)
            row = layout.row(align=True)
            one = row.row(align=True)
            one.enabled = bool(move.prompt.strip())
            one.operator(MakeSet.bl_idname, text="Make This").move = move.label
            row.operator(MakeSet.bl_idname, text="Make All…")


def _draw_move(layout: bpy.types.UILayout, move: MoveRow) -> None:
    layout.prop(move, "prompt", text="", placeholder="What should it do?")
    row = layout.row(align=True)
    row.prop(move, "kind", text="")
    row.prop(move, "clip_name", text="", placeholder="Name")
    row = layout.row(align=True)
    if move.kind == "gait":
        row.prop(move, "speed", text="m/s" if move.speed else "Own speed")
    else:
        row.prop(move, "seconds", text="Seconds" if move.seconds else "Auto length")
    row.prop(move, "seed")
    layout.prop(move, "joins" if move.kind in ("gait", "idle") else "mirror")
    layout.prop_search(move, "prop", bpy.context.scene, "objects")
