"""Answering the engine's messages, one at a time, until it closes the input."""

import sys
from pathlib import Path

from ..engine.bundle import wire
from ..errors import UserError, cause_of
from ..registration import Part
from ..rigs import bone_map, build
from .opening import forget_open_file
from .tasks import HANDLERS


def serve(message_file: Path, answered: str) -> None:
    rig_settings = Part(stored=[*bone_map.STORED, *build.STORED])
    rig_settings.register()
    for _ in sys.stdin.buffer:
        message = wire.protocol.decode(message_file.read_bytes())
        message_file.write_bytes(wire.protocol.encode(_answer(message)))
        print(f"\n{answered}", flush=True)
    rig_settings.unregister()


def _answer(message: wire.protocol.Message) -> wire.protocol.Message:
    task, handler = HANDLERS[message["task"]]
    try:
        return {"reply": handler(task.checked_request(message["request"]))}
    except (UserError, RuntimeError, OSError) as error:
        forget_open_file()
        return {"error": cause_of(error)}
