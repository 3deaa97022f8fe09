"""Answering the engine's messages, one at a time, until it closes the input."""

import sys
from pathlib import Path

from ..engine.bundle import wire
from ..errors import UserError, cause_of
from ..registration import Part
from ..rigs import bone_map
from .opening import forget_open_file
from .tasks import HANDLERS


def serve(message_file: Path, answered: str) -> None:
    stored_bone_maps = Part(stored=bone_map.STORED)
    stored_bone_maps.register()
    for _ in sys.stdin.buffer:
        message = wire.protocol.decode(message_file.read_bytes())
        message_file.write_bytes(wire.protocol.encode(_answer(message)))
        print(f"\n{answered}", flush=True)
    stored_bone_maps.unregister()


def _answer(message: wire.protocol.Message) -> wire.protocol.Message:
    task, handler = HANDLERS[message["task"]]
    try:
        return {"reply": handler(task.checked_request(message["request"]))}
    except (UserError, RuntimeError, OSError) as error:
        forget_open_file()
        return {"error": cause_of(error)}
