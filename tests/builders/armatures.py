"""Armatures in Blender, and what their evaluated bones do."""

import bpy
import numpy as np
from mathutils import Matrix

from builders.takes import TO_Z_UP, degrees_apart, directions

MANNEQUIN_LIMBS = [
    f"{part}.{s}" for s in "LR" for part in ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")
]


def build(humanoid):
    """The armature of a `builders.humanoids.Humanoid`, active, under a parent that shares its transform."""
    armature = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    armature.parent = bpy.data.objects.new("Parent", None)
    for thing in (armature, armature.parent):
        bpy.context.scene.collection.objects.link(thing)
    armature.parent.matrix_world = Matrix.Rotation(0.4, 4, "X") @ Matrix.Scale(2, 4)
    armature.matrix_basis = armature.parent.matrix_world.inverted() @ Matrix(humanoid.world.tolist())
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones, flags = [armature.data.edit_bones.new(name) for name in humanoid.names], humanoid.flags
    for index, bone in enumerate(bones):
        bone.tail = (0, humanoid.lengths[index], 0)
        bone.matrix = Matrix(humanoid.rest[index].tolist())
        bone.parent = bones[humanoid.parents[index]] if humanoid.parents[index] >= 0 else None
        bone.use_connect = bool(flags["connected"][index])
        bone.use_inherit_rotation = not flags["own_rotation"][index]
        bone.use_local_location = not flags["parent_axes"][index]
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, mode in zip(humanoid.names, humanoid.modes, strict=True):
        armature.pose.bones[name].rotation_mode = mode
    return armature


def evaluated(armature, bones, frames):
    """World matrices, (frames, bones, 4, 4)."""
    scene, rows = bpy.context.scene, []
    current = scene.frame_current
    for frame in frames:
        scene.frame_set(frame)
        rows.append([np.array(armature.matrix_world @ armature.pose.bones[name].matrix) for name in bones])
    scene.frame_set(current)
    return np.array(rows, float)


def heads(armature, bones, frames):
    return evaluated(armature, bones, frames)[..., :3, 3]


def limb_error(armature, limbs, take):
    """The worst angle, in degrees, between the rig's limbs and the take's, with both facing the same way."""
    points = heads(armature, limbs, range(1, len(take.root) + 1))
    x, y, _ = points[0, 3] - points[0, 9]
    facing = np.array(Matrix.Rotation(np.arctan2(y, x), 3, "Z")) @ TO_Z_UP
    return degrees_apart(directions(points), take.directions @ facing.T)


def retarget(take, folder, name="stroll", **options):
    (folder / f"{name}.bvh").write_text(take.bvh())
    files = [{"name": f"{name}.bvh"}]
    assert bpy.ops.motionwright.retarget(directory=str(folder), files=files, **options) == {"FINISHED"}
    return bpy.context.active_object.animation_data.action
