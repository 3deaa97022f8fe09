"""Telling a character's motion from the user's layers over it.

A layer only adjusts what plays beneath it: it blends otherwise than by Replace, or it moves only part of the
body. Read alone it is no motion, and a motion written into it would play on top of another.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import bpy

from .contents import bones_moved, is_muted, paths_of
from .nla import (
    action_strips,
    is_tweaking,
    playing_tracks,
    soloed_track,
    strips_on,
    top_action,
    track_of,
    tracks_of,
    tweaked_strip,
    unmuted_tracks,
)
from .overrides import changed
from .posing import REST, kept_on_screen, object_channels, set_object_channels
from .slots import fcurves_of
from .timing import scene_timing

_WHOLE_BODY_SHARE = 2 / 3
"""An action that moves less than this share of what a strip beneath it moves is a layer.

Bones count by their length, so that a motion without fingers or a face still counts as the whole body's.
"""


@dataclass(frozen=True)
class Player:
    """An action in the armature's stack: a strip's, or the active one if there is no `strip`."""

    action: bpy.types.Action
    blend_type: str
    strip: bpy.types.NlaStrip | None = None


def motion_player(armature: bpy.types.Object, scene_frame: int) -> Player | None:
    """The topmost action at this frame, or else near it, that is not a layer. None if there is no action."""
    stack = _stack(armature, scene_frame)
    for index, player in enumerate(stack):
        if not _is_layer(armature, player, stack[index + 1 :]):
            return player
    return None


def shows_more_than(armature: bpy.types.Object, action: bpy.types.Action, scene_frame: int) -> bool:
    """Whether the action is the motion at this frame, and other actions add to what is seen."""
    motion = motion_player(armature, scene_frame)
    if motion is None or motion.action != action or (soloed_track(armature) and not motion.strip):
        return False
    top, *beneath = _stack(armature, scene_frame)
    if top != motion:
        return bool(top.strip) or not soloed_track(armature)
    if beneath and not motion.strip and armature.animation_data.action_influence < 1:
        return True
    own_paths = paths_of(armature, action)
    return any(paths_of(armature, player.action) - own_paths for player in beneath)


def has_active_layer(armature: bpy.types.Object) -> bool:
    """Whether a new motion could not become the active action without ending a layer or playing as one."""
    beneath = [_strip_player(strip) for strip in strips_on(unmuted_tracks(armature))]
    if not beneath:
        return False  # Blender then ignores the blend mode and the influence.
    data = armature.animation_data
    if data.action_blend_type != "REPLACE" or data.action_influence < 1:
        return True
    action = top_action(armature)
    return bool(paths_of(armature, action)) and _is_layer(armature, Player(action, "REPLACE"), beneath)


def layer_places_object(armature: bpy.types.Object) -> bool:
    """Whether the active layer keys the object's own transform, and no strip beneath it does."""
    if is_tweaking(armature) or not has_active_layer(armature):
        return False
    return bool(_object_paths(armature, top_action(armature))) and not _object_paths_of_strips(armature)


@contextmanager
def beneath_layers(armature: bpy.types.Object) -> Iterator[None]:
    """The bones are posed without the active layer, whose offsets a new motion would otherwise get twice."""
    if not has_active_layer(armature):
        yield
        return
    bpy.context.view_layer.update()
    placement = object_channels(armature) if layer_places_object(armature) else {}
    with kept_on_screen(armature), changed(armature.animation_data, action_influence=0.0):
        bpy.context.view_layer.update()
        set_object_channels(armature, placement)
        yield


def stack_curves(armature: bpy.types.Object) -> list[bpy.types.FCurve]:
    """The unmuted curves of the playing strips and of the action above them."""
    actions = {strip.action for strip in strips_on(playing_tracks(armature))} | {top_action(armature)}
    curves = [curve for action in actions if action for curve in fcurves_of(armature, action)]
    return [curve for curve in curves if not is_muted(curve)]


def replaced_paths(armature: bpy.types.Object) -> set[str]:
    """The data paths that a new motion must key, or they would go on playing or stay where they were left.

    They are those of the present motion, and the object's own transform if any strip moves it.
    """
    player = motion_player(armature, bpy.context.scene.frame_current)
    paths = paths_of(armature, player.action) if player else set()
    return paths | _object_paths_of_strips(armature)


def _object_paths(armature: bpy.types.Object, action: bpy.types.Action | None) -> set[str]:
    return paths_of(armature, action) & REST.keys()


def _object_paths_of_strips(armature: bpy.types.Object) -> set[str]:
    strips = strips_on(unmuted_tracks(armature))
    return {path for strip in strips for path in _object_paths(armature, strip.action)}


def _stack(armature: bpy.types.Object, scene_frame: int) -> list[Player]:
    """One strip of each track, from the top down, and last those that are silent at this frame.

    Above them is the active action or, in tweak mode, the tweaked strip.
    """
    data = armature.animation_data
    tracks = playing_tracks(armature)
    top = []
    if tweaked := tweaked_strip(armature):
        all_tracks = tracks_of(armature)
        lower_tracks = all_tracks[: all_tracks.index(track_of(armature, tweaked))]
        tracks = [track for track in tracks if track in lower_tracks]
        top.append(_strip_player(tweaked))
    elif data and data.action:
        top.append(Player(data.action, data.action_blend_type))

    time = scene_timing(bpy.context.scene).action_time(scene_frame)
    strips = []
    for track in reversed(tracks):
        if nearest := min(action_strips(track), key=lambda strip: _distance(strip, time), default=None):
            strips.append(nearest)
    strips.sort(key=lambda strip: 0 if _holds(strip, time) else _distance(strip, time))
    return top + [_strip_player(strip) for strip in strips]


def _distance(strip: bpy.types.NlaStrip, time: float) -> float:
    return max(strip.frame_start - time, time - strip.frame_end, 0)


def _holds(strip: bpy.types.NlaStrip, time: float) -> bool:
    """Whether the strip's first or last pose lasts until this time."""
    return strip.extrapolation == "HOLD" or (strip.extrapolation == "HOLD_FORWARD" and time > strip.frame_end)


def _strip_player(strip: bpy.types.NlaStrip) -> Player:
    return Player(strip.action, strip.blend_type, strip)


def _is_layer(armature: bpy.types.Object, player: Player, beneath: Sequence[Player]) -> bool:
    if not beneath:
        return False
    if player.blend_type != "REPLACE":
        return True
    own_length = _length_moved(armature, player.action)
    motions = (lower for lower in beneath if lower.blend_type == "REPLACE")
    return any(own_length < _WHOLE_BODY_SHARE * _length_moved(armature, lower.action) for lower in motions)


def _length_moved(armature: bpy.types.Object, action: bpy.types.Action) -> float:
    """The total length of the bones that the action moves."""
    names = bones_moved(paths_of(armature, action))
    return sum(bone.length for bone in map(armature.data.bones.get, names) if bone)
