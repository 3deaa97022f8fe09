"""What Repair and Denoise share: reading the character's motion, and keying the engine's edit into a copy of it."""

from __future__ import annotations

import bpy

from ..actions.playback import play_instead
from ..actions.playing import PlayingAction, playing_action
from ..actions.selection import selected_bones
from ..actions.snapshot import restored_on_failure
from ..actions.splice import Splice, edited_copy
from ..actions.timing import scene_rate
from ..actions.write import check_animatable, unfinished
from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Work
from ..errors import UserError
from ..props.keys import key_props
from ..rigs.animation import read_animation
from ..stored_settings import Settings


class OnAction(JobOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if playing_action(character_of(context)) else "The character has no action to repair."

    def write_copy(
        self, playing: PlayingAction, frames: range, reply: wire.repair.EditReply, suffix: str
    ) -> Work[bpy.types.Action]:
        """A copy of the action with the edit of these frames in it, which then plays in its place."""
        splices = [Splice(frames[0] + splice["start"], splice["curves"]) for splice in reply["splices"]]
        copy = yield from edited_copy(playing, f"{playing.action.name} {suffix}", splices, frames)
        with unfinished(copy), restored_on_failure(playing.armature, playing.strip_name):
            self.warn(play_instead(playing, copy))
            yield from key_props(playing.armature)
        return copy


def motion_of(context: bpy.types.Context, scene_frame: int | None = None) -> PlayingAction:
    playing = playing_action(character_of(context), scene_frame)
    assert playing is not None
    return playing


def all_frames(playing: PlayingAction) -> range:
    """The action's keyed frames, or one whole cycle of a loop."""
    return playing.frames_around(playing.frames, 0)


def with_context(playing: PlayingAction, frames: range) -> range:
    """The frames to read in order to change these."""
    return playing.frames_around(frames, round(wire.repair.CONTEXT_SECONDS * scene_rate(bpy.context.scene)))


def read_for_edit(playing: PlayingAction, frames: range) -> Work[wire.repair.Animation]:
    check_animatable(playing.armature)
    animation = yield from read_animation(playing, frames)
    return wire.repair.Animation(rig=animation.rig, pose=animation.pose, loop=animation.loop)


def chosen_range(context: bpy.types.Context, settings: Settings) -> tuple[PlayingAction, range, list[str]]:
    """The motion that plays between From and To, its frames there, and the selected bones."""
    first = settings["frame_start"]
    last = settings["frame_end"]
    if last < first:
        raise UserError("The range ends before it starts. Set From and To the other way round.")
    bones = selected_bones(character_of(context))
    if not bones:
        raise UserError("Select the bones that are wrong in Pose Mode, or let Detect find them.")
    playing = motion_of(context, (first + last) // 2)
    asked = playing.frames_played(first, last)
    if playing.cycle:
        return playing, asked, bones
    keyed = range(max(asked.start, playing.frames.start), min(asked.stop, playing.frames.stop))
    if not keyed:
        start, end = sorted(playing.timing.scene_frame(playing.frames[side]) for side in (0, -1))
        raise UserError(f"Frames {first} to {last} lie outside the action, which runs from {start} to {end}.")
    return playing, keyed, bones
