"""The "Set up engine" button and the controls around it."""

import sys
from pathlib import Path

import bpy

from ..buttons import Button
from ..preferences import preferences
from ..registration import Part
from . import status
from .installer import install, log_file
from .jobs import Job, Steps, running

LABEL = "Set up engine"


def _set_up(wheels: Path | None) -> Steps:
    yield from install(preferences().device, wheels)
    status.restart()
    return "The engine is set up."


def _wheels() -> Path | None:
    folder = preferences().wheels
    return Path(bpy.path.abspath(folder)) if folder else None


def _finished(job: Job) -> None:
    status.show_error(job.error)
    if job.outcome:
        status.warm_up()


class SetUp(Button):
    """Install PyTorch in a private folder, once. Blender's own Python is left as it is"""

    bl_idname, bl_label, bl_options = "motionwright.set_up", LABEL, set()
    needs_character = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        wheels = _wheels()
        if running:
            return "Wait for the running job, or cancel it."
        if wheels and not any(wheels.glob("*.whl")):
            return f"There are no wheels in {wheels}. Choose another folder, or clear the field to download."
        if not wheels and not bpy.app.online_access:
            return "Allow Online Access in Preferences > System > Network, or choose a folder of wheels."
        return None

    def execute(self, context: bpy.types.Context) -> set[str]:
        # It takes minutes and touches no scene, so it is not modal: no stray Esc or undo ends it.
        job = Job(_set_up(_wheels()), LABEL, uses_scene=False)
        status.show_error(None)
        if self.options.is_invoke and not bpy.app.background:
            job.in_background(_finished)
            return {"FINISHED"}
        job.wait()
        self.report({"ERROR" if job.error else "INFO"}, job.error or job.outcome)
        return {"CANCELLED" if job.error else "FINISHED"}


def draw_set_up(layout: bpy.types.UILayout, context: bpy.types.Context, again: bool = False) -> None:
    if not bpy.app.online_access and not _wheels():
        box = layout.box()
        box.label(text="Blender is offline", icon="INTERNET_OFFLINE")
        box.prop(context.preferences.system, "use_online_access")
    row = layout.row()
    row.scale_y = 1 if again else 1.5
    row.operator("motionwright.set_up", text="Set up again" if again else LABEL, icon="IMPORT")
    header, body = layout.panel("motionwright_offline", default_closed=not preferences().wheels)
    header.label(text="Without internet")
    if body:
        body.label(text=f"Folder of wheels for Python {sys.version_info.major}.{sys.version_info.minor}")
        body.prop(preferences(), "wheels", text="")
    if log_file().exists():
        layout.operator("wm.path_open", text="Open the log", icon="TEXT").filepath = str(log_file())


PART = Part([SetUp])
