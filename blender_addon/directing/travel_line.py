"""The line of the panel that says how far and how fast the character's action travels."""

import bpy

from ..actions.playing import PlayingAction
from ..actions.timing import scene_rate
from ..actions.travel import travel_of


def draw_travel(layout: bpy.types.UILayout, scene: bpy.types.Scene, playing: PlayingAction) -> None:
    """Draws nothing for an action that the engine has not measured."""
    travel = travel_of(playing.action)
    if travel is None:
        return
    metres = travel.distance * scene.unit_settings.scale_length
    seconds = travel.frames / scene_rate(scene)
    layout.label(text=f"{metres:.2f} m in {seconds:.1f} s, {metres / seconds:.2f} m/s", translate=False)
