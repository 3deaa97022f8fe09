"""A socket to the engine on which no call blocks."""

import select
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from ..messages import Message
from .bundle import protocol

CHUNKS_A_POLL = 8
"""Keeps one exchange to a few milliseconds however large the message."""


class Connection:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((protocol.HOST, port), timeout=5)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.setblocking(False)
        self._inbox = protocol.Inbox()
        self._unsent: deque[memoryview] = deque()

    def send(self, frame: list[memoryview]) -> None:
        self._unsent += frame

    def exchange(self) -> Iterator[Message]:
        """Send what can be sent and yield what has arrived. Raises `OSError` once the engine has gone."""
        with suppress(BlockingIOError):
            allowance = CHUNKS_A_POLL * protocol.CHUNK_BYTES
            while self._unsent and allowance:
                sent = self._socket.send(self._unsent[0][:allowance])
                allowance -= sent
                if rest := self._unsent.popleft()[sent:]:
                    self._unsent.appendleft(rest)
        with suppress(BlockingIOError):
            for _ in range(CHUNKS_A_POLL):
                data = self._socket.recv(protocol.CHUNK_BYTES)
                if not data:
                    raise ConnectionError("the connection closed")
                self._inbox.feed(data)
                yield from iter(self._inbox.take, None)

    def wait(self, seconds: float) -> None:
        """Sleep until there is something to exchange. For scripts only."""
        select.select([self._socket], [self._socket] if self._unsent else [], [], seconds)

    def close(self) -> None:
        self._socket.close()
