"""What the engine is told of a character's meshes: which bones they use, a sample of their points, and the soles.

Blender gives weights one vertex at a time, so only a sample is read. Points are undeformed, in the armature's space.
"""

from typing import NamedTuple

import bpy
import numpy as np

from ..actions.overrides import evaluated
from ..engine.bundle import wire

_MOST_POINTS = 20_000
"""Of one mesh, spread evenly, are searched for the soles."""
_SOLE_SHARE = 0.015
"""The soles are the lowest part of the skin, by this share of its height."""
_SAMPLED_POINTS = 192
"""Shared among the meshes by their size."""
_SAMPLED_SOLE_POINTS = 32
"""Beside those, so that the engine sees which bones move the toes."""
_FEWEST_SAMPLED = 8
"""Of a mesh, however small."""


class Skin(NamedTuple):
    bones_used: set[str]
    sample: wire.rig.SkinDescription
    soles: np.ndarray


class _Piece(NamedTuple):
    """Some of one mesh's vertices."""

    mesh: bpy.types.Object
    vertices: np.ndarray
    points: np.ndarray
    rigid_bone: str
    """The bone that the whole mesh hangs from, if it is not deformed."""


def _rigid_bone(mesh: bpy.types.Object, armature: bpy.types.Object) -> str:
    """The bone that the mesh hangs from, or empty. A mesh with no faces is a control's shape, and does not count."""
    hangs_from_bone = mesh.parent == armature and mesh.parent_type == "BONE" and mesh.data.polygons
    return mesh.parent_bone if hangs_from_bone and mesh.parent_bone in armature.data.bones else ""


def _piece(mesh: bpy.types.Object, armature: bpy.types.Object) -> _Piece:
    T_armature_mesh = armature.matrix_world.inverted_safe() @ mesh.matrix_world
    rigid_bone = "" if mesh.find_armature() == armature else _rigid_bone(mesh, armature)
    if rigid_bone:
        bone = armature.pose.bones[rigid_bone]
        T_armature_mesh = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ T_armature_mesh

    in_mesh = np.empty((len(mesh.data.vertices), 3), np.float32)
    mesh.data.vertices.foreach_get("co", in_mesh.reshape(-1))
    step = 1 + len(in_mesh) // _MOST_POINTS
    matrix = np.array(T_armature_mesh)
    points = in_mesh[::step] @ matrix[:3, :3].T + matrix[:3, 3]
    return _Piece(mesh, np.arange(0, len(in_mesh), step), points, rigid_bone)


def _spread(rows: np.ndarray, count: float) -> np.ndarray:
    """About this many of the rows, spread evenly."""
    return rows[:: max(1, round(len(rows) / max(count, _FEWEST_SAMPLED)))]


def _strongest_bones(piece: _Piece, rows: np.ndarray, deforming: dict[str, int]) -> list[int]:
    """The bone that moves each of these points most, or -1."""
    names = piece.mesh.vertex_groups.keys()
    bone_of_group = {group: deforming[name] for group, name in enumerate(names) if name in deforming}
    vertices = piece.mesh.data.vertices
    bones = []
    for vertex in piece.vertices[rows].tolist():
        strongest = -1
        most = 0.0
        for membership in vertices[vertex].groups:
            weight = membership.weight
            if weight > most and (bone := bone_of_group.get(membership.group)) is not None:
                strongest = bone
                most = weight
        bones.append(strongest)
    return bones


def _heights(piece: _Piece, up: np.ndarray) -> np.ndarray:
    # `@` would wake BLAS's threads, which then spin for a tenth of a second on the cores that the engine needs.
    return np.einsum("pi,i->p", piece.points, up)


def _sole_level(pieces: list[_Piece], up: np.ndarray) -> float:
    """The height under which points are the soles'."""
    heights = np.concatenate([_heights(piece, up) for piece in pieces])
    return heights.min() + _SOLE_SHARE * np.ptp(heights)


def read_skin(armature: bpy.types.Object, indices: dict[str, int], deforms: np.ndarray) -> Skin | None:
    """None if the armature moves no mesh. `deforms` says of each bone whether it can deform one."""
    meshes = [
        thing
        for thing in bpy.context.scene.objects
        if thing.type == "MESH" and (thing.find_armature() == armature or _rigid_bone(thing, armature))
        if thing.data.vertices
    ]
    if not meshes:
        return None
    # Beside a deformed mesh, those that hang from bones are swords, hats and the like, and say nothing of the body.
    body = [mesh for mesh in meshes if mesh.find_armature() == armature] or meshes
    with evaluated([armature, *body]):
        pieces = [_piece(mesh, armature) for mesh in body]
        up = np.array(armature.matrix_world)[2, :3]

    deforming = {name: index for name, index in indices.items() if deforms[index]}
    sole_level = _sole_level(pieces, up)
    share = _SAMPLED_POINTS / sum(len(piece.points) for piece in pieces)
    bones_used = {_rigid_bone(mesh, armature) for mesh in meshes}
    soles = []
    points = []
    bones = []
    for piece in pieces:
        every_row = np.arange(len(piece.points))
        sole_rows = every_row[_heights(piece, up) <= sole_level]
        rows = np.union1d(
            _spread(every_row, share * len(every_row)), _spread(sole_rows, _SAMPLED_SOLE_POINTS)
        )
        soles.append(piece.points[sole_rows])
        points.append(piece.points[rows])
        if piece.rigid_bone:
            bones += [indices[piece.rigid_bone]] * len(rows)
        else:
            bones_used |= deforming.keys() & piece.mesh.vertex_groups.keys()
            bones += _strongest_bones(piece, rows, deforming)

    is_moved = np.array(bones) >= 0
    sample = wire.rig.SkinDescription(
        points=np.concatenate(points)[is_moved], bones=np.array(bones)[is_moved]
    )
    return Skin(bones_used, sample, np.concatenate(soles))
