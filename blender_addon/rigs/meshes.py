"""The meshes that an armature moves, as undeformed points in the armature's space."""

from typing import NamedTuple

import bpy
import numpy as np


class Piece(NamedTuple):
    """Some of one mesh's vertices."""

    mesh: bpy.types.Object
    data: bpy.types.Mesh
    vertices: np.ndarray
    points: np.ndarray
    rigid_bone: str
    """The bone that the whole mesh hangs from, if it is not deformed."""


def rigid_bone_of(mesh: bpy.types.Object, armature: bpy.types.Object) -> str:
    """The bone that the mesh hangs from, or empty. A mesh with no faces is a control's shape, and does not count."""
    hangs_from_bone = mesh.parent == armature and mesh.parent_type == "BONE" and mesh.data.polygons
    return mesh.parent_bone if hangs_from_bone and mesh.parent_bone in armature.data.bones else ""


def meshes_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The scene's meshes that the armature deforms, and those that hang from its bones."""
    return [
        thing
        for thing in bpy.context.scene.objects
        if thing.type == "MESH" and (thing.find_armature() == armature or rigid_bone_of(thing, armature))
        if thing.data.vertices
    ]


def piece_of(
    mesh: bpy.types.Object, data: bpy.types.Mesh, armature: bpy.types.Object, most_points: float = np.inf
) -> Piece:
    """Evenly spread vertices of `data`, which is the object's own mesh or what its modifiers make of that."""
    T_armature_mesh = armature.matrix_world.inverted_safe() @ mesh.matrix_world
    rigid_bone = "" if mesh.find_armature() == armature else rigid_bone_of(mesh, armature)
    if rigid_bone:
        bone = armature.pose.bones[rigid_bone]
        T_armature_mesh = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ T_armature_mesh

    in_mesh = np.empty((len(data.vertices), 3), np.float32)
    data.vertices.foreach_get("co", in_mesh.reshape(-1))
    step = 1 + int(len(in_mesh) / most_points)
    matrix = np.array(T_armature_mesh)
    # `@` would wake BLAS's threads on a large mesh.
    points = np.einsum("ij,pj->pi", matrix[:3, :3], in_mesh[::step]) + matrix[:3, 3]
    return Piece(mesh, data, np.arange(0, len(in_mesh), step), points, rigid_bone)


def strongest_bones(piece: Piece, rows: np.ndarray, deforming: dict[str, int]) -> list[int]:
    """The bone that moves each of these points most, or -1."""
    names = piece.mesh.vertex_groups.keys()
    bone_of_group = {group: deforming[name] for group, name in enumerate(names) if name in deforming}
    vertices = piece.data.vertices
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
