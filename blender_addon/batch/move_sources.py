"""The moves of a game's set as the sources of a batch."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import partial

import bpy
from mathutils import Matrix

from ..actions.contents import keyed_frames
from ..actions.stepwise import Stepwise
from ..actions.timing import Timing
from ..directing.pin_frames import ClipFrames, PinFrames
from ..directing.pins import pins_of
from ..directing.prop_messages import bone_that_carries, prop_message
from ..engine.bundle import wire
from ..engine.jobs import ask
from ..props.holds import Hold, store_holds
from .sources import Destination, Source, Span, Takes

_IDLE = re.compile(r"\b(idl(e|ing)|stand(s|ing)?|stance)\b", re.IGNORECASE)


@dataclass(frozen=True)
class MoveSource(Source):
    held: dict[str, dict[str, wire.cues.HeldProp]] = field(default_factory=dict)
    """By the rig's name and then the prop's, once the takes are made."""

    def record_props(self, armature: bpy.types.Object, action: bpy.types.Action) -> None:
        """Has the action carry the move's prop, unless that hangs from a bone anyway."""
        frames = keyed_frames(armature, action)
        for name, held in self.held[armature.name].items():
            prop = bpy.context.scene.objects[name]
            if not bone_that_carries(prop, armature):
                store_holds(
                    action,
                    [Hold(prop, held["bone"], frames[0], frames[-1], True, Matrix(held["T_bone_prop"]))],
                )


@dataclass(frozen=True)
class Moves:
    moves: list[wire.game.Move]
    """The whole set, since a move starts from one of its idles."""
    sampling: wire.generate.Sampling

    def source(self, index: int) -> Source:
        move = self.moves[index]
        held: dict[str, dict[str, wire.cues.HeldProp]] = {}
        return MoveSource(move["name"] or move["prompt"], partial(self._takes, index, held), held=held)

    def _takes(
        self, index: int, held: dict[str, dict[str, wire.cues.HeldProp]], destination: Destination, span: Span
    ) -> Takes:
        """A take for each of the move's clips, which are made anew on each rig's own proportions."""
        takes: dict[str, wire.batch.RetargetedTake] = {}
        for rig in destination.rigs:
            request = wire.game.MakeRequest(
                rig=rig,
                moves=self.moves,
                index=index,
                props=(yield from self._props(bpy.context.scene.objects[rig["name"]])),
                fps=destination.fps,
                sampling=self.sampling,
                keying=destination.keying,
            )
            reply = yield from ask(wire.game.MAKE, request, span)
            held[rig["name"]] = reply["held"]
            for clip in reply["clips"]:
                empty = wire.batch.RetargetedTake(name=clip["name"], curves=[], notes=[], faults=[])
                take = takes.setdefault(clip["name"], empty)
                take["curves"].append(clip["curves"])
                take["notes"].append(clip["notes"])
        return list(takes.values())

    def _props(self, armature: bpy.types.Object) -> Stepwise[list[wire.cues.PropPin]]:
        """The character's props that moves name, in the hand throughout, whatever frames their pins have."""
        named = {move["prop"] for move in self.moves}
        messages = {}
        for pin_object in pins_of(bpy.context.scene, armature):
            pin = pin_object.motionwright_pin
            if pin.kind == "PROP" and pin.prop and pin.prop.name in named:
                clip = ClipFrames(Timing(), pin.frame, None, pin.frame)
                found = PinFrames(pin_object, range(pin.frame, pin.frame + 1), is_whole=True)
                message = yield from prop_message(found, clip, None)
                message.update({"until": None, "put_down": None})
                messages[pin.prop.name] = message
        return list(messages.values())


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
            prop="",
        )

    by_prompt = {line["prompt"]: move_of(line) for line in lines}
    moves = Moves(list(by_prompt.values()), sampling)
    return [moves.source(index) for index in range(len(by_prompt))]
