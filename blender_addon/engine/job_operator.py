"""The base of operators that run a job: blocking from a script, modal with progress and Esc from the UI."""

import bpy

from ..buttons import Button, character_of
from ..registration import Part
from . import status
from .environment import NOT_SET_UP, engine_python
from .jobs import TICK_SECONDS, Job, Steps, client, redraw_sidebars

_BUSY = "Motionwright is busy. Wait for it, or press Esc to cancel the running job."

_timers: list[bpy.types.Timer] = []
"""Those of the operators that are running."""


def was_clicked(operator: bpy.types.Operator) -> bool:
    """Whether a user started it in a window, which must stay responsive. A script waits for its result."""
    return operator.options.is_invoke and not bpy.app.background


class JobOperator(Button):
    """Subclasses write `steps`, and may add an `invoke` that opens a dialog or the file browser.

    Read the context before the first yield, and change the scene only after the last thing that can fail.
    """

    # Without REGISTER there is no redo panel, which would run the job again and block.
    bl_options = {"UNDO"}

    keeps_partial_work = False
    """Whether a job that is stopped half-way leaves changes, which then need an undo step."""

    _current: Job | None = None
    """The last job that any of these operators started."""

    _timer: bpy.types.Timer | None = None

    def steps(self, context: bpy.types.Context) -> Steps:
        raise NotImplementedError

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str | None:
        return super().lacking(context) if engine_python() else NOT_SET_UP

    def execute(self, context: bpy.types.Context) -> set[str]:
        # Not in `poll`: a button that greys under the pointer stays grey until the pointer leaves it.
        if JobOperator._current and not JobOperator._current.done:
            self.report({"ERROR"}, _BUSY)
            return {"CANCELLED"}
        self._job = Job(self.steps(context), self.bl_label, character_of(context))
        JobOperator._current = self._job
        self._avoided_gpu = client.avoids_gpu
        status.show_error(None)
        if was_clicked(self):
            self._job.advance()
        else:
            self._job.wait()
        if self._job.done:
            return self._conclude()
        self._timer = context.window_manager.event_timer_add(TICK_SECONDS, window=context.window)
        _timers.append(self._timer)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        is_escape = event.type == "ESC" and event.value == "PRESS"
        if event.type != "TIMER" and not is_escape:
            return {"PASS_THROUGH"}
        try:
            if is_escape:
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
        self._timer = None

    def _conclude(self) -> set[str]:
        """The operator's result, once the job's outcome is reported."""
        job = self._job
        if client.avoids_gpu and not self._avoided_gpu:
            self.report({"WARNING"}, status.AFTER_CRASH)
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
