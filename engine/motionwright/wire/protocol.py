"""The wire format. The add-on loads this very file, so it imports only the standard library and numpy.

A frame is the magic, two lengths, a JSON object, and the bytes of its arrays in the order they appear.

    client: {"secret": s}                           server: {"welcome": true}
    client: {"id": n, "job": name, "request": ...}  server: {"id": n, "progress": share}, repeatedly
    client: {"cancel": n}                           server: {"id": n, "reply": ...} or {..., "error": text}

While it owes an answer the server sends at least an empty message a second. An error with no id ends the
connection. The other files of this package declare each job's name, request and reply.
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
"""The secret travels in the environment, since any user of the computer can read a command line."""

LISTENING = f"Motionwright is listening on {HOST}:"
"""The server prints this and its port once it accepts connections."""

MAX_BYTES = 512 << 20
"""A message is held whole in memory at both ends, several times over while it is decoded."""

CHUNK_BYTES = 1 << 20
"""How much is read from a socket at a time."""

_MAGIC = b"MWR1"
"""Its last character is the version of this format."""

_PREFIX = struct.Struct("<4sII")
"""The magic, the length of the JSON, and the length of all the arrays together."""

_ARRAY = "\0array"
"""Marks an array's place. No name in Blender or on disk holds a NUL, so no user's key can pass for this one."""

_DTYPES = {np.dtype(code).str for code in "?bBhHiIqQefd"}
"""Booleans, integers and floats: nothing whose bytes could be taken for a pointer."""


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

    def as_json(value: Any) -> Any:
        """What stands in the JSON for a value of numpy's."""
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.str not in _DTYPES:
            raise TypeError(f"A message cannot hold {getattr(value, 'dtype', type(value))}.")
        arrays.append(value.ravel())
        return {_ARRAY: [value.dtype.str, value.shape]}

    text = json.dumps(message, default=as_json, separators=(",", ":")).encode()
    array_bytes = sum(array.nbytes for array in arrays)
    _check_size(len(text) + array_bytes, MAX_BYTES)
    head = _PREFIX.pack(_MAGIC, len(text), array_bytes) + text
    array_pieces = [array.view(np.uint8).data for array in arrays if array.size]
    return [memoryview(head), *array_pieces]


def encode(message: Message) -> bytes:
    """A frame in one piece."""
    return b"".join(pieces(message))


def _parse(buffer: bytearray, arrays_start: int, frame_end: int) -> Message:
    """The message of the whole frame with which the buffer begins."""
    next_array = arrays_start

    def from_json(value: Message) -> Any:
        """The array that a JSON object stands for, or else the object."""
        nonlocal next_array
        if _ARRAY not in value:
            return value
        dtype, shape = value[_ARRAY]
        is_shape = all(isinstance(size, int) and size >= 0 for size in shape)
        if dtype not in _DTYPES or not is_shape:
            raise ValueError("an array has no usable type or shape")
        array = np.frombuffer(buffer, dtype, math.prod(shape), next_array).reshape(shape).copy()
        next_array += array.nbytes
        return array

    try:
        message = json.loads(buffer[_PREFIX.size : arrays_start], object_hook=from_json)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ProtocolError(f"A message is malformed: {error}.") from error
    if not isinstance(message, dict) or next_array != frame_end:
        raise ProtocolError("A message is malformed: its parts do not add up.")
    return message


class Inbox:
    """Turns a stream, in whatever pieces it arrives, into messages. Unusable after a `ProtocolError`."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def take(self, limit: int = MAX_BYTES) -> Message | None:
        """The next message, or None until it is whole. One over the limit is refused before its body arrives."""
        if len(self._buffer) < _PREFIX.size:
            return None
        magic, text_bytes, array_bytes = _PREFIX.unpack_from(self._buffer)
        if magic != _MAGIC:
            raise ProtocolError("The other end does not speak this version of Motionwright's protocol.")
        _check_size(text_bytes + array_bytes, limit)
        arrays_start = _PREFIX.size + text_bytes
        frame_end = arrays_start + array_bytes
        if len(self._buffer) < frame_end:
            return None
        message = _parse(self._buffer, arrays_start, frame_end)
        del self._buffer[:frame_end]
        return message


def decode(frame: bytes) -> Message:
    """The message of a frame from `encode`."""
    inbox = Inbox()
    inbox.feed(frame)
    if (message := inbox.take()) is None:
        raise ProtocolError("A message is cut short.")
    return message
