"""Points spread evenly over all that a character shows, armour included. The engine fits its volumes to them.

Reading them takes some hundredths of a second, so they are kept for as long as the meshes stay the same.
"""

from contextlib import ExitStack

import bpy
import numpy as np

from ..actions.overrides import changed, evaluated
from ..engine.bundle import wire
from .meshes import Piece, piece_of, strongest_bones

_POINTS = 4000
"""They lie about 2 cm apart on a person, by area, so that a finely modelled face counts no more than a plain back."""
_LATTICE_STEPS = np.array([0.7548776662, 0.5698402910])
"""Multiples of these, less their whole parts, cover a square evenly: the R2 sequence."""
_CHECKED_POINTS = 24
"""Of each mesh. If they and their weights are as they were, the mesh is taken to be too."""
_CHECKED_DIGITS = 3
"""Points pick up rounding errors when the object moves. To this share of the mesh's extent they stay the same."""
_SURFACES_KEPT = 32
"""Enough for a crowd."""

_recent: dict[str, wire.rig.SurfaceDescription] = {}


def _shaping(mesh: bpy.types.Object) -> list[object]:
    """What shapes the mesh besides its armature: other modifiers, and shape keys that are set and not animated."""
    modifiers = [each.type for each in mesh.modifiers if each.show_viewport and each.type != "ARMATURE"]
    keys = mesh.data.shape_keys
    if keys is None or keys.animation_data is not None:
        return modifiers
    return modifiers + [(key.name, key.value) for key in keys.key_blocks if key.value and not key.mute]


def _fingerprint(mesh: bpy.types.Object, armature: bpy.types.Object, deforming: dict[str, int]) -> object:
    piece = piece_of(mesh, mesh.data, armature, _CHECKED_POINTS)
    shares = piece.points / (abs(piece.points).max() or 1)
    rounded = np.round(shares, _CHECKED_DIGITS) + 0.0  # The sum turns -0 into 0.
    extent = f"{abs(piece.points).max():.{_CHECKED_DIGITS}g}"
    bones = strongest_bones(piece, np.arange(len(piece.points)), deforming)
    return len(mesh.data.vertices), rounded.tobytes(), extent, bones, piece.rigid_bone, _shaping(mesh)


def _triangles(data: bpy.types.Mesh) -> np.ndarray:
    """The numbers of each triangle's three vertices."""
    corners = np.empty((len(data.loop_triangles), 3), np.int32)
    data.loop_triangles.foreach_get("vertices", corners.reshape(-1))
    return corners


def _areas(corners: np.ndarray) -> np.ndarray:
    first, second, third = corners.swapaxes(0, 1)
    return np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2


def _corner_weights(count: int) -> np.ndarray:
    """Barycentric coordinates that are spread evenly over a triangle."""
    in_square = np.arange(count)[:, None] * _LATTICE_STEPS % 1
    in_triangle = np.where(in_square.sum(1, keepdims=True) > 1, 1 - in_square, in_square)
    return np.column_stack([in_triangle, 1 - in_triangle.sum(1)])


def _sampled(
    pieces: list[Piece], indices: dict[str, int], deforming: dict[str, int]
) -> wire.rig.SurfaceDescription:
    """`pieces` hold all their meshes' vertices."""
    triangles = [_triangles(piece.data) for piece in pieces]
    areas = [_areas(piece.points[each]) for piece, each in zip(pieces, triangles, strict=True)]
    area_a_point = sum(each.sum() for each in areas) / _POINTS or 1.0
    points = []
    bones = []
    is_rigid = []
    for piece, its_triangles, its_areas in zip(pieces, triangles, areas, strict=True):
        area_so_far = its_areas.cumsum()
        marks = np.arange(area_a_point / 2, area_so_far.max(initial=0), area_a_point)
        chosen = its_triangles[np.searchsorted(area_so_far, marks)]
        weights = _corner_weights(len(chosen))
        points.append(np.einsum("pc,pci->pi", weights, piece.points[chosen]))
        is_rigid += [bool(piece.rigid_bone)] * len(chosen)
        if piece.rigid_bone:
            bones += [indices[piece.rigid_bone]] * len(chosen)
        else:
            nearest_corners = chosen[np.arange(len(chosen)), weights.argmax(1)]
            bones += strongest_bones(piece, nearest_corners, deforming)
    is_moved = np.array(bones, int) >= 0
    return {
        "points": np.concatenate(points)[is_moved],
        "bones": np.array(bones, int)[is_moved],
        "is_rigid": np.array(is_rigid, bool)[is_moved],
    }


def _read(
    armature: bpy.types.Object,
    meshes: list[bpy.types.Object],
    indices: dict[str, int],
    deforming: dict[str, int],
) -> wire.rig.SurfaceDescription:
    """The surface as the meshes' other modifiers and shape keys leave it, such as a Mirror or a Mask."""
    shaped = [mesh for mesh in meshes if _shaping(mesh)]
    with ExitStack() as undeformed:
        for mesh in shaped:
            for modifier in mesh.modifiers:
                if modifier.type == "ARMATURE":
                    undeformed.enter_context(changed(modifier, show_viewport=False))
        graph = bpy.context.evaluated_depsgraph_get()
        pieces = [
            piece_of(mesh, (mesh.evaluated_get(graph) if mesh in shaped else mesh).data, armature)
            for mesh in meshes
        ]
        return _sampled(pieces, indices, deforming)


def read_surface(
    armature: bpy.types.Object,
    meshes: list[bpy.types.Object],
    indices: dict[str, int],
    deforming: dict[str, int],
) -> wire.rig.SurfaceDescription:
    """The surface of these meshes, less those that are left out of renders, such as a spare outfit."""
    shown = [mesh for mesh in meshes if not mesh.hide_render] or meshes
    with evaluated([armature, *shown]):
        key = repr([list(indices), *(_fingerprint(mesh, armature, deforming) for mesh in shown)])
        if key not in _recent:
            if len(_recent) >= _SURFACES_KEPT:
                del _recent[next(iter(_recent))]
            _recent[key] = _read(armature, shown, indices, deforming)
    return _recent[key]
