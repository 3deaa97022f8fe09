"""What an action holds: its frames, its keys and the bones that it moves."""

import re

import bpy
import numpy as np

from .slots import action_of, fcurves_of

_BONE_PATH = re.compile(r'pose\.bones\["(.*)"\]\.(?:location|rotation_\w+|scale)')


def frames_of(action: bpy.types.Action) -> range:
    first, last = action.frame_range
    return range(round(first), round(last) + 1)


def points_of(curve: bpy.types.FCurve) -> np.ndarray:
    """The frame and the value of each key in turn, as Blender lays them out."""
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    return points


def bones_moved(paths: set[str]) -> set[str]:
    matches = filter(None, map(_BONE_PATH.fullmatch, paths))
    return {bpy.utils.unescape_identifier(found[1]) for found in matches}


def actions_for(armature: bpy.types.Object, every: bool = True) -> list[bpy.types.Action]:
    """The one that the rig plays, or `every` one made for it: nearly all the bones that they move are its own."""
    if not every:
        return list(filter(None, [action_of(armature)]))
    own = set(armature.pose.bones.keys())
    moved = {a: bones_moved({curve.data_path for curve in fcurves_of(armature, a)}) for a in bpy.data.actions}
    return [action for action, bones in moved.items() if len(bones & own) > 0.9 * len(bones)]
