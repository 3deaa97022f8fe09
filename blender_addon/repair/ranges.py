"""Repairing and denoising some bones over some frames, in a copy of the action."""

from collections.abc import Generator
from typing import Any

import bpy

from ..actions.contents import frames_of
from ..actions.sample import scene_rate
from ..actions.selection import selected_bones
from ..actions.slots import action_of
from ..actions.splice import splice, spliced_copy
from ..actions.write import check_animatable, play
from ..buttons import character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..messages import Message
from ..rigs.animation import described_animation
from ..stored_settings import borrowed, chosen
from .settings import RepairSettings

_CONTEXT_SECONDS = 2


def rewritten(
    armature: bpy.types.Object, job: str, ranges: list[Message], message: Message, suffix: str
) -> Generator[Any, Any, bpy.types.Action]:
    """Runs a job on ranges of the scene's frames, with some seconds around them, and keys what it changed."""
    check_animatable(armature)
    action = action_of(armature)
    assert action is not None
    keyed, margin = frames_of(action), round(_CONTEXT_SECONDS * scene_rate(bpy.context.scene))
    first, last = min(entry["start"] for entry in ranges), max(entry["end"] for entry in ranges)
    if last < keyed[0] or first > keyed[-1]:
        raise UserError(
            f"Frames {first} to {last} lie outside the action, which runs from {keyed[0]} to {keyed[-1]}."
        )
    frames = range(max(first - margin, keyed[0]), min(last + margin, keyed[-1]) + 1)
    ranges = [r | {"start": max(r["start"] - frames[0], 0), "end": r["end"] - frames[0]} for r in ranges]
    reply = yield Request(
        job, message | {"ranges": ranges} | (yield from described_animation(armature, frames))
    )
    if action_of(armature) != action:
        raise UserError("The character's action was changed meanwhile. Try again.")
    if not reply["splices"]:
        raise UserError(
            "None of the selected bones is part of the body. Select bones of the trunk, head or limbs."
        )
    one, *others = reply["splices"]
    copy = yield from spliced_copy(
        armature, f"{action.name} {suffix}", one["curves"], frames[0] + one["start"]
    )
    play(armature, copy)
    for other in others:
        splice(armature, other["curves"], frames[0] + other["start"])
    return copy


def selection(armature: bpy.types.Object, settings: Message) -> Message:
    if settings["frame_end"] < settings["frame_start"]:
        raise UserError("The range ends before it starts. Set From and To the other way round.")
    if not (bones := selected_bones(armature)):
        raise UserError("Select the bones that are wrong in Pose Mode, or let Detect find them.")
    return {"start": settings["frame_start"], "end": settings["frame_end"], "bones": bones, "location": True}


def fill_options(settings: Message) -> Message:
    return {name: settings[name] for name in ("prompt", "seed", "plant")}


class OnAction(JobOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if action_of(character_of(context)) else "The character has no action to repair."


class Repair(OnAction):
    """Replace the selected bones over these frames, in a copy of the action. Every other key stays as it is"""

    bl_idname, bl_label = "motionwright.repair", "Repair Selected"
    __annotations__ = borrowed(RepairSettings, "frame_start", "frame_end", "prompt", "seed", "plant")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, settings = character_of(context), chosen(context.scene.motionwright_repair, self)
        entry, message = selection(armature, settings), {"options": fill_options(settings)}
        copy = yield from rewritten(armature, "repair.mend", [entry], message, "repaired")
        return f'Repaired frames {entry["start"]} to {entry["end"]} in "{copy.name}".'


class Denoise(OnAction):
    """Measure each bone's jitter and take it out, in a copy of the action"""

    bl_idname, bl_label = "motionwright.denoise", "Denoise"
    __annotations__ = borrowed(
        RepairSettings, "strength", "plant", "only_selected", "frame_start", "frame_end"
    )

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, settings = character_of(context), chosen(context.scene.motionwright_repair, self)
        frames = frames_of(action_of(armature))
        everything = {"start": frames[0], "end": frames[-1], "joints": None}
        entry = selection(armature, settings) if settings["only_selected"] else everything
        options = {name: settings[name] for name in ("strength", "plant")}
        copy = yield from rewritten(armature, "repair.denoise", [entry], {"options": options}, "denoised")
        return f'Denoised in "{copy.name}".'


CLASSES = (Repair, Denoise)
