"""An action's markers as the events that its exported clip carries."""

import bpy

from ..actions.contents import keyed_frames
from ..engine.bundle import wire


def events_of(armature: bpy.types.Object, action: bpy.types.Action) -> list[wire.rig.Event]:
    """Those within the action's frames, the user's own included."""
    frames = keyed_frames(armature, action)
    markers = [marker for marker in action.pose_markers if marker.frame in frames]
    return [wire.rig.Event(name=marker.name, frame=marker.frame - frames[0]) for marker in markers]
