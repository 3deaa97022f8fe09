"""The action that is a character's motion: the one that editing, repairing and continuing work on."""

import math
from dataclasses import dataclass
from functools import cached_property

import bpy

from ..errors import UserError
from .contents import bone_channel, keyed_frames
from .cycles import Cycle, cycle_of
from .layers import motion_player, stack_curves
from .nla import playing_tracks, strip_named, strips_on
from .posing import REST, PoseChannels, pose_channels
from .timing import Timing, scene_timing, strip_timing


@dataclass(frozen=True, eq=False)
class PlayingAction:
    """All frames but `scene_frame` are the action's own. A job may hold this while the user works on."""

    armature: bpy.types.Object
    action: bpy.types.Action
    strip_name: str
    """The NLA strip that plays it. Empty for the active action."""
    scene_frame: int
    """The frame at which it was looked for."""

    @cached_property
    def frames(self) -> range:
        return keyed_frames(self.armature, self.action)

    @cached_property
    def cycle(self) -> Cycle | None:
        return cycle_of(self.armature, self.action)

    @cached_property
    def timing(self) -> Timing:
        scene = bpy.context.scene
        strip = self.strip()
        return strip_timing(scene, strip, self.scene_frame) if strip else scene_timing(scene)

    @cached_property
    def unkeyed_pose(self) -> PoseChannels:
        """The values of the channels that the action leaves alone: as the user set them, without any layer."""
        pose = pose_channels(self.armature)
        if not strips_on(playing_tracks(self.armature)):
            return pose
        rows = {name: row for row, name in enumerate(self.armature.pose.bones.keys())}
        for curve in stack_curves(self.armature):
            bone, name = bone_channel(curve.data_path) or ("", "")
            if bone in rows:
                pose[name][rows[bone], curve.array_index] = REST[name][curve.array_index]
        return pose

    def strip(self) -> bpy.types.NlaStrip | None:
        """The strip that plays it, or None for the active action."""
        self.check_still_plays()
        return strip_named(self.armature, self.strip_name) if self.strip_name else None

    def check_still_plays(self) -> None:
        user = (
            strip_named(self.armature, self.strip_name) if self.strip_name else self.armature.animation_data
        )
        if user is None or user.action != self.action:
            raise UserError("The character's action was changed meanwhile. Try again.")

    def frames_played(self, first: int, last: int) -> range:
        """The action's frames that play from the scene's frame `first` to `last`."""
        frames = self.timing.action_frames(first, last)
        strip = self.strip()
        if strip is None:
            return frames
        start = max(frames[0], math.floor(strip.action_frame_start))
        end = min(frames[-1], math.ceil(strip.action_frame_end))
        if end < start:
            raise UserError(f'Frames {first} to {last} lie outside the NLA strip "{strip.name}".')
        return range(start, end + 1)

    def frames_around(self, wanted: range, margin: int) -> range:
        """The frames to read in order to edit those `wanted`.

        For a loop they are whole cycles. Otherwise they have a margin on each side, as far as there are keys.
        """
        if self.cycle and (cycles := self.cycle.covering(wanted)):
            return cycles
        first = min(wanted[0], max(wanted[0] - margin, self.frames[0]))
        last = max(wanted[-1], min(wanted[-1] + margin, self.frames[-1]))
        return range(first, last + 1)

    def is_loop_over(self, frames: range) -> bool:
        """Whether these are whole cycles, so that the last of them repeats the first."""
        return self.cycle is not None and self.cycle.covering(frames) == frames


def playing_action(armature: bpy.types.Object, scene_frame: int | None = None) -> PlayingAction | None:
    """The active action or the tweaked one or, if that is a layer or missing, the strip beneath at this frame."""
    frame = bpy.context.scene.frame_current if scene_frame is None else scene_frame
    player = motion_player(armature, frame)
    if player is None:
        return None
    return PlayingAction(armature, player.action, player.strip.name if player.strip else "", frame)
