"""One client's connection: its secret is checked, its requests are queued and its answers are sent."""

import hmac
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from ..wire.protocol import CHUNK_BYTES, MAX_BYTES, Inbox, Message, ProtocolError, encode

GREETING_BYTES = 1024
"""Until it has given the secret, a client may make the server hold only this much."""

GREETING_SECONDS = 10
"""A client that stays silent for longer loses its connection, and frees two threads."""

HEARTBEAT_SECONDS = 1
"""While it owes an answer the server is never silent for longer, so that a client can tell slow from dead."""


@dataclass(frozen=True, eq=False)
class Task:
    """A request that waits for the engine, or is running."""

    session: "Session"
    id: int
    job: str
    request: Message


class Session:
    """Reads and writes on threads of its own, so neither a long job nor a slow client holds up the other."""

    def __init__(self, connection: socket.socket, secret: str, submit: Callable[[Task], None]) -> None:
        self._connection = connection
        self._secret = secret
        self._submit = submit
        self._inbox = Inbox()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        """Frames to send, and None to hang up."""
        self._lock = threading.Lock()
        self._wanted: dict[int, Task] = {}
        """The tasks, by id, that are neither answered nor cancelled."""
        self._running: int | None = None
        for loop in (self._read, self._write):
            threading.Thread(target=loop, daemon=True).start()

    def send(self, message: Message) -> None:
        self._outbox.put(encode(message))

    def wants(self, task: Task) -> bool:
        """False once the client has cancelled the task or gone."""
        return self._wanted.get(task.id) is task

    def begin(self, task: Task) -> bool:
        """Whether the task is still wanted. If so, it counts as running until `finish`."""
        with self._lock:
            self._running = task.id if self.wants(task) else None
            return self._running is not None

    def finish(self, task: Task, answer: Message) -> None:
        frame = encode({"id": task.id, **answer})
        with self._lock:
            self._wanted.pop(task.id, None)
            self._running = None
        self._outbox.put(frame)

    def _receive(self, limit: int) -> Message:
        """The client's next message, of up to `limit` bytes. Waits for it."""
        while (message := self._inbox.take(limit)) is None:
            data = self._connection.recv(min(limit, CHUNK_BYTES))
            if not data:
                raise ConnectionError
            self._inbox.feed(data)
        return message

    def _greet(self) -> None:
        self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection.settimeout(GREETING_SECONDS)
        offered = self._receive(GREETING_BYTES).get("secret")
        # `ascii` makes comparable text of any value at all.
        if not hmac.compare_digest(ascii(offered), ascii(self._secret)):
            raise ProtocolError(
                "The engine refused the connection: wrong secret. Use the one it started with."
            )
        self._connection.settimeout(None)
        self.send({"welcome": True})

    def _cancel(self, number: int) -> None:
        was_wanted = self._wanted.pop(number, None) is not None
        # A running task answers when it stops, which tells the client that it is not stuck.
        if was_wanted and number != self._running:
            self.send({"id": number, "error": "Cancelled."})

    def _queue(self, task: Task) -> None:
        if task.id in self._wanted or task.id == self._running:
            raise ProtocolError(f"The request id {task.id} is still in use.")
        self._wanted[task.id] = task
        self._submit(task)

    def _handle(self, message: Message) -> None:
        with self._lock:
            match message:
                case {"cancel": int(number)}:
                    self._cancel(number)
                case {"id": int(number), "job": str(job), "request": dict(request)}:
                    self._queue(Task(self, number, job, request))
                case _:
                    raise ProtocolError("A message is neither a request nor a cancellation.")

    def _read(self) -> None:
        try:
            self._greet()
            while True:
                self._handle(self._receive(MAX_BYTES))
        except ProtocolError as error:
            self.send({"error": str(error)})
        except OSError:
            pass
        finally:
            self._wanted.clear()
            self._outbox.put(None)

    def _next_frame(self) -> bytes | None:
        """What to send next: a queued frame, a heartbeat or nothing. None once the session is over."""
        try:
            return self._outbox.get(timeout=HEARTBEAT_SECONDS)
        except Empty:
            return encode({}) if self._wanted else b""

    def _write(self) -> None:
        with self._connection, suppress(OSError):
            while (frame := self._next_frame()) is not None:
                self._connection.sendall(frame)
