"""The set and the seat: choosing them, reading their meshes, and keeping the engine's copy up to date."""

import bpy

from ..registration import Part
from . import reading
from .panel import SetPanel
from .settings import SetSettings

PART = Part(
    classes=[SetSettings, SetPanel],
    stored=[(bpy.types.Scene, "motionwright_scenery", bpy.props.PointerProperty(type=SetSettings))],
    handlers=[
        (bpy.app.handlers.depsgraph_update_post, reading.note_edits),
        (bpy.app.handlers.frame_change_post, reading.note_playback),
        (bpy.app.handlers.undo_post, reading.forget),
        (bpy.app.handlers.redo_post, reading.forget),
        (bpy.app.handlers.load_pre, reading.forget),
    ],
    on_removal=[reading.forget],
)
