"""The moves of a game's set as the sources of a batch."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from ..engine.bundle import wire
from ..engine.jobs import ask
from .sources import Destination, Source, Span, Takes

_IDLE = re.compile(r"\b(idl(e|ing)|stand(s|ing)?|stance)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Moves:
    moves: list[wire.game.Move]
    """The whole set, since a move starts from one of its idles."""
    sampling: wire.generate.Sampling

    def source(self, index: int) -> Source:
        move = self.moves[index]
        return Source(move["name"] or move["prompt"], partial(self._takes, index))

    def _takes(self, index: int, destination: Destination, span: Span) -> Takes:
        """A take for each of the move's clips, which are made anew on each rig's own proportions."""
        takes: dict[str, wire.batch.RetargetedTake] = {}
        for rig in destination.rigs:
            request = wire.game.MakeRequest(
                rig=rig,
                moves=self.moves,
                index=index,
                fps=destination.fps,
                sampling=self.sampling,
                keying=destination.keying,
            )
            reply = yield from ask(wire.game.MAKE, request, span)
            for clip in reply["clips"]:
                empty = wire.batch.RetargetedTake(name=clip["name"], curves=[], notes=[], faults=[])
                take = takes.setdefault(clip["name"], empty)
                take["curves"].append(clip["curves"])
                take["notes"].append(clip["notes"])
        return list(takes.values())


def sources_from_idle(
    lines: list[wire.batch.PromptLine], seconds: float | None, sampling: wire.generate.Sampling
) -> list[Source]:
    """A list of prompts as a set. A loop that says "idle" or "stand" is the idle of the one-off moves below it."""

    def move_of(line: wire.batch.PromptLine) -> wire.game.Move:
        kind: wire.game.Kind = "one-off"
        if line["loop"]:
            kind = "idle" if _IDLE.search(line["prompt"]) else "loop"
        return wire.game.Move(
            prompt=line["prompt"],
            kind=kind,
            name="",
            speed=None,
            seconds=seconds,
            seed=sampling["seed"],
            mirror=False,
            joins=False,
        )

    by_prompt = {line["prompt"]: move_of(line) for line in lines}
    moves = Moves(list(by_prompt.values()), sampling)
    return [moves.source(index) for index in range(len(by_prompt))]
