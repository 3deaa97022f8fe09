"""The set as it was last read. It is read again only once Blender says that some part of it has changed."""

import hashlib
from dataclasses import dataclass

import bpy

from .meshes import Meshes, meshes_of


@dataclass
class ReadSet:
    """Numbers only, so that undo cannot leave it pointing at freed data."""

    members: frozenset[int]
    """The `session_uid` of each object that was asked for."""
    meshes: Meshes
    key: str
    """The same for the same triangles."""
    is_stale: bool = False


_last: ReadSet | None = None
_edits = 0


def read_set(things: list[bpy.types.Object], what: str) -> ReadSet:
    global _last
    bpy.context.evaluated_depsgraph_get()  # A script's latest changes are reported only now.
    members = frozenset(thing.session_uid for thing in things)
    if _last is None or _last.is_stale or _last.members != members:
        meshes = meshes_of(things, what)
        digest = hashlib.sha256(meshes.vertices.data)
        digest.update(meshes.triangles.data)
        _last = ReadSet(members, meshes, digest.hexdigest())
    return _last


def edits() -> int:
    """A number that rises whenever the user changes something in the set that was last read."""
    return _edits


def _changes_the_set(depsgraph: bpy.types.Depsgraph) -> bool:
    return _last is not None and any(
        update.id.original.session_uid in _last.meshes.sources
        and (update.is_updated_geometry or update.is_updated_transform or update.id.id_type == "COLLECTION")
        for update in depsgraph.updates
    )


def note_edits(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    global _edits
    if _last and _changes_the_set(depsgraph):
        _last.is_stale = True
        _edits += 1


def note_playback(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _last and not _last.is_stale:
        _last.is_stale = _changes_the_set(depsgraph)


def forget(*_: object) -> None:
    global _last
    _last = None
