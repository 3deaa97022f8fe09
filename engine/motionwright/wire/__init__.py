"""Everything that crosses between processes, declared once for both ends.

The add-on loads this very package, so it imports only the standard library and numpy.
"""

from . import (
    adjust,
    batch,
    catalogue,
    cues,
    engine,
    export_formats,
    files,
    game,
    game_export,
    generate,
    glb,
    hand_edits,
    hands,
    hidden_blender,
    job,
    partners,
    protocol,
    repair,
    rig,
    schema,
    sets,
    source_files,
)

__all__ = [
    "adjust",
    "batch",
    "catalogue",
    "cues",
    "engine",
    "export_formats",
    "files",
    "game",
    "game_export",
    "generate",
    "glb",
    "hand_edits",
    "hands",
    "hidden_blender",
    "job",
    "partners",
    "protocol",
    "repair",
    "rig",
    "schema",
    "sets",
    "source_files",
]
