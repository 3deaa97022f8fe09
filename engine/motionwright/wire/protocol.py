"""The wire format. The add-on loads this very file, so it imports only the standard library and numpy.

A frame is the magic, two lengths, a JSON object, and the bytes of its arrays in the order they appear.

    client: {"secret": s}                           server: {"welcome": true}
    client: {"id": n, "job": name, "request": ...}  server: {"id": n, "progress": share}, repeatedly
    client: {"cancel": n}                           server: {"id": n, "reply": ...} or {..., "error": text}

While it owes an answer the server sends at least an empty message a second. An error with no id ends the
connection.
"""

import json
import math
import struct
from typing import Any

import numpy as np

Message = dict[str, Any]
"""JSON's types with numpy arrays anywhere inside. Tuples arrive as lists and keys as strings."""

HOST = "127.0.0.1"
SECRET_VARIABLE = "MOTIONWRIGHT_SECRET"
LISTENING = f"Motionwright is listening on {HOST}:"
"""The server prints this and its port once it accepts connections."""

MAX_BYTES = 512 << 20
CHUNK_BYTES = 1 << 20

_MAGIC = b"MWR1"
_PREFIX = struct.Struct("<4sII")
_ARRAY = "\0array"  # No name in Blender or on disk holds a NUL, so no user's key can pass for this one.
_DTYPES = {np.dtype(code).str for code in "?bBhHiIqQefd"}


class ProtocolError(Exception):
    """Bytes that are not a message, or a message that cannot be sent."""


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ProtocolError(
            f"A message of {size:,} bytes is over the limit of {limit:,}. Send less at a time."
        )


def pieces(message: Message) -> list[memoryview]:
    """A frame in parts. They share the arrays' memory, because copying a long take would stall Blender."""
    arrays: list[np.ndarray] = []

    def lift(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.str not in _DTYPES:
            raise TypeError(f"A message cannot hold {getattr(value, 'dtype', type(value))}.")
        arrays.append(value.ravel())
        return {_ARRAY: [value.dtype.str, value.shape]}

    text = json.dumps(message, default=lift, separators=(",", ":")).encode()
    array_bytes = sum(array.nbytes for array in arrays)
    _check_size(len(text) + array_bytes, MAX_BYTES)
    head = _PREFIX.pack(_MAGIC, len(text), array_bytes) + text
    return [memoryview(head), *(array.view(np.uint8).data for array in arrays if array.size)]


def encode(message: Message) -> bytes:
    return b"".join(pieces(message))


def _parse(text: bytearray, buffer: bytearray, start: int, end: int) -> Message:
    def lower(value: Message) -> Any:
        nonlocal start
        if _ARRAY not in value:
            return value
        dtype, shape = value[_ARRAY]
        if dtype not in _DTYPES or not all(isinstance(size, int) and size >= 0 for size in shape):
            raise ValueError("an array has no usable type or shape")
        array = np.frombuffer(buffer, dtype, math.prod(shape), start).reshape(shape).copy()
        start += array.nbytes
        return array

    try:
        message = json.loads(text, object_hook=lower)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ProtocolError(f"A message is malformed: {error}.") from error
    if not isinstance(message, dict) or start != end:
        raise ProtocolError("A message is malformed: its parts do not add up.")
    return message


class Inbox:
    """Turns a stream, in whatever pieces it arrives, into messages. Unusable after a `ProtocolError`."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def take(self, limit: int = MAX_BYTES) -> Message | None:
        """The next whole message. One over the limit is refused before its body arrives."""
        if len(self._buffer) < _PREFIX.size:
            return None
        magic, text_bytes, array_bytes = _PREFIX.unpack_from(self._buffer)
        if magic != _MAGIC:
            raise ProtocolError("The other end does not speak this version of Motionwright's protocol.")
        _check_size(text_bytes + array_bytes, limit)
        start = _PREFIX.size + text_bytes
        end = start + array_bytes
        if len(self._buffer) < end:
            return None
        message = _parse(self._buffer[_PREFIX.size : start], self._buffer, start, end)
        del self._buffer[:end]
        return message


def decode(frame: bytes) -> Message:
    """Undoes `encode`."""
    inbox = Inbox()
    inbox.feed(frame)
    if (message := inbox.take()) is None:
        raise ProtocolError("A message is cut short.")
    return message
