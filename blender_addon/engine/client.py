"""Requests to the engine, which starts on demand, stays warm and is replaced when it dies or hangs."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import EngineError
from ..messages import Message
from .bundle import protocol
from .process import EngineProcess

SILENCE_SECONDS = 60.0
"""A working engine sends a message a second; this allows for a slow disk and a virus scanner."""
CANCEL_SECONDS = 10.0
"""How long a cancelled job may keep later ones waiting."""


@dataclass(eq=False)
class Ticket:
    id: int
    frame: list[memoryview]
    sent: bool = False
    cancelled_at: float | None = None
    progress: float = 0.0
    answer: Message | EngineError | None = None


class Client:
    """Nothing happens between calls to `poll`."""

    def __init__(self, launch: Callable[[], EngineProcess]) -> None:
        self._launch = launch
        self.process: EngineProcess | None = None
        self._ids = itertools.count(1)
        self._tickets: dict[int, Ticket] = {}
        self._clock = self._heard = 0.0
        self._polled = time.monotonic()

    def submit(self, job: str, request: Message) -> Ticket:
        number = next(self._ids)
        try:
            ticket = Ticket(number, protocol.pieces({"id": number, "job": job, "request": request}))
        except protocol.ProtocolError as error:
            raise EngineError(str(error)) from error
        if self.process and not self.process.child.running:
            self.stop()
        self.process = self.process or self._launch()
        self._tickets[number], self._heard = ticket, self._clock
        return ticket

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
        # Time in which nobody was listening, or the computer slept, is not held against the engine.
        now = time.monotonic()
        self._clock, self._polled = self._clock + min(now - self._polled, 1), now
        if not self.process or not self._tickets:
            return
        try:
            self._exchange(self.process)
            if self._clock - self._heard > SILENCE_SECONDS:
                raise EngineError("The engine stopped answering. Try again: it restarts by itself.")
            if self._stuck():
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
        for ticket in self._tickets.values():
            ticket.answer = why or EngineError("The engine was stopped. Try again: it restarts by itself.")
        self._tickets.clear()
        if self.process:
            self.process.stop()
            self.process = None

    def _exchange(self, process: EngineProcess) -> None:
        for ticket in self._tickets.values():
            if process.connection and process.welcomed and not ticket.sent:
                process.connection.send(ticket.frame)
                ticket.sent = True
        for message in process.messages():
            self._heard = self._clock
            if "id" in message:
                self._deliver(message)

    def _deliver(self, message: Message) -> None:
        if "progress" in message:
            self._tickets[message["id"]].progress = message["progress"]
            return
        print(message.get("traceback", ""), end="")
        answer = message["reply"] if "reply" in message else EngineError(message["error"])
        self._tickets.pop(message["id"]).answer = answer

    def _stuck(self) -> bool:
        return any(
            ticket.cancelled_at is not None and self._clock - ticket.cancelled_at > CANCEL_SECONDS
            for ticket in self._tickets.values()
        )

    def _replace(self) -> None:
        """Hand the requests that wait behind a stuck one to a new engine."""
        waiting = {number: ticket for number, ticket in self._tickets.items() if ticket.cancelled_at is None}
        self._tickets = {}
        self.stop()
        self._tickets, self._heard = waiting, self._clock
        for ticket in waiting.values():
            ticket.sent = False
        self.process = self._launch()
