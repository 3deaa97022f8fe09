"""Making a set's clip again: the new action takes the place of the old, unless the user has worked on that."""

import bpy

from ..actions.contents import checksum
from ..actions.slots import give_action

_STORED = "motionwright_clip"
"""The action's custom property: the clip's name, the rig's, and the checksum of the keys as they were made."""


def take_place_of_earlier(armature: bpy.types.Object, action: bpy.types.Action, clip: str) -> list[str]:
    """Makes the action the rig's clip of this name. Returns what the user should be told."""
    notes = []
    for earlier in [other for other in bpy.data.actions if _is_clip(other, armature, clip)]:
        name = earlier.name
        if _is_as_made(armature, earlier):
            _hand_over(armature, earlier, action)
            bpy.data.actions.remove(earlier)
        else:
            del earlier[_STORED]
            earlier.name = f"{name} (edited)"
            notes.append(f'You had changed it, so yours is kept as "{earlier.name}".')
        action.name = name
    action[_STORED] = {
        "clip": clip,
        "rig": armature.name,
        "action": action.name,
        "state": _state(armature, action),
    }
    return notes


def name_for(armature: bpy.types.Object, clip: str) -> str:
    """The clip's own name, with the rig's after it if another rig's clip has that."""
    holder = bpy.data.actions.get(clip)
    is_anothers = holder is not None and _STORED in holder and not _is_clip(holder, armature, clip)
    return f"{clip} ({armature.name})" if is_anothers else clip


def _is_clip(action: bpy.types.Action, armature: bpy.types.Object, clip: str) -> bool:
    """A copy has the property too, but another name, and so has an action that the user renamed to keep it."""
    stored = action.get(_STORED)
    if stored is None or action.library:
        return False
    return (stored["clip"], stored["rig"], stored["action"]) == (clip, armature.name, action.name)


def _state(armature: bpy.types.Object, action: bpy.types.Action) -> str:
    markers = [(marker.name, marker.frame) for marker in action.pose_markers]
    return repr((checksum(armature, action), markers, tuple(action.frame_range)))


def _is_as_made(armature: bpy.types.Object, action: bpy.types.Action) -> bool:
    return action[_STORED]["state"] == _state(armature, action)


def _hand_over(armature: bpy.types.Object, earlier: bpy.types.Action, action: bpy.types.Action) -> None:
    """Whatever played the earlier action plays the new one. A strip of the whole of it gets the new length."""
    data = armature.animation_data
    strips = [strip for track in data.nla_tracks for strip in track.strips] if data else []
    for strip in (strip for strip in strips if strip.action == earlier):
        is_whole = (strip.action_frame_start, strip.action_frame_end) == tuple(earlier.frame_range)
        give_action(strip, armature, action)
        if is_whole:
            strip.action_frame_start, strip.action_frame_end = action.frame_range
    earlier.user_remap(action)
