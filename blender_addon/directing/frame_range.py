"""The scene's frame range is the user's, so it follows an action only when they press the button."""

import bpy

from ..actions.playing import PlayingAction, playing_action
from ..actions.timing import scene_timing
from ..buttons import Button, character_of


def playback_range(playing: PlayingAction) -> tuple[int, int]:
    """The scene's first and last frame of the action. A cycle's closing frame repeats its first, and is left out."""
    strip = playing.strip()
    first, last = (strip.frame_start, strip.frame_end) if strip else (playing.frames[0], playing.frames[-1])
    timing = scene_timing(bpy.context.scene)
    first_shown = timing.scene_frame(first)
    last_shown = timing.scene_frame(last)
    if playing.action.use_cyclic and not strip:
        last_shown -= 1
    return first_shown, max(first_shown, last_shown)


class FitFrameRange(Button):
    """Set the scene's Start and End to this action's, so that playback shows all of it and no more"""

    bl_idname = "motionwright.fit_frame_range"
    bl_label = "Fit Playback to Action"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if playing_action(character_of(context)) else "The character has no action yet."

    def act(self, context: bpy.types.Context) -> None:
        playing = playing_action(character_of(context))
        assert playing is not None
        context.scene.frame_start, context.scene.frame_end = playback_range(playing)
