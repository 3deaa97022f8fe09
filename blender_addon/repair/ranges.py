"""Repairing and denoising some bones over some frames, in a copy of the action."""

import bpy

from ..engine.bundle import wire
from ..engine.jobs import Steps, ask
from ..stored_settings import borrowed, chosen
from .edits import OnAction, all_frames, chosen_range, motion_of, read_for_edit, with_context
from .settings import RepairSettings
from .source_faults import forget


def _selection(asked: range, read: range, bones: list[str]) -> "wire.repair.Selection":
    return wire.repair.Selection(start=asked[0] - read[0], end=asked[-1] - read[0], bones=bones)


class Repair(OnAction):
    """Replace the selected bones over these frames, in a copy of the action. Every other key stays as it is"""

    bl_idname = "motionwright.repair"
    bl_label = "Repair Selected"
    __annotations__ = borrowed(RepairSettings, "frame_start", "frame_end", "prompt", "seed", "plant")

    def steps(self, context: bpy.types.Context) -> Steps:
        settings = chosen(context.scene.motionwright_repair, self)
        playing, asked, bones = chosen_range(context, settings)
        read = with_context(playing, asked)
        selection = _selection(asked, read, bones)
        request = wire.repair.MendRequest(
            **(yield from read_for_edit(playing, read)),
            hidden=[selection],
            unplaced=[selection],
            shifted=[],
            prompt=settings["prompt"],
            seed=settings["seed"],
            plant=settings["plant"],
        )
        reply = yield from ask(wire.repair.MEND, request)
        copy = yield from self.write_copy(playing, read, reply, "repaired")
        forget(copy, [asked], reply["joints"])
        return f'Repaired frames {settings["frame_start"]} to {settings["frame_end"]} in "{copy.name}".'


class Denoise(OnAction):
    """Measure each bone's jitter and take it out, in a copy of the action. What does not shake is left alone"""

    bl_idname = "motionwright.denoise"
    bl_label = "Denoise"
    __annotations__ = borrowed(
        RepairSettings, "strength", "plant", "only_selected", "frame_start", "frame_end"
    )

    def steps(self, context: bpy.types.Context) -> Steps:
        settings = chosen(context.scene.motionwright_repair, self)
        if settings["only_selected"]:
            playing, asked, bones = chosen_range(context, settings)
            read = with_context(playing, asked)
            where = _selection(asked, read, bones)
        else:
            playing = motion_of(context)
            read = all_frames(playing)
            where = None
        request = wire.repair.DenoiseRequest(
            **(yield from read_for_edit(playing, read)),
            where=where,
            strength=settings["strength"],
            plant=settings["plant"],
        )
        reply = yield from ask(wire.repair.DENOISE, request)
        if not reply["splices"]:
            return "Nothing shakes, so nothing was changed. Raise the Strength to smooth it all the same."
        copy = yield from self.write_copy(playing, read, reply, "denoised")
        return f'Denoised in "{copy.name}".'


CLASSES = (Repair, Denoise)
