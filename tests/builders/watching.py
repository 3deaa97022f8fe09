"""Where Blender itself puts a rig's bones."""

import bpy
import numpy as np


def bone_matrix(armature, bone, frame):
    bpy.context.scene.frame_set(frame)
    return armature.matrix_world @ armature.pose.bones[bone].matrix


def bone_head(armature, bone, frame):
    return np.array(bone_matrix(armature, bone, frame).translation)


def all_heads(armature, frames, bones=None):
    """(frames, bones, 3), in the world."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        chosen = [armature.pose.bones[name] for name in bones] if bones else armature.pose.bones
        rows.append([armature.matrix_world @ bone.head for bone in chosen])
    return np.array(rows)
