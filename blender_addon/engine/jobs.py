"""Jobs: generators that yield whenever they would otherwise keep Blender waiting.

A job's steps may yield the share done, a new label, or None to wait a moment, and get the engine's replies by
`yield from ask(...)`. Cancelling closes the generator, so its `finally` blocks run.
"""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import bpy

from ..errors import EngineError, UserError
from ..registration import Part
from .bundle import protocol, wire
from .client import Client, Ticket
from .environment import NOT_SET_UP, engine_python
from .process import EngineProcess
from .settings import preferences

TICK_SECONDS = 0.01
"""How often a waiting job looks for news. It adds half of this to each request's time."""

_WORK_SECONDS = 0.015
"""Blender redraws between two spells of work, which can take longer than they do."""

RequestT = TypeVar("RequestT")
ReplyT = TypeVar("ReplyT")
ResultT = TypeVar("ResultT")


def _launch(avoid_gpu: bool) -> EngineProcess:
    python = engine_python()
    if not python:
        raise EngineError(NOT_SET_UP)
    return EngineProcess(python, "cpu" if avoid_gpu else preferences().device)


client = Client(_launch)

running: list["Job"] = []


@dataclass(frozen=True)
class Request:
    """What `ask` yields. The job answers it with the reply, or by raising `EngineError`."""

    job: wire.job.Job[Any, Any]
    message: protocol.Message
    span: tuple[float, float]
    """The part of the progress bar that this request fills."""


Work = Generator[Request | float | str | None, Any, ResultT]
"""A part of a job, which returns its result to `yield from`."""

Steps = Work[str | None]
"""A whole job. What it returns is shown to the user."""


def ask(
    job: wire.job.Job[RequestT, ReplyT], request: RequestT, span: tuple[float, float] = (0.0, 1.0)
) -> Generator[Request, Any, ReplyT]:
    """The engine's reply, checked: `reply = yield from ask(wire.engine.WARM, WarmRequest())`."""
    reply = yield Request(job, cast(protocol.Message, request), span)
    try:
        return job.checked_reply(reply)
    except protocol.ProtocolError as error:
        raise EngineError(str(error)) from error


class Job:
    def __init__(
        self, steps: Steps, label: str, subject: bpy.types.Object | None = None, uses_scene: bool = True
    ) -> None:
        """The job ends if `subject` is deleted or edited and, if it `uses_scene`, at undo or a new file."""
        self.label = label
        self.uses_scene = uses_scene
        self.progress = 0.0
        self.outcome: str | None = None
        self.error: str | None = None
        self.cancelled = False
        self._steps = steps
        self._subject = subject
        self._waiting: tuple[Ticket, Request] | None = None
        if not running and client.process and client.process.python != engine_python():
            client.stop()  # Another Blender has replaced or removed the libraries that it runs on.
        running.append(self)

    @property
    def done(self) -> bool:
        return self not in running

    def advance(self) -> bool:
        """Whether there is more to do at once, after working for a moment."""
        deadline = time.monotonic() + _WORK_SECONDS
        try:
            while not self.done and self._step():
                if time.monotonic() > deadline:
                    return True
        except StopIteration as stop:
            self.outcome = stop.value
            self._end()
        except (UserError, OSError) as error:
            self._end(str(error))
        except ReferenceError:
            self._end("Something that the job was using has been deleted. Run it again.")
        except BaseException:
            self.cancel()
            raise
        return False

    def wait(self) -> None:
        """Block until the job is done. For scripts only."""
        try:
            while not self.done:
                has_more = self.advance()
                if not has_more and not self.done:
                    client.wait(TICK_SECONDS)
        finally:
            self.cancel()

    def in_background(self, then: Callable[["Job"], None] | None = None) -> "Job":
        """This job, now advanced by a timer. `then` is called with it however it ends."""

        def tick() -> float | None:
            self.advance()
            redraw_sidebars()
            if not self.done:
                return TICK_SECONDS
            if then:
                then(self)
            return None

        bpy.app.timers.register(tick, persistent=True)
        return self

    def cancel(self) -> None:
        if not self.done:
            self.cancelled = True
            self._end()

    def _end(self, error: str | None = None) -> None:
        self.error = error
        running.remove(self)
        if self._waiting:
            ticket, _ = self._waiting
            client.cancel(ticket)
        self._steps.close()

    def _check_subject(self) -> None:
        if self._subject is None:
            return
        try:
            is_in_a_scene = bool(self._subject.users_scene)
        except ReferenceError:
            is_in_a_scene = False
        if not is_in_a_scene:
            raise UserError("The character was deleted while Motionwright was working on it.")
        if self._subject.mode == "EDIT":
            raise UserError("The character is in Edit Mode. Leave Edit Mode and try again.")

    def _step(self) -> bool:
        """Whether another step can follow at once, after running the generator to its next yield."""
        answer: protocol.Message | EngineError | None = None
        if self._waiting:
            ticket, request = self._waiting
            client.poll()
            start, end = request.span
            self.progress = start + (end - start) * ticket.progress
            if ticket.answer is None:
                return False
            answer = ticket.answer
            self._waiting = None
        self._check_subject()
        step = self._steps.throw(answer) if isinstance(answer, EngineError) else self._steps.send(answer)
        if isinstance(step, Request):
            self._waiting = client.submit(step.job.name, step.message), step
        elif isinstance(step, str):
            self.label = step
        elif step is not None:
            self.progress = step
        return step is not None


_drawn_bars: list[tuple[str, int]] = []
"""Each job's label and percentage at the last redraw."""


def redraw_sidebars() -> None:
    """Only when a progress bar would look different. The Timeline's marks follow when the jobs are done."""
    bars = [(job.label, round(job.progress * 100)) for job in running]
    if bars and bars == _drawn_bars:
        return
    _drawn_bars[:] = bars
    whole_areas = ("PREFERENCES",) if bars else ("PREFERENCES", "DOPESHEET_EDITOR")
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.type == "UI" or area.type in whole_areas:
                    region.tag_redraw()


def _cancel_scene_jobs(*_: object) -> None:
    """Undo and loading free the data that a job holds, and touching it afterwards would crash Blender."""
    for job in list(running):
        if job.uses_scene:
            job.cancel()


def cancel_all() -> None:
    for job in list(running):
        job.cancel()


_FREEING_DATA = (bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre, bpy.app.handlers.load_pre)

PART = Part(
    handlers=[(event, _cancel_scene_jobs) for event in _FREEING_DATA], on_removal=[client.stop, cancel_all]
)
