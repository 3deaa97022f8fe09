"""Reading the action that is to be adjusted. The last one is remembered, so that a slider need not read it again."""

import zlib
from dataclasses import dataclass

import bpy

from ..actions.contents import checksum
from ..actions.playing import PlayingAction
from ..actions.sample import matrices
from ..actions.slots import curves_in
from ..actions.timing import Timing, scene_rate
from ..directing.live import pin_states
from ..directing.pin_frames import ClipFrames
from ..directing.pin_messages import pin_messages
from ..directing.schedule import Schedule
from ..engine.bundle import wire
from ..engine.jobs import Work
from ..rigs.animation import Animation, read_animation
from ..rigs.bone_map import stored_map


@dataclass(frozen=True)
class Original:
    """An action as the engine takes it. It holds no Blender data."""

    frames: range
    """The action's own, with a loop's closing frame."""
    timing: Timing
    animation: Animation
    pins: list[wire.generate.Pin]
    schedule: Schedule

    @property
    def own_frames(self) -> range:
        """Without a loop's closing frame."""
        return self.frames[:-1] if self.animation.loop else self.frames


_last: tuple[list[object], Original] | None = None
"""The last original, and the state of the scene in which its adjustment was left."""


def read_original(playing: PlayingAction) -> Work[Original]:
    frames = playing.frames_around(playing.frames, 0)
    animation = yield from read_animation(playing, frames, as_it_starts=True)
    animation.pose.pop("bases")  # It is keyed afresh, and they are half of each request.
    own_frames = frames[:-1] if animation.loop else frames
    clip = ClipFrames(playing.timing, own_frames[0], own_frames[-1], origin=frames[0])
    pins = yield from pin_messages(playing.armature, clip, animation.still)
    return Original(frames, playing.timing, animation, pins, Schedule.of(playing.armature))


def _state(playing: PlayingAction, original: bpy.types.Action) -> list[object]:
    """What the reading of the original depends on. Playback does not change it."""
    armature = playing.armature
    is_placed_by_keys = curves_in(playing.action, armature).fcurves.find("location") is not None
    return [
        armature.name,
        playing.action.name,
        checksum(armature, original),
        scene_rate(bpy.context.scene),
        None if is_placed_by_keys else armature.matrix_basis.copy(),
        zlib.crc32(matrices(armature.data.bones, "matrix_local").tobytes()),
        stored_map(armature),
        pin_states(armature),
        Schedule.of(armature),
    ]


def remember(adjusted: PlayingAction, original: bpy.types.Action, as_read: Original) -> None:
    global _last
    _last = _state(adjusted, original), as_read


def remembered(adjusted: PlayingAction, original: bpy.types.Action) -> Original | None:
    """The original as it was read for this adjustment, if nothing that bears on it has changed since."""
    return _last[1] if _last and _last[0] == _state(adjusted, original) else None


def forget(*_: object) -> None:
    global _last
    _last = None
