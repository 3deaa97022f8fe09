"""Builds the mannequin's armature and skinned mesh in the scene."""

import bpy
import numpy as np
from mathutils import Vector

from ..actions.selection import select_only
from .figure import PAINTS, Paint, surfaces
from .loft import Surface
from .skeleton import BONES


def _material(paint: Paint) -> bpy.types.Material:
    """The material of this paint. Mannequins in one file share it."""
    if paint.name in bpy.data.materials:
        return bpy.data.materials[paint.name]
    material = bpy.data.materials.new(paint.name)
    material.diffuse_color = paint.colour
    material.roughness = paint.roughness
    if not material.node_tree:  # Before Blender 5.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = paint.colour
    shader.inputs["Roughness"].default_value = paint.roughness
    return material


def _units_in_a_metre(scene: bpy.types.Scene) -> float:
    """100 in a scene whose Unit Scale is 0.01, as is usual for Unreal."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else 1 / units.scale_length


def _armature(context: bpy.types.Context, scale: float) -> bpy.types.Object:
    armature = bpy.data.objects.new("Mannequin", bpy.data.armatures.new("Mannequin"))
    armature.show_in_front = True
    armature.data.display_type = "WIRE"
    context.collection.objects.link(armature)
    select_only(context, armature)

    bpy.ops.object.mode_set(mode="EDIT")
    edit_bones = armature.data.edit_bones
    for bone in BONES:
        edit_bone = edit_bones.new(bone.name)
        edit_bone.head = scale * Vector(bone.head)
        edit_bone.tail = scale * Vector(bone.tail)
        edit_bone.parent = edit_bones.get(bone.parent)
        edit_bone.align_roll(bone.z_axis)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _body(scale: float) -> bpy.types.Object:
    parts = surfaces()
    first_vertices = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])]).tolist()
    vertices = scale * np.vstack([part.vertices for part in parts])
    faces = []
    for first_vertex, part in zip(first_vertices, parts, strict=True):
        faces += [[first_vertex + corner for corner in face] for face in part.faces]

    mesh = bpy.data.meshes.new("Mannequin body")
    mesh.from_pydata(vertices.tolist(), [], faces, shade_flat=False)
    mesh.polygons.foreach_set("material_index", [part.material for part in parts for _ in part.faces])
    for paint in PAINTS:
        mesh.materials.append(_material(paint))

    body = bpy.data.objects.new("Mannequin body", mesh)
    for first_vertex, part in zip(first_vertices, parts, strict=True):
        _add_weights(body, part, first_vertex)
    return body


def _add_weights(body: bpy.types.Object, part: Surface, first_vertex: int) -> None:
    """Blender takes one weight a call, so the vertices that share a weight go together."""
    for bone, weights in part.weights.items():
        group = body.vertex_groups.get(bone) or body.vertex_groups.new(name=bone)
        for weight in np.unique(weights[weights > 0]):
            vertices = first_vertex + np.flatnonzero(weights == weight)
            group.add(vertices.tolist(), weight, "REPLACE")


def add_mannequin(context: bpy.types.Context) -> bpy.types.Object:
    """The new armature, selected and active. It stands at the 3D cursor, at human size in the scene's units."""
    scale = _units_in_a_metre(context.scene)
    armature = _armature(context, scale)
    body = _body(scale)
    context.collection.objects.link(body)
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature
    armature.location = context.scene.cursor.location
    context.view_layer.update()
    return armature
