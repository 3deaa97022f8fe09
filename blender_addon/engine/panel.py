"""The top of the sidebar: set-up until that is done, then the engine's state, progress and the last error."""

from functools import cache

import bpy

from ..buttons import Button
from ..registration import Part
from ..sidebar import SidebarPanel, paragraph
from .environment import engine_python, ready_packages
from .jobs import cancel_all, client, running
from .setup import draw_set_up
from .status import shown, warm_up

_ABOUT_SET_UP = (
    "Set-up downloads PyTorch once: about 0.3 GB, or 3 GB for an NVIDIA card. After that it is all offline."
)
_DEVICES = {"cpu": "CPU", "cuda": "NVIDIA GPU", "mps": "Apple GPU"}


class Cancel(Button):
    """Stop what Motionwright is doing"""

    bl_idname, bl_label, bl_options = "motionwright.cancel", "Cancel", {"INTERNAL"}
    needs_character = False

    def act(self, context: bpy.types.Context) -> None:
        cancel_all()


def draw_engine(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    if running:
        row = layout.row(align=True)
        row.progress(factor=running[-1].progress, text=running[-1].label)
        row.operator("motionwright.cancel", text="", icon="X")
    elif not engine_python():
        paragraph(layout, context, _ABOUT_SET_UP)
        draw_set_up(layout, context)
    elif client.process and client.process.child.running:
        where = f" ({_DEVICES[shown.device]})" if shown.device else ""
        layout.label(text=f"Engine ready{where}", icon="CHECKMARK")
    else:
        layout.label(text="Engine starts when needed", icon="INFO")
    if shown.error:
        paragraph(layout.box(), context, shown.error, icon="ERROR")


def draw_engine_preferences(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    draw_engine(layout, context)
    if ready_packages() and not running:
        draw_set_up(layout, context, again=True)


class EnginePanel(SidebarPanel, bpy.types.Panel):
    # It keeps its header: Blender would put a tab that opens without one ahead of its own Item tab.
    bl_idname, bl_label = "MOTIONWRIGHT_PT_engine", "Motionwright"

    def draw(self, context: bpy.types.Context) -> None:
        draw_engine(self.layout, context)
        _warm_once()


def _warm() -> None:
    warm_up()


@cache
def _warm_once() -> None:
    """Opening the tab is the sign that the engine is wanted. A draw may not start it, so a timer does."""
    bpy.app.timers.register(_warm, persistent=True)


PART = Part([Cancel, EnginePanel])
