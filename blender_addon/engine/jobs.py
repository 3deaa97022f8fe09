"""Jobs: generators that yield whenever they would otherwise keep Blender waiting.

A job's steps may yield a `Request` (answered with the reply, or by raising `EngineError`), the share done,
a new label, or None to wait a moment. Cancelling closes the generator, so its `finally` blocks run.
"""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import bpy

from ..errors import EngineError, UserError
from ..messages import Message
from ..preferences import preferences
from ..registration import Part
from .bundle import wire
from .client import Client, Ticket
from .environment import NOT_SET_UP, engine_python
from .process import EngineProcess

TICK_SECONDS = 0.01
_WORK_SECONDS = 0.015
"""Blender redraws between two spells of work, which can take longer than they do."""


def _launch() -> EngineProcess:
    python = engine_python()
    if not python:
        raise EngineError(NOT_SET_UP)
    return EngineProcess(python, preferences().device)


client = Client(_launch)


@dataclass(frozen=True)
class Request:
    job: str
    message: Message
    span: tuple[float, float] = (0.0, 1.0)
    """The part of the progress bar that this request fills."""


RequestT = TypeVar("RequestT")
ReplyT = TypeVar("ReplyT")


def ask(
    job: wire.job.Job[RequestT, ReplyT], request: RequestT, span: tuple[float, float] = (0.0, 1.0)
) -> Generator[Request, Any, ReplyT]:
    """The engine's reply, checked: `reply = yield from ask(wire.engine.WARM, WarmRequest())`."""
    reply = yield Request(job.name, cast(Message, request), span)
    try:
        return job.checked_reply(reply)
    except wire.protocol.ProtocolError as error:
        raise EngineError(str(error)) from error


ResultT = TypeVar("ResultT")

Work = Generator[Request | float | str | None, Any, ResultT]
"""A part of a job, which returns its result to `yield from`."""

Steps = Work[str | None]
"""A whole job. What it returns is shown to the user."""

running: list["Job"] = []


class Job:
    def __init__(
        self, steps: Steps, label: str, subject: bpy.types.Object | None = None, uses_scene: bool = True
    ) -> None:
        """The job ends if `subject` is deleted or edited and, if it `uses_scene`, at undo or a new file."""
        self.label, self.progress, self.uses_scene = label, 0.0, uses_scene
        self.outcome: str | None = None
        self.error: str | None = None
        self.cancelled = False
        self._steps, self._subject = steps, subject
        self._waiting: tuple[Ticket, Request] | None = None
        running.append(self)

    @property
    def done(self) -> bool:
        return self not in running

    def advance(self) -> bool:
        """Work for a moment. Returns whether there is more to do at once."""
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
                if not self.advance() and not self.done:
                    client.wait(TICK_SECONDS)
        finally:
            self.cancel()

    def in_background(self, then: Callable[["Job"], None] | None = None) -> "Job":
        """Advance from a timer, and call `then` with the job however it ends."""

        def tick() -> float | None:
            self.advance()
            redraw_sidebars()
            if self.done and then:
                then(self)
            return None if self.done else TICK_SECONDS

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
            client.cancel(self._waiting[0])
        self._steps.close()

    def _check_subject(self) -> None:
        try:
            present = self._subject is None or bool(self._subject.users_scene)
        except ReferenceError:
            present = False
        if not present:
            raise UserError("The character was deleted while Motionwright was working on it.")
        if self._subject and self._subject.mode == "EDIT":
            raise UserError("The character is in Edit Mode. Leave Edit Mode and try again.")

    def _step(self) -> bool:
        answer: Message | EngineError | None = None
        if self._waiting:
            ticket, request = self._waiting
            client.poll()
            self.progress = request.span[0] + (request.span[1] - request.span[0]) * ticket.progress
            if ticket.answer is None:
                return False
            answer, self._waiting = ticket.answer, None
        self._check_subject()
        step = self._steps.throw(answer) if isinstance(answer, EngineError) else self._steps.send(answer)
        if isinstance(step, Request):
            self._waiting = client.submit(step.job, step.message), step
        elif isinstance(step, str):
            self.label = step
        elif step is not None:
            self.progress = step
        return step is not None


_drawn: list[tuple[str, int]] = []


def redraw_sidebars() -> None:
    """Only when a progress bar would look different. The Timeline's marks follow when the jobs are done."""
    bars = [(job.label, round(job.progress * 100)) for job in running]
    if bars != _drawn or not bars:
        _drawn[:] = bars
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                for region in area.regions:
                    if (
                        region.type == "UI"
                        or area.type == "PREFERENCES"
                        or (area.type == "DOPESHEET_EDITOR" and not bars)
                    ):
                        region.tag_redraw()


def _drop_scene_jobs(*_: object) -> None:
    """Undo and loading free the data that a job holds, and touching it afterwards would crash Blender."""
    for job in [job for job in running if job.uses_scene]:
        job.cancel()


def cancel_all() -> None:
    for job in list(running):
        job.cancel()


_FREEING_DATA = (bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre, bpy.app.handlers.load_pre)
PART = Part(
    handlers=[(event, _drop_scene_jobs) for event in _FREEING_DATA], on_removal=[client.stop, cancel_all]
)
