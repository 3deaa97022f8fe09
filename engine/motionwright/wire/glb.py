"""The binary glTF container, and the events that its animations carry."""

import json
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

from .rig import Event

MAGIC = b"glTF"
_FILE_HEADER = struct.Struct("<4sII")
"""The magic, the version and the length of the file."""

_CHUNK_HEADER = struct.Struct("<I4s")
"""A chunk's length and kind."""

_TIME_DIGITS = 6

TimedEvent = dict[str, str | float]


def chunks(data: memoryview) -> tuple[memoryview, memoryview]:
    """The JSON and the binary chunk, which may be empty."""
    found: list[memoryview] = []
    position = _FILE_HEADER.size
    while len(found) < 2 and position + _CHUNK_HEADER.size <= len(data):
        length, _kind = _CHUNK_HEADER.unpack_from(data, position)
        position += _CHUNK_HEADER.size
        found.append(data[position : position + length])
        position += length
    return found[0], found[1] if len(found) > 1 else memoryview(b"")


def glb_bytes(json_text: bytes, binary_chunk: bytes) -> bytes:
    """A whole .glb. Each chunk is padded to a multiple of four bytes."""
    body = b""
    for kind, content, padding in ((b"JSON", json_text, b" "), (b"BIN\0", binary_chunk, b"\0")):
        if content:
            content += padding * (-len(content) % 4)
            body += _CHUNK_HEADER.pack(len(content), kind) + content
    return _FILE_HEADER.pack(MAGIC, 2, _FILE_HEADER.size + len(body)) + body


def timed(events: Sequence[Event], fps: float) -> list[TimedEvent]:
    """The events as files hold them: in order, each with its name and its seconds from the clip's start."""
    in_order = sorted(events, key=lambda event: event["frame"])
    return [{"name": event["name"], "time": round(event["frame"] / fps, _TIME_DIGITS)} for event in in_order]


def add_events(path: Path, events: Mapping[str, list[TimedEvent]]) -> None:
    """Puts the events of the animations with these names into the file, as their `extras.events`."""
    text, binary_chunk = chunks(memoryview(path.read_bytes()))
    document = json.loads(bytes(text))
    for animation in document.get("animations", []):
        if its_events := events.get(animation["name"]):
            animation.setdefault("extras", {})["events"] = its_events
    path.write_bytes(glb_bytes(json.dumps(document).encode(), bytes(binary_chunk)))
