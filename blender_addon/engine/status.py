"""The top of the sidebar: the engine's state, each running job's progress, and the last error."""

from dataclasses import dataclass

import bpy

from ..sidebar import SidebarPanel, paragraph
from .environment import engine_python
from .jobs import Job, Request, Steps, client, running

_DEVICES = {"cpu": "the processor", "cuda": "the graphics card", "mps": "the Apple GPU"}


@dataclass
class _Shown:
    error: str | None = None
    device: str | None = None


_shown = _Shown()


def show_error(message: str | None) -> None:
    """Keep a message in view until the next job starts."""
    _shown.error = message


def _warming(model: str) -> Steps:
    _shown.device = (yield Request("engine.warm", {"model": model}))["device"]
    return None


def warm_up(model: str = "direct") -> Job | None:
    """Start the engine and load a model ahead of the first click. Does nothing if it is already running."""
    if client.process or running or not engine_python():
        return None
    job = Job(_warming(model), "Starting the engine", uses_scene=False)
    return job.in_background(lambda job: show_error(job.error))


class MOTIONWRIGHT_OT_cancel(bpy.types.Operator):
    """Stop what Motionwright is doing"""

    bl_idname = "motionwright.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        for job in list(running):
            job.cancel()
        return {"FINISHED"}


class MOTIONWRIGHT_PT_status(SidebarPanel, bpy.types.Panel):
    bl_label = "Engine"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: bpy.types.Context) -> None:
        if running:
            row = self.layout.row(align=True)
            row.progress(factor=running[-1].progress, text=running[-1].label)
            row.operator("motionwright.cancel", text="", icon="X")
        elif client.process:
            where = f" on {_DEVICES[_shown.device]}" if _shown.device else ""
            self.layout.label(text=f"Engine ready{where}", icon="CHECKMARK")
        else:
            self.layout.label(text="Engine starts when needed", icon="INFO")
        if _shown.error:
            paragraph(self.layout.box(), context, _shown.error, icon="ERROR")


register, unregister = bpy.utils.register_classes_factory((MOTIONWRIGHT_OT_cancel, MOTIONWRIGHT_PT_status))
