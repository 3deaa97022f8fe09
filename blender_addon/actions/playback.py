"""Making a result the character's motion. The user's layers, their blend modes and their influence stay."""

import math
from itertools import count

import bpy

from .contents import keyed_frames
from .layers import has_active_layer
from .nla import (
    end_tweak_mode,
    out_of_tweak_mode,
    place_strip,
    soloed_track,
    strip_named,
    strips_on,
    top_action,
    track_of,
    tracks_of,
)
from .playing import PlayingAction
from .slots import assign, give_action
from .timing import scene_timing

_OWN_TRACK = "Motionwright"
"""The name of the track that holds a new motion beneath the user's active layer."""


def play_new(armature: bpy.types.Object, action: bpy.types.Action) -> list[str]:
    """Plays a new motion, and returns what the user should know about that.

    It becomes the active action, unless that is a layer. Then it goes on a track just beneath the layer.
    """
    strip_name = strip_for_new_motion(armature)
    end_tweak_mode(armature)
    notes = _end_solo(armature, strip_name="")
    if strip_name:
        _lay_out_own_strip(armature, strip_name, action)
    put(armature, strip_name, action)
    if strip_name:
        layer = top_action(armature)
        above = f'your layer "{layer.name}"' if layer else "the active layer"
        notes.append(f'The result is on the NLA track "{_OWN_TRACK}", so that {above} plays over it.')
    return notes + _rest_position_notes(armature)


def play_instead(playing: PlayingAction, copy: bpy.types.Action) -> list[str]:
    """Plays an edited copy in the action's place, and returns what the user should know about that."""
    armature = playing.armature
    strip = playing.strip()
    notes = _end_solo(armature, playing.strip_name)
    if strip:
        notes += _lengthen(armature, strip, playing.frames, keyed_frames(armature, copy))
    put(armature, playing.strip_name, copy)
    return notes + _rest_position_notes(armature)


def strip_for_new_motion(armature: bpy.types.Object) -> str:
    """The name of the strip, which may not exist yet, that a new motion will play in. Empty for the active action."""
    if not has_active_layer(armature):
        return ""
    top_track = tracks_of(armature)[-1]
    strips = strips_on([top_track])
    if top_track.name == _OWN_TRACK and not top_track.mute and len(strips) == 1 and _is_own(strips[0]):
        return strips[0].name
    taken = {strip.name for track in tracks_of(armature) for strip in track.strips}
    names = (f"{_OWN_TRACK} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def put(armature: bpy.types.Object, strip_name: str, action: bpy.types.Action | None, slot: str = "") -> None:
    """The named strip plays the action or, with no name, it becomes the active one. The one before is kept."""
    strip = strip_named(armature, strip_name) if strip_name else None
    earlier = strip.action if strip else top_action(armature)
    if earlier and not earlier.library:
        earlier.use_fake_user = True  # Or it would be lost on saving.
    with out_of_tweak_mode(armature):
        if strip:
            give_action(strip, armature, action, slot)
        else:
            assign(armature, action, slot)
    armature.update_tag(refresh={"TIME"})
    bpy.context.view_layer.update()


def _is_own(strip: bpy.types.NlaStrip) -> bool:
    """Whether it was made for an earlier result, and still plays its action plainly."""
    is_plain = strip.blend_type == "REPLACE" and strip.scale == strip.repeat == 1 and not strip.use_reverse
    return strip.name.startswith(_OWN_TRACK) and is_plain


def _lay_out_own_strip(armature: bpy.types.Object, name: str, action: bpy.types.Action) -> None:
    """The strip plays each key on its own frame, and a loop up to the scene's end. Earlier frames are left alone."""
    frames = keyed_frames(armature, action)
    strip = strip_named(armature, name)
    if strip is None:
        tracks = armature.animation_data.nla_tracks
        active_track = tracks.active
        track = tracks.new()
        track.name = _OWN_TRACK
        strip = track.strips.new(name, frames[0], action)
        strip.name = name
        strip.extrapolation = "HOLD_FORWARD"
        strip.use_sync_length = False
        strip.select = track.select = False
        tracks.active = active_track

    last = frames[-1]
    if action.use_cyclic:
        scene = bpy.context.scene
        last = max(last, scene_timing(scene).action_frame(scene.frame_end))
    place_strip(strip, frames[0], frames[0], last)


def _lengthen(armature: bpy.types.Object, strip: bpy.types.NlaStrip, old: range, new: range) -> list[str]:
    """A strip that played its action to the end plays the longer copy too, as far as the next strip allows."""
    if new[-1] <= max(old[-1], strip.action_frame_end):
        return []
    if strip.action_frame_end >= old[-1] and strip.repeat == 1 and not strip.use_reverse:
        starts = [other.frame_start for other in track_of(armature, strip).strips]
        next_start = min((start for start in starts if start >= strip.frame_end), default=math.inf)
        room = (next_start - strip.frame_end) / strip.scale
        strip.action_frame_end = min(new[-1], strip.action_frame_end + room)
    if strip.action_frame_end >= new[-1]:
        return []
    return [f'The NLA strip "{strip.name}" ends before the longer action does. Lengthen it to see the rest.']


def _end_solo(armature: bpy.types.Object, strip_name: str) -> list[str]:
    """A soloed track silences a result, unless the result's strip is on it."""
    soloed = soloed_track(armature)
    if soloed is None or any(strip.name == strip_name for strip in strips_on([soloed])):
        return []
    soloed.is_solo = False
    return [f'The NLA track "{soloed.name}" is no longer soloed, so that the result plays.']


def _rest_position_notes(armature: bpy.types.Object) -> list[str]:
    if armature.data.pose_position != "REST":
        return []
    return [f"{armature.name} is in Rest Position. Switch it to Pose Position to see it move."]
