"""The base of operators that run a job: blocking from a script, modal with progress and Esc from the UI."""

import bpy

from ..buttons import Button, character_of
from ..registration import Part
from . import status
from .environment import NOT_SET_UP, engine_python
from .jobs import TICK_SECONDS, Job, Steps, redraw_sidebars

_timers: list[bpy.types.Timer] = []


class JobOperator(Button):
    """Subclasses write `steps`, and may add an `invoke` that opens a dialog or the file browser.

    Read the context before the first yield, and change the scene only after the last thing that can fail.
    """

    # Without REGISTER there is no redo panel, which would run the job again and block.
    bl_options = {"UNDO"}

    keeps_partial_work = False
    """Whether a job that is stopped half-way leaves changes, which then need an undo step."""

    _current: Job | None = None
    _timer: bpy.types.Timer | None = None

    def steps(self, context: bpy.types.Context) -> Steps:
        raise NotImplementedError

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str | None:
        return super().lacking(context) if engine_python() else NOT_SET_UP

    def execute(self, context: bpy.types.Context) -> set[str]:
        # Not in `poll`: a button that greys under the pointer stays grey until the pointer leaves it.
        if JobOperator._current and not JobOperator._current.done:
            self.report(
                {"ERROR"}, "Motionwright is busy. Wait for it, or press Esc to cancel the running job."
            )
            return {"CANCELLED"}
        self._job = JobOperator._current = Job(self.steps(context), self.bl_label, character_of(context))
        status.show_error(None)
        if bpy.app.background or not self.options.is_invoke:
            self._job.wait()
        else:
            self._job.advance()
        if self._job.done:
            return self._conclude()
        self._timer = context.window_manager.event_timer_add(TICK_SECONDS, window=context.window)
        _timers.append(self._timer)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type != "TIMER" and (event.type, event.value) != ("ESC", "PRESS"):
            return {"PASS_THROUGH"}
        try:
            if event.type == "ESC":
                self._job.cancel()
            self._job.advance()
        finally:
            redraw_sidebars()
            if self._job.done:
                self.cancel(context)
                status.show_error(self._job.error)  # By now the user may be looking elsewhere.
        return self._conclude() if self._job.done else {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this itself when another file opens, and when a dialog is dismissed before any job."""
        if self._timer is None:
            return
        self._job.cancel()
        _timers.remove(self._timer)
        context.window_manager.event_timer_remove(self._timer)

    def _conclude(self) -> set[str]:
        job = self._job
        if job.error:
            self.report({"ERROR"}, job.error)
        elif job.cancelled or job.outcome:
            self.report({"INFO"}, job.outcome or "Cancelled.")
        stopped = job.error or job.cancelled
        return {"CANCELLED"} if stopped and not self.keeps_partial_work else {"FINISHED"}


def _remove_timers() -> None:
    """Blender drops a running operator whose class goes without calling its `cancel`."""
    while _timers:
        bpy.context.window_manager.event_timer_remove(_timers.pop())


PART = Part(on_removal=[_remove_timers])
