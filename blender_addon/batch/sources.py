"""How each kind of source becomes takes: a file, another armature's action, or a prompt."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy

from ..actions.audition import sample_action
from ..actions.contents import actions_for
from ..actions.flatten import as_seen
from ..actions.playing import playing_action
from ..directing.crowds import as_extra
from ..engine.bundle import wire
from ..engine.client import Ticket
from ..engine.jobs import Work, ask, client
from ..errors import EngineError
from .copies import Copies, this_blender

Span = tuple[float, float]
"""A part of the progress bar."""

Takes = Work[list[wire.batch.RetargetedTake]]


@dataclass(frozen=True)
class Destination:
    """What all the sources of a batch are put on."""

    rigs: list[wire.rig.RigDescription]
    keying: wire.rig.Keying
    fps: float
    plant: bool

    def request(
        self, source: wire.batch.FileSource | wire.batch.ActionSource, reading: wire.batch.ReadingOverrides
    ) -> wire.batch.RetargetRequest:
        return wire.batch.RetargetRequest(
            source=source,
            reading=reading,
            rigs=self.rigs,
            keying=self.keying,
            fps=self.fps,
            plant=self.plant,
            blender=this_blender(),
        )


@dataclass(frozen=True)
class Source:
    label: str
    takes: Callable[[Destination, Span], Takes]
    path: Path | None = None
    """The file that it reads, which no export may replace."""


class Files:
    """The engine works on the next file while Blender writes the keys of this one."""

    def __init__(self, paths: list[Path], reading: wire.batch.ReadingOverrides) -> None:
        self._paths = paths
        self._reading = reading
        self._tickets: dict[int, Ticket] = {}

    def sources(self) -> list[Source]:
        return [
            Source(path.name, partial(self._takes, index), path) for index, path in enumerate(self._paths)
        ]

    def close(self) -> None:
        for ticket in self._tickets.values():
            client.cancel(ticket)

    def _takes(self, index: int, destination: Destination, span: Span) -> Takes:
        self._submit(index, destination)
        self._submit(index + 1, destination)
        client.poll()
        while (answer := self._tickets[index].answer) is None:
            yield None
            client.poll()
        del self._tickets[index]
        if isinstance(answer, EngineError):
            raise answer
        return wire.batch.RETARGET.checked_reply(answer)["takes"]

    def _submit(self, index: int, destination: Destination) -> None:
        if index < len(self._paths) and index not in self._tickets:
            source = wire.batch.FileSource(kind="file", path=str(self._paths[index]))
            request = destination.request(source, self._reading)
            self._tickets[index] = client.submit(wire.batch.RETARGET.name, dict(request))


def chosen_actions(armature: bpy.types.Object, every: bool) -> list[bpy.types.Action]:
    """Every action that was made for the rig, or only the motion that it plays."""
    if every:
        return actions_for(armature)
    playing = playing_action(armature)
    return [playing.action] if playing else []


@dataclass(frozen=True)
class Actions:
    """The actions of another armature in the scene."""

    armature: bpy.types.Object
    rig: wire.rig.RigDescription
    reading: wire.batch.ReadingOverrides
    copies: Copies

    def source(self, action: bpy.types.Action) -> Source:
        return Source(action.name, partial(self._takes, action))

    def _takes(self, action: bpy.types.Action, destination: Destination, span: Span) -> Takes:
        yield from self.copies.prepare(self.armature, span[0])
        with as_seen(self.armature, action) as seen:
            cyclic = seen.use_frame_range and seen.use_cyclic
            source = wire.batch.ActionSource(kind="action", name=action.name, rig=self.rig, cyclic=cyclic)
            if copy := self.copies.of(self.armature, seen):
                source["copy"] = copy
            else:
                source["pose"] = sample_action(self.armature, seen)
        reply = yield from ask(wire.batch.RETARGET, destination.request(source, self.reading), span)
        return reply["takes"]


@dataclass(frozen=True)
class Prompts:
    seconds: float | None
    sampling: wire.generate.Sampling

    def source(self, line: wire.batch.PromptLine) -> Source:
        return Source(line["prompt"], partial(self._takes, line))

    def _takes(self, line: wire.batch.PromptLine, destination: Destination, span: Span) -> Takes:
        """One take, which is generated anew on each rig's own proportions."""
        take = wire.batch.RetargetedTake(name=line["prompt"], curves=[], notes=[], faults=[])
        for number, rig in enumerate(destination.rigs):
            request = wire.generate.ShotRequest(
                rig=rig,
                prompt=line["prompt"],
                count=1,
                seconds=self.seconds,
                fps=destination.fps,
                loop=line["loop"],
                plant=destination.plant,
                sampling=self.sampling,
                keying=destination.keying,
                pins=[],
            )
            reply = yield from ask(wire.generate.SHOT, as_extra(request, number), span)
            (generated,) = reply["takes"]
            curves = generated["curves"]
            take["curves"].append(curves)
            take["notes"].append([note for note in generated["notes"] if note not in curves["notes"]])
        return [take]
