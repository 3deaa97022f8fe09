"""Finding an action's faults, showing them, and repairing them all with one button."""

import json

import bpy

from ..actions.playing import PlayingAction, playing_action
from ..actions.selection import select_bones
from ..buttons import Button, character_of
from ..engine.bundle import wire
from ..engine.jobs import Steps, Work, ask
from ..errors import UserError
from ..rigs.animation import read_animation
from ..stored_settings import borrowed, chosen
from ..timeline_boxes import draw_box, frame_x
from .edits import OnAction, all_frames, motion_of, read_for_edit, with_context
from .key_gaps import key_gaps
from .settings import RepairSettings
from .source_faults import forget, remembered

_TO_REPAIR = (0.9, 0.2, 0.15, 0.3)
_TO_LEAVE = (0.6, 0.6, 0.6, 0.15)
_NARROWEST_PIXELS = 2
"""Of a fault's box in the Timeline, so that one frame shows however far the view is zoomed out."""


def has_findings(context: bpy.types.Context) -> bool:
    """Whether the list is that of the action which the character plays now."""
    armature = character_of(context)
    playing = playing_action(armature) if armature else None
    return playing is not None and _is_listed(playing, context.scene.motionwright_repair)


def _is_listed(playing: PlayingAction, settings: RepairSettings) -> bool:
    return settings.armature == playing.armature and settings.action_name == playing.action.name


def _find(playing: PlayingAction) -> "Work[list[wire.repair.BoneFault]]":
    """The action's faults, on its own frames."""
    frames = all_frames(playing)
    animation = yield from read_animation(playing, frames, to_key=False)
    request = wire.repair.DetectRequest(
        rig=animation.rig,
        pose=animation.pose,
        loop=animation.loop,
        gaps=key_gaps(playing, frames[0]),
        known=remembered(playing.action, frames[0]),
    )
    faults = (yield from ask(wire.repair.DETECT, request))["faults"]
    for fault in faults:
        fault["start"] += frames[0]
        fault["end"] += frames[0]
    return faults


def _list(playing: PlayingAction, faults: "list[wire.repair.BoneFault]", settings: RepairSettings) -> None:
    """Fills the panel's list, on the scene's frames. A tick that the user changed in it stays so."""
    earlier = settings.faults if _is_listed(playing, settings) else []
    ticks = {(row.name, row.start, row.end): row.enabled for row in earlier}
    settings.faults.clear()
    settings.armature = playing.armature
    settings.action_name = playing.action.name
    settings.fault_index = -1
    for fault in faults:
        row = settings.faults.add()
        row.name = fault["kind"]
        row.start, row.end = sorted(map(playing.timing.scene_frame, (fault["start"], fault["end"])))
        row.joints = json.dumps(fault["joints"])
        row.bones = json.dumps(fault["bones"])
        row.enabled = ticks.get((row.name, row.start, row.end), fault["certain"])


def _counted(faults: int) -> str:
    return "1 fault" if faults == 1 else f"{faults} faults"


def _unticked_note(settings: RepairSettings) -> str:
    unticked = sum(not row.enabled for row in settings.faults)
    return f" {_counted(unticked)} may be meant: tick what is not, and press Repair." if unticked else ""


class Detect(OnAction):
    """List the spikes, flips, frozen stretches, gaps and impossible angles, and mark them in the Timeline"""

    bl_idname = "motionwright.detect"
    bl_label = "Detect"

    def steps(self, context: bpy.types.Context) -> Steps:
        settings = context.scene.motionwright_repair
        settings.stamp()
        playing = motion_of(context)
        _list(playing, (yield from _find(playing)), settings)
        return f"Found {_counted(len(settings.faults))}.{_unticked_note(settings)}"


class RepairFaults(OnAction):
    """Find the action's faults and repair them in a copy of it, but for any that are unticked in the list"""

    bl_idname = "motionwright.repair_faults"
    bl_label = "Repair"
    __annotations__ = borrowed(RepairSettings, "seed", "plant")

    def steps(self, context: bpy.types.Context) -> Steps:
        panel = context.scene.motionwright_repair
        settings = chosen(panel, self)
        playing = motion_of(context)
        found = yield from _find(playing)
        _list(playing, found, panel)
        ticked = [fault for fault, row in zip(found, panel.faults, strict=True) if row.enabled]
        if not ticked:
            return f"Found nothing to repair.{_unticked_note(panel)}"

        ranges = [range(fault["start"], fault["end"] + 1) for fault in ticked]
        spanned = range(min(frames.start for frames in ranges), max(frames.stop for frames in ranges))
        every_frame = all_frames(playing)
        read = with_context(
            playing, range(max(spanned.start, every_frame.start), min(spanned.stop, every_frame.stop))
        )

        def selections(*kinds: str) -> list[wire.repair.Selection]:
            return [
                wire.repair.Selection(
                    start=fault["start"] - read[0], end=fault["end"] - read[0], joints=fault["joints"]
                )
                for fault in ticked
                if fault["kind"] in kinds
            ]

        request = wire.repair.MendRequest(
            **(yield from read_for_edit(playing, read)),
            hidden=selections("gap", "frozen", "flip", "spike", "impossible"),
            unplaced=selections("gap"),
            shifted=selections("shift"),
            prompt="",
            seed=settings["seed"],
            plant=settings["plant"],
        )
        reply = yield from ask(wire.repair.MEND, request)
        copy = yield from self.write_copy(playing, read, reply, "repaired")
        forget(copy, ranges, [joint for fault in ticked for joint in fault["joints"]])
        return f'Repaired {_counted(len(ticked))} in "{copy.name}".'


class ShowFault(Button):
    """Go to this fault, select its bones and make it the range to repair"""

    bl_idname = "motionwright.show_fault"
    bl_label = "Show Fault"
    index: bpy.props.IntProperty(description="Its place in the list", min=0)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if has_findings(context) else "Press Detect first."

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_repair
        if self.index >= len(settings.faults):
            raise UserError(f"The list has only {_counted(len(settings.faults))}.")
        fault = settings.faults[self.index]
        settings.fault_index = self.index
        settings.frame_start = fault.start
        settings.frame_end = fault.end
        context.scene.frame_set((fault.start + fault.end) // 2)
        select_bones(settings.armature, json.loads(fault.bones))


def draw_in_timeline() -> None:
    context = bpy.context
    faults = context.scene.motionwright_repair.faults
    if not (faults and has_findings(context)):
        return
    for fault in faults:
        left = frame_x(fault.start - 0.5)
        right = max(frame_x(fault.end + 0.5), left + _NARROWEST_PIXELS)
        draw_box(left, right, 0, context.region.height, _TO_REPAIR if fault.enabled else _TO_LEAVE)


CLASSES = (Detect, RepairFaults, ShowFault)
