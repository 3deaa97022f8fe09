"""The top of the sidebar: set-up until that is done, then the engine's state, progress and the last error."""

import sys
from functools import cache

import bpy

from ..buttons import Button
from ..registration import Part
from ..sidebar import SidebarPanel, paragraph
from . import storage
from .environment import engine_python
from .jobs import cancel_all, client, running
from .settings import preferences, wheels_folder
from .setup import housekeeping, languages
from .setup.operators import DownloadLanguages, RemoveEngine, RemoveLanguages, SetUp
from .status import AFTER_CRASH, shown, warm_up

_ABOUT_SET_UP = (
    "Set-up downloads PyTorch once: about 0.3 GB, or 3 GB for an NVIDIA card. After that it is all offline."
)

_DEVICE_NAMES = {"cpu": "CPU", "cuda": "NVIDIA GPU", "mps": "Apple GPU"}

_LARGE_BUTTON = 1.5
"""The height, in rows, of the one button that a new user must press."""


class Cancel(Button):
    """Stop what Motionwright is doing"""

    bl_idname = "motionwright.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}
    needs_character = False

    def act(self, context: bpy.types.Context) -> None:
        cancel_all()


def _draw_set_up(layout: bpy.types.UILayout, context: bpy.types.Context, again: bool = False) -> None:
    if not bpy.app.online_access and not wheels_folder():
        box = layout.box()
        box.label(text="Blender is offline", icon="INTERNET_OFFLINE")
        if bpy.app.online_access_override:
            box.label(text="It was started with --offline-mode")
        else:
            box.prop(context.preferences.system, "use_online_access")
    row = layout.row()
    row.scale_y = 1 if again else _LARGE_BUTTON
    row.operator(SetUp.bl_idname, text="Set up again" if again else SetUp.bl_label, icon="IMPORT")
    header, body = layout.panel("motionwright_offline", default_closed=not wheels_folder())
    header.label(text="Without internet")
    if body:
        body.label(text=f"Folder of wheels for Python {sys.version_info.major}.{sys.version_info.minor}")
        body.prop(preferences(), "wheels", text="")
    if storage.log_file().exists():
        layout.operator("wm.path_open", text="Open the log", icon="TEXT").filepath = str(storage.log_file())


def _draw_state(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    device = "cpu" if client.avoids_gpu else shown.device
    if client.has_replied and client.process and client.process.child.running:
        where = f" ({_DEVICE_NAMES[device]})" if device else ""
        layout.label(text=f"Engine ready{where}", icon="CHECKMARK")
    else:
        layout.label(text="Engine starts when needed", icon="INFO")
    for note in [AFTER_CRASH] if client.avoids_gpu else shown.notes:
        paragraph(layout, context, note, icon="INFO")


def _draw_engine(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    if running:
        row = layout.row(align=True)
        row.progress(factor=running[-1].progress, text=running[-1].label)
        row.operator(Cancel.bl_idname, text="", icon="X")
    elif engine_python():
        _draw_state(layout, context)
    else:
        paragraph(layout, context, _ABOUT_SET_UP)
        _draw_set_up(layout, context)
    if shown.error:
        paragraph(layout.box(), context, shown.error, icon="ERROR")


def _draw_homes(layout: bpy.types.UILayout) -> None:
    """A row for the libraries of each Python, since those of an older Blender outlast it."""
    homes = [home for home in storage.homes_in(storage.root()) if housekeeping.is_occupied(home)]
    if not homes:
        return
    box = layout.box()
    box.label(text="All your Blenders share these libraries. They stay when you uninstall the add-on.")
    for home in homes:
        user = "This Blender" if home == storage.home() else "Other Blenders"
        row = box.split(factor=0.75)
        row.label(text=f"{user}: {home}", translate=False)
        row.operator(RemoveEngine.bl_idname, text="Remove", icon="TRASH").folder = home.name


def draw_engine_preferences(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    _draw_engine(layout, context)
    if running:
        return
    if languages.is_ready():
        layout.operator(RemoveLanguages.bl_idname, icon="TRASH")
    elif engine_python():
        layout.operator(DownloadLanguages.bl_idname, icon="WORLD")
    if storage.ready_packages():
        _draw_set_up(layout, context, again=True)
    _draw_homes(layout)


class EnginePanel(SidebarPanel, bpy.types.Panel):
    # It keeps its header: Blender would put a tab that opens without one ahead of its own Item tab.
    bl_idname = "MOTIONWRIGHT_PT_engine"
    bl_label = "Motionwright"

    def draw(self, context: bpy.types.Context) -> None:
        _draw_engine(self.layout, context)
        _warm_once()


def _warm() -> None:
    """A timer's function must return None to run only once."""
    warm_up()


@cache
def _warm_once() -> None:
    """Opening the tab is the sign that the engine is wanted. A draw may not start it, so a timer does."""
    bpy.app.timers.register(_warm, persistent=True)


PART = Part([Cancel, EnginePanel])
