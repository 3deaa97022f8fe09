"""How each kind of source becomes takes."""

from functools import partial
from pathlib import Path

import bpy

from ..actions.audition import sample_action
from ..engine.client import Ticket
from ..engine.jobs import Request, client
from ..errors import EngineError
from ..messages import Message
from .copies import Copies
from .run import Source, Takes

Span = tuple[float, float]


class Files:
    """The engine works on the next file while Blender writes the keys of this one."""

    def __init__(self, paths: list[str]) -> None:
        self._paths, self._tickets = paths, dict[int, Ticket]()

    def sources(self) -> list[Source]:
        return [
            Source(Path(path).name, partial(self._takes, index)) for index, path in enumerate(self._paths)
        ]

    def _takes(self, index: int, settings: Message, span: Span) -> Takes:
        for ahead, path in enumerate(self._paths[index : index + 2], index):
            if ahead not in self._tickets:
                self._tickets[ahead] = client.submit("rigs.retarget", settings | {"source": {"path": path}})
        client.poll()
        while (answer := self._tickets[index].answer) is None:
            yield None
            client.poll()
        del self._tickets[index]
        if isinstance(answer, EngineError):
            raise answer
        return answer["takes"]

    def close(self) -> None:
        for ticket in self._tickets.values():
            client.cancel(ticket)


def from_action(
    copies: Copies,
    armature: bpy.types.Object,
    rig: Message,
    action: bpy.types.Action,
    settings: Message,
    span: Span,
) -> Takes:
    copy = yield from copies.of(armature, action, span[0])
    source = {"name": action.name, "rig": rig, "cyclic": action.use_frame_range and action.use_cyclic}
    source |= {"copy": copy} if copy else {"pose": sample_action(armature, action)}
    return (yield Request("rigs.retarget", settings | {"source": source}, span))["takes"]


def from_prompt(prompt: str, loop: bool, options: Message, settings: Message, span: Span) -> Takes:
    options = options | {
        "count": 1,
        "loop": loop,
        "fps": settings["fps"],
        "plant": settings["plant"],
        "pins": [],
    }
    curves = []
    for rig in settings["rigs"]:
        shot = options | {"rig": rig, "prompt": prompt, "keying": settings["options"]}
        curves.append((yield Request("generate.shot", shot, span))["takes"][0]["curves"])
    return [{"name": prompt, "curves": curves}]
