"""What Blender shows of an armature, and changing its keys as a user does."""

import bpy
import numpy as np

from blender_addon.actions.slots import fcurves_of


def heads(armature, bones, frames=None):
    """The world positions of these bones' heads on these frames, or on all of the action's: (frames, bones, 3)."""
    if frames is None:
        first, last = armature.animation_data.action.frame_range
        frames = range(round(first), round(last) + 1)
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([armature.matrix_world @ armature.pose.bones[bone].head for bone in bones])
    return np.array(rows)


def values_at(armature, path, frame):
    """What the active action's curves on this data path play on the frame."""
    return np.array([curve.evaluate(frame) for curve in fcurves_of(armature) if curve.data_path == path])


def key_by_hand(armature, bone, name, values, frame):
    """Poses the bone and inserts a key. Returns the data path."""
    bpy.context.scene.frame_set(frame)
    setattr(armature.pose.bones[bone], name, values)
    armature.pose.bones[bone].keyframe_insert(name, frame=frame)
    return armature.pose.bones[bone].path_from_id(name)
