"""The scene's frames and an action's, which Time Stretching and an NLA strip's place and scale set apart.

Frames that the user types or sees are the scene's. Keys lie on the action's.
"""

import math
from dataclasses import dataclass

import bpy

from ..errors import UserError

_DECIMALS = 3
"""Blender keeps a strip's times in single precision, so a whole frame may be out in its fourth decimal."""


@dataclass(frozen=True)
class Timing:
    """scene time = `offset` + `scale` * action time. The scale is negative for a reversed strip."""

    offset: float = 0.0
    scale: float = 1.0

    def scene_time(self, action_time: float) -> float:
        return round(self.offset + self.scale * action_time, _DECIMALS)

    def action_time(self, scene_time: float) -> float:
        return round((scene_time - self.offset) / self.scale, _DECIMALS)

    def scene_frame(self, action_frame: float) -> int:
        return round(self.scene_time(action_frame))

    def action_frame(self, scene_frame: float) -> int:
        return round(self.action_time(scene_frame))

    def action_frames(self, first: int, last: int) -> range:
        """The action's frames that play from the scene's frame `first` to `last`. There is at least one."""
        start, end = sorted([self.action_time(first), self.action_time(last)])
        return range(math.ceil(start), max(math.ceil(start), math.floor(end)) + 1)

    def frames_shown(self, first: int, last: int) -> range:
        """Like `action_frames`, and with the frame beyond each end that falls between two."""
        start, end = sorted([self.action_time(first), self.action_time(last)])
        return range(math.floor(start), math.ceil(end) + 1)


def scene_rate(scene: bpy.types.Scene) -> float:
    """Frames a second."""
    return scene.render.fps / scene.render.fps_base


def scene_timing(scene: bpy.types.Scene) -> Timing:
    """The timing of an active action, which only Time Stretching changes."""
    return Timing(scale=scene.render.frame_map_new / scene.render.frame_map_old)


def scene_frames_a_second(scene: bpy.types.Scene) -> float:
    """How many of the scene's frames one second of an action takes."""
    return scene_rate(scene) * scene_timing(scene).scale


def first_new_frame(scene: bpy.types.Scene) -> int:
    """Where the keys of an action that starts at the current frame begin."""
    return scene_timing(scene).action_frames(scene.frame_current, scene.frame_current).start


def strip_timing(scene: bpy.types.Scene, strip: bpy.types.NlaStrip, scene_frame: int) -> Timing:
    """The timing of a strip's action. If the strip repeats, it is that of the repetition at `scene_frame`."""
    if strip.use_animated_time:
        raise UserError(
            f'The NLA strip "{strip.name}" has Animated Strip Time, so its frames cannot be told from the '
            "scene's. Untick that while you edit it."
        )
    stretch = scene_timing(scene).scale
    length = (strip.action_frame_end - strip.action_frame_start) * strip.scale
    start = strip.frame_start
    if length > 0:
        repetition = (scene_frame / stretch - strip.frame_start) // length
        start += length * min(max(repetition, 0), math.ceil(strip.repeat) - 1)

    if strip.use_reverse:
        return Timing(stretch * (start + strip.scale * strip.action_frame_end), -stretch * strip.scale)
    return Timing(stretch * (start - strip.scale * strip.action_frame_start), stretch * strip.scale)
