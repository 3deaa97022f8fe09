"""The scene's frame range is the user's, so it follows an action only when they press the button."""

import bpy

from ..actions.slots import action_of
from ..buttons import Button, character_of


def playing_range(action: bpy.types.Action) -> tuple[int, int]:
    """A cycle's last key repeats its first, so it is not played."""
    first, last = map(round, action.frame_range)
    return first, max(first, last - action.use_cyclic)


class FitFrameRange(Button):
    """Set the scene's Start and End to this action's, so that playback shows all of it and no more"""

    bl_idname, bl_label = "motionwright.fit_frame_range", "Fit Playback to Action"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if action_of(character_of(context)) else "The character has no action yet."

    def act(self, context: bpy.types.Context) -> None:
        context.scene.frame_start, context.scene.frame_end = playing_range(action_of(character_of(context)))
