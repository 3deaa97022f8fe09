"""What the engine is told of a character's meshes: which bones they use, a sample of their points, and the soles.

Blender gives weights one vertex at a time, so only a sample is read. Points are undeformed, in the armature's space.
"""

from typing import NamedTuple

import bpy
import numpy as np

from ..actions.overrides import evaluated
from ..engine.bundle import wire
from .meshes import Piece, meshes_of, piece_of, rigid_bone_of, strongest_bones
from .surface import read_surface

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
    surface: wire.rig.SurfaceDescription


def _spread(rows: np.ndarray, count: float) -> np.ndarray:
    """About this many of the rows, spread evenly."""
    return rows[:: max(1, round(len(rows) / max(count, _FEWEST_SAMPLED)))]


def _heights(piece: Piece, up: np.ndarray) -> np.ndarray:
    # `@` would wake BLAS's threads, which then spin for a tenth of a second on the cores that the engine needs.
    return np.einsum("pi,i->p", piece.points, up)


def _sole_level(pieces: list[Piece], up: np.ndarray) -> float:
    """The height under which points are the soles'."""
    heights = np.concatenate([_heights(piece, up) for piece in pieces])
    return heights.min() + _SOLE_SHARE * np.ptp(heights)


def read_skin(armature: bpy.types.Object, indices: dict[str, int], deforms: np.ndarray) -> Skin | None:
    """None if the armature moves no mesh. `deforms` says of each bone whether it can deform one."""
    meshes = meshes_of(armature)
    if not meshes:
        return None
    # Beside a deformed mesh, those that hang from bones are swords, hats and the like, and say nothing of the body.
    body = [mesh for mesh in meshes if mesh.find_armature() == armature] or meshes
    with evaluated([armature, *body]):
        pieces = [piece_of(mesh, mesh.data, armature, _MOST_POINTS) for mesh in body]
        up = np.array(armature.matrix_world)[2, :3]

    deforming = {name: index for name, index in indices.items() if deforms[index]}
    sole_level = _sole_level(pieces, up)
    share = _SAMPLED_POINTS / sum(len(piece.points) for piece in pieces)
    bones_used = {rigid_bone_of(mesh, armature) for mesh in meshes}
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
            bones += strongest_bones(piece, rows, deforming)

    is_moved = np.array(bones) >= 0
    sample = wire.rig.SkinDescription(
        points=np.concatenate(points)[is_moved], bones=np.array(bones)[is_moved]
    )
    return Skin(bones_used, sample, np.concatenate(soles), read_surface(armature, meshes, indices, deforming))
