"""How each kind of source becomes takes."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ..actions.audition import auditioning
from ..actions.contents import frames_of
from ..actions.sample import sample_pose
from ..engine.client import Ticket
from ..engine.jobs import Request, client
from ..errors import EngineError
from ..messages import Message
from .run import Source, Takes

Span = tuple[float, float]
_FRAMES_AT_ONCE = 100
_LOOP = "(loop)"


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
    armature: bpy.types.Object, rig: Message, action: bpy.types.Action, settings: Message, span: Span
) -> Takes:
    """Sampled a few frames at a time, so that the scene is as the user left it whenever they can see it."""
    frames, parts = frames_of(action), []
    for start in range(0, len(frames), _FRAMES_AT_ONCE):
        yield f"Reading {action.name}"
        with auditioning(armature, action):
            parts.append(sample_pose(armature, frames[start : start + _FRAMES_AT_ONCE]))
    pose = {key: np.concatenate([part[key] for part in parts]) for key in ("world", "matrices")}
    source = {"name": action.name, "rig": rig, "pose": pose | {"fps": parts[0]["fps"]}}
    return (yield Request("rigs.retarget", settings | {"source": source}, span))["takes"]


def from_prompt(prompt: str, options: Message, settings: Message, span: Span) -> Takes:
    options = options | {"count": 1, "fps": settings["fps"], "plant": settings["plant"]}
    prompt, options["loop"] = prompt.removesuffix(_LOOP).strip(), prompt.endswith(_LOOP)
    curves = []
    for rig in settings["rigs"]:
        shot = {"rig": rig, "prompt": prompt, "options": options, "keys": settings["options"]}
        curves.append((yield Request("generate.shot", shot, span))["takes"][0]["curves"])
    return [{"name": prompt, "curves": curves}]
