"""Builds the mannequin's armature and skinned mesh in the scene."""

import bpy
import numpy as np

from ..actions.selection import select_only
from .figure import FINISHES, Finish, surfaces
from .skeleton import BONES


def _material(finish: Finish) -> bpy.types.Material:
    """Mannequins in one file share their materials."""
    if finish.name in bpy.data.materials:
        return bpy.data.materials[finish.name]
    material = bpy.data.materials.new(finish.name)
    material.diffuse_color, material.roughness = finish.colour, finish.roughness
    if not material.node_tree:  # Before Blender 5.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = finish.colour
    shader.inputs["Roughness"].default_value = finish.roughness
    return material


def _armature(context: bpy.types.Context) -> bpy.types.Object:
    armature = bpy.data.objects.new("Mannequin", bpy.data.armatures.new("Mannequin"))
    armature.show_in_front, armature.data.display_type = True, "WIRE"
    context.collection.objects.link(armature)
    select_only(context, armature)

    bpy.ops.object.mode_set(mode="EDIT")
    edit_bones = armature.data.edit_bones
    for bone in BONES:
        made = edit_bones.new(bone.name)
        made.head, made.tail, made.parent = bone.head, bone.tail, edit_bones.get(bone.parent)
        made.align_roll(bone.z_axis)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _body() -> bpy.types.Object:
    parts = surfaces()
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)]).tolist()
    placed = list(zip(starts, parts, strict=False))
    mesh = bpy.data.meshes.new("Mannequin body")
    faces = [[start + corner for corner in face] for start, part in placed for face in part.faces]
    mesh.from_pydata(np.vstack([part.vertices for part in parts]).tolist(), [], faces, shade_flat=False)
    mesh.polygons.foreach_set("material_index", [part.material for part in parts for _ in part.faces])
    for finish in FINISHES:
        mesh.materials.append(_material(finish))

    body = bpy.data.objects.new("Mannequin body", mesh)
    for start, part in placed:
        for bone, weights in part.weights.items():
            group = body.vertex_groups.get(bone) or body.vertex_groups.new(name=bone)
            for weight in np.unique(weights[weights > 0]):
                group.add((start + np.flatnonzero(weights == weight)).tolist(), weight, "REPLACE")
    return body


def add_mannequin(context: bpy.types.Context) -> bpy.types.Object:
    """Returns the armature, selected and active, standing at the 3D cursor."""
    armature, body = _armature(context), _body()
    context.collection.objects.link(body)
    body.parent = armature
    body.modifiers.new("Armature", "ARMATURE").object = armature
    armature.location = context.scene.cursor.location
    context.view_layer.update()
    return armature
