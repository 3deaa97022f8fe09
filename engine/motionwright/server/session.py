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
GREETING_SECONDS = 10
HEARTBEAT_SECONDS = 1


@dataclass(frozen=True, eq=False)
class Task:
    session: "Session"
    id: int
    job: str
    request: Message


class Session:
    """Reads and writes on threads of its own, so neither a long job nor a slow client holds up the other."""

    def __init__(self, connection: socket.socket, secret: str, submit: Callable[[Task], None]) -> None:
        self._connection, self._secret, self._submit = connection, secret, submit
        self._inbox = Inbox()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._wanted: dict[int, Task] = {}
        self._running: int | None = None
        for loop in (self._read, self._write):
            threading.Thread(target=loop, daemon=True).start()

    def send(self, message: Message) -> None:
        self._outbox.put(encode(message))

    def wants(self, task: Task) -> bool:
        """False once the client has cancelled the task or gone."""
        return self._wanted.get(task.id) is task

    def begin(self, task: Task) -> bool:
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
        if not hmac.compare_digest(ascii(offered), ascii(self._secret)):
            raise ProtocolError(
                "The engine refused the connection: wrong secret. Use the one it started with."
            )
        self._connection.settimeout(None)
        self.send({"welcome": True})

    def _handle(self, message: Message) -> None:
        with self._lock:
            match message:
                case {"cancel": int(number)}:
                    # A running task answers when it stops, which tells the client that it is not stuck.
                    if self._wanted.pop(number, None) and number != self._running:
                        self.send({"id": number, "error": "Cancelled."})
                case {"id": int(number), "job": str(job), "request": dict(request)}:
                    if number in self._wanted or number == self._running:
                        raise ProtocolError(f"The request id {number} is still in use.")
                    self._wanted[number] = Task(self, number, job, request)
                    self._submit(self._wanted[number])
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
        try:
            return self._outbox.get(timeout=HEARTBEAT_SECONDS)
        except Empty:
            return encode({}) if self._wanted else b""

    def _write(self) -> None:
        with self._connection, suppress(OSError):
            while (frame := self._next_frame()) is not None:
                self._connection.sendall(frame)
