"""The scene's frame range is the user's, so it follows an action only when they press the button."""

import bpy

from ..actions.slots import action_of
from .pins import character_of


def playing_range(action: bpy.types.Action) -> tuple[int, int]:
    """A cycle's last key repeats its first, so it is not played."""
    first, last = map(round, action.frame_range)
    return first, max(first, last - action.use_cyclic)


class FitFrameRange(bpy.types.Operator):
    """Set the scene's Start and End to this action's, so that playback shows all of it and no more"""

    bl_idname, bl_label, bl_options = "motionwright.fit_frame_range", "Fit Playback to Action", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a character that has an action.")
        return bool(character_of(context) and action_of(character_of(context)))

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.frame_start, context.scene.frame_end = playing_range(action_of(character_of(context)))
        return {"FINISHED"}
