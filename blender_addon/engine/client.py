"""Requests to the engine, which starts on demand, stays warm and is replaced when it dies or hangs."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import EngineError
from .bundle import protocol
from .process import EngineProcess

SILENCE_SECONDS = 60.0
"""A working engine sends a message a second; this allows for a slow disk and a virus scanner."""

CANCEL_SECONDS = 10.0
"""How long a cancelled job may keep later ones waiting."""

_LONGEST_TICK_SECONDS = 1.0
"""Longer gaps between polls, when nobody was listening or the computer slept, are not held against the engine."""


@dataclass(eq=False)
class Ticket:
    """One request, from its submission to its answer."""

    id: int
    frame: list[memoryview]
    sent: bool = False
    cancelled_at: float | None = None
    progress: float = 0.0
    answer: protocol.Message | EngineError | None = None


class Client:
    """Nothing happens between calls to `poll`."""

    def __init__(self, launch: Callable[[bool], EngineProcess]) -> None:
        """`launch` starts an engine, and is told whether that must keep off the GPU."""
        self.process: EngineProcess | None = None
        self.has_replied = False
        """Whether the present process has done a job, and so is known to work."""
        self.avoids_gpu = False
        """Set once an engine that was free to use a GPU has crashed: a driver's faults end the whole process."""
        self._launch = launch
        self._ids = itertools.count(1)
        self._tickets: dict[int, Ticket] = {}
        self._clock = 0.0
        """Seconds spent listening for the engine."""
        self._heard_at = 0.0
        self._last_poll = time.monotonic()

    def submit(self, job: str, request: protocol.Message) -> Ticket:
        """The ticket of a new request, which later polls send."""
        number = next(self._ids)
        try:
            frame = protocol.pieces({"id": number, "job": job, "request": request})
        except protocol.ProtocolError as error:
            raise EngineError(str(error)) from error
        if self.process and not self.process.child.running:
            self.stop()
        if not self.process:
            self.process = self._launch(self.avoids_gpu)
        self._tickets[number] = Ticket(number, frame)
        self._heard_at = self._clock
        return self._tickets[number]

    def cancel(self, ticket: Ticket) -> None:
        """Whatever the engine still says of this request is dropped."""
        if ticket.id not in self._tickets:
            return
        if ticket.sent and self.process and self.process.connection:
            ticket.cancelled_at = self._clock
            self.process.connection.send(protocol.pieces({"cancel": ticket.id}))
            self.poll()
        else:
            del self._tickets[ticket.id]

    def poll(self) -> None:
        """Move every request along as far as it goes without waiting."""
        now = time.monotonic()
        self._clock += min(now - self._last_poll, _LONGEST_TICK_SECONDS)
        self._last_poll = now
        if not self.process or not self._tickets:
            return
        try:
            self._exchange(self.process)
            if self._clock - self._heard_at > SILENCE_SECONDS:
                raise EngineError("The engine stopped answering. Try again: it restarts by itself.")
            if self._is_stuck():
                self._replace()
        except EngineError as error:
            self.stop(error)

    def wait(self, seconds: float) -> None:
        """Sleep until there may be news. For scripts only."""
        if self.process and self._tickets:
            self.process.wait(seconds)
        else:
            time.sleep(seconds)

    def stop(self, why: EngineError | None = None) -> None:
        """End the engine's process, and answer every open request with an error."""
        for ticket in self._tickets.values():
            ticket.answer = why or EngineError("The engine was stopped. Try again: it restarts by itself.")
        self._tickets.clear()
        self.has_replied = False
        if self.process:
            self.process.stop()
            self.process = None

    def _exchange(self, process: EngineProcess) -> None:
        for ticket in self._tickets.values():
            if process.connection and process.welcomed and not ticket.sent:
                process.connection.send(ticket.frame)
                ticket.sent = True
        try:
            for message in process.messages():
                self._heard_at = self._clock
                if "id" in message:
                    self._deliver(message)
        except EngineError:
            if process.device == "cpu" or not process.child.crashed:
                raise
            self.avoids_gpu = True
            self._replace()

    def _deliver(self, message: protocol.Message) -> None:
        if "progress" in message:
            self._tickets[message["id"]].progress = message["progress"]
            return
        ticket = self._tickets.pop(message["id"])
        if "reply" in message:
            ticket.answer = message["reply"]
            self.has_replied = True
        else:
            ticket.answer = EngineError(message["error"])
            print(message.get("traceback", ""), end="")

    def _is_stuck(self) -> bool:
        """Whether the engine has gone on with a cancelled request for too long."""
        return any(
            ticket.cancelled_at is not None and self._clock - ticket.cancelled_at > CANCEL_SECONDS
            for ticket in self._tickets.values()
        )

    def _replace(self) -> None:
        """Hand the requests that are still wanted to a new engine."""
        wanted = {number: ticket for number, ticket in self._tickets.items() if ticket.cancelled_at is None}
        self._tickets = {}
        self.stop()
        for ticket in wanted.values():
            ticket.sent = False
        self._tickets = wanted
        self._heard_at = self._clock
        self.process = self._launch(self.avoids_gpu)
