"""A socket to the engine on which no call blocks."""

import select
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from .bundle import protocol

_CHUNKS_PER_EXCHANGE = 8
"""Keeps one exchange to a few milliseconds however large the message."""

_CONNECT_SECONDS = 5
"""The engine is already listening, so only a firewall can make connecting take time."""


class Connection:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((protocol.HOST, port), timeout=_CONNECT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.setblocking(False)
        self._inbox = protocol.Inbox()
        self._unsent: deque[memoryview] = deque()

    def send(self, frame: list[memoryview]) -> None:
        """Queue a frame for the next exchanges."""
        self._unsent += frame

    def exchange(self) -> Iterator[protocol.Message]:
        """The messages that have arrived, after sending what can be sent. Raises `OSError` if the engine has gone."""
        with suppress(BlockingIOError):
            self._send_some()
        with suppress(BlockingIOError):
            yield from self._receive_some()

    def _send_some(self) -> None:
        bytes_allowed = _CHUNKS_PER_EXCHANGE * protocol.CHUNK_BYTES
        while self._unsent and bytes_allowed:
            bytes_sent = self._socket.send(self._unsent[0][:bytes_allowed])
            bytes_allowed -= bytes_sent
            rest = self._unsent.popleft()[bytes_sent:]
            if rest:
                self._unsent.appendleft(rest)

    def _receive_some(self) -> Iterator[protocol.Message]:
        for _ in range(_CHUNKS_PER_EXCHANGE):
            data = self._socket.recv(protocol.CHUNK_BYTES)
            if not data:
                raise ConnectionError("the connection closed")
            self._inbox.feed(data)
            while (message := self._inbox.take()) is not None:
                yield message

    def wait(self, seconds: float) -> None:
        """Sleep until there is something to exchange. For scripts only."""
        to_write = [self._socket] if self._unsent else []
        select.select([self._socket], to_write, [], seconds)

    def close(self) -> None:
        self._socket.close()
