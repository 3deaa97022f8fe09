"""Finding an action's faults, showing them, and repairing them all with one button."""

import json
from collections.abc import Generator
from typing import Any

import bpy

from ..actions.contents import frames_of
from ..actions.selection import select_bones
from ..actions.slots import action_of
from ..buttons import Button, character_of
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..rigs.animation import described_animation
from ..stored_settings import borrowed, chosen
from ..timeline_boxes import draw_box, frame_x
from .key_gaps import key_gaps
from .ranges import OnAction, fill_options, rewritten
from .settings import RepairSettings

_TO_REPAIR, _TO_LEAVE = (0.9, 0.2, 0.15, 0.3), (0.6, 0.6, 0.6, 0.15)


def has_findings(context: bpy.types.Context) -> bool:
    """Whether the list is that of the action which the character plays now."""
    settings, armature = context.scene.motionwright_repair, character_of(context)
    action = action_of(armature) if armature else None
    return action is not None and settings.armature == armature and settings.action_name == action.name


def _find(armature: bpy.types.Object, scene: bpy.types.Scene) -> Generator[Any, Any, int]:
    """Fills the list. A fault that was unticked in it stays so."""
    action, settings = action_of(armature), scene.motionwright_repair
    assert action is not None
    frames, name = frames_of(action), action.name
    message = yield from described_animation(armature, frames, to_key=False)
    reply = yield Request("repair.detect", message | {"gaps": key_gaps(armature, frames[0])})
    same = settings.armature == armature and settings.action_name == name
    meant = {(f.name, f.start, f.end) for f in settings.faults if same and not f.enabled}
    settings.faults.clear()
    settings.armature, settings.action_name, settings.fault_index = armature, name, -1
    for found in reply["faults"]:
        fault = settings.faults.add()
        fault.name, fault.start, fault.end = found["kind"], frames[found["start"]], frames[found["end"]]
        fault.joints, fault.bones = json.dumps(found["joints"]), json.dumps(found["bones"])
        fault.enabled = (fault.name, fault.start, fault.end) not in meant
    return len(settings.faults)


def _counted(faults: int) -> str:
    return f"{faults} fault{'s' * (faults != 1)}"


class Detect(OnAction):
    """List the spikes, flips, frozen stretches, gaps and impossible angles, and mark them in the Timeline"""

    bl_idname, bl_label = "motionwright.detect", "Detect"

    def steps(self, context: bpy.types.Context) -> Steps:
        context.scene.motionwright_repair.stamp()
        return f"Found {_counted((yield from _find(character_of(context), context.scene)))}."


class RepairFaults(OnAction):
    """Find the action's faults and repair them in a copy of it, but for any that you unticked in the list"""

    bl_idname, bl_label = "motionwright.repair_faults", "Repair"
    __annotations__ = borrowed(RepairSettings, "seed", "plant")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, settings = character_of(context), chosen(context.scene.motionwright_repair, self)
        yield from _find(armature, context.scene)
        ranges = [
            {
                "start": fault.start,
                "end": fault.end,
                "joints": json.loads(fault.joints),
                "location": fault.name == "gap",
                "shift": fault.name == "shift",
            }
            for fault in settings["faults"]
            if fault.enabled
        ]
        if not ranges:
            return "Found nothing to repair."
        message = {"options": fill_options(settings) | {"prompt": ""}}
        copy = yield from rewritten(armature, "repair.mend", ranges, message, "repaired")
        return f'Repaired {_counted(len(ranges))} in "{copy.name}".'


class ShowFault(Button):
    """Go to this fault, select its bones and make it the range to repair"""

    bl_idname, bl_label = "motionwright.show_fault", "Show Fault"
    index: bpy.props.IntProperty(description="Its place in the list", min=0)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if has_findings(context) else "Press Detect first."

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_repair
        if self.index >= len(settings.faults):
            raise UserError(f"The list has only {_counted(len(settings.faults))}.")
        fault = settings.faults[self.index]
        settings.fault_index, settings.frame_start, settings.frame_end = self.index, fault.start, fault.end
        context.scene.frame_set((fault.start + fault.end) // 2)
        select_bones(settings.armature, json.loads(fault.bones))


def draw_in_timeline() -> None:
    context = bpy.context
    for fault in context.scene.motionwright_repair.faults if has_findings(context) else ():
        left, right = frame_x(fault.start - 0.5), frame_x(fault.end + 0.5)
        colour = _TO_REPAIR if fault.enabled else _TO_LEAVE
        draw_box(left, max(right, left + 2), 0, context.region.height, colour)


CLASSES = (Detect, RepairFaults, ShowFault)
