"""What an action holds: its frames, its keys and the bones that it moves."""

import re
import zlib
from collections.abc import Iterable

import bpy
import numpy as np

from .slots import GROUPS_SILENCE_CURVES, fcurves_of, is_shared

_BONE_PATH = re.compile(r'pose\.bones\["(.*)"\]\.(location|rotation_(?:quaternion|euler|axis_angle)|scale)')

_SHARE_OF_OWN_BONES = 0.9
"""An action was made for a rig if more than this share of its bones are the rig's. A few may have been renamed."""


def keyed_frames(armature: bpy.types.Object, action: bpy.types.Action) -> range:
    """The action's manual frame range, or else from the armature's first key in it to its last."""
    first, last = action.frame_range if action.use_frame_range else key_span(armature, action)
    return range(round(first), round(last) + 1)


def key_span(armature: bpy.types.Object, action: bpy.types.Action) -> tuple[float, float]:
    """The times of the armature's first and last key. Another character's keys in the action do not count."""
    curves = fcurves_of(armature, action) if is_shared(action) else []
    spans = [curve.range() for curve in curves if not curve.is_empty]
    if not spans:
        return tuple(action.curve_frame_range)
    return min(first for first, _ in spans), max(last for _, last in spans)


def points_of(curve: bpy.types.FCurve) -> np.ndarray:
    """The frame and the value of each key in turn, as Blender lays them out."""
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    return points


def checksum(thing: bpy.types.Object, action: bpy.types.Action) -> int:
    """A number that changes with any of the object's keys in the action."""
    total = 0
    for curve in fcurves_of(thing, action):
        total = zlib.crc32(points_of(curve).data, total)
    return total


def key_times(curve: bpy.types.FCurve) -> np.ndarray:
    return points_of(curve).reshape(-1, 2)[:, 0]


def is_muted(curve: bpy.types.FCurve) -> bool:
    return curve.mute or bool(GROUPS_SILENCE_CURVES and curve.group and curve.group.mute)


def paths_of(armature: bpy.types.Object, action: bpy.types.Action | None) -> set[str]:
    """The data paths that the action animates on the armature."""
    return {curve.data_path for curve in fcurves_of(armature, action)} if action else set()


def bone_channel(path: str) -> tuple[str, str] | None:
    """The bone's name and its property, if the data path leads to a bone's transform."""
    found = _BONE_PATH.fullmatch(path)
    return (bpy.utils.unescape_identifier(found[1]), found[2]) if found else None


def bones_moved(paths: Iterable[str]) -> set[str]:
    """The names of the bones whose transforms are among these data paths."""
    return {bone for bone, _ in filter(None, map(bone_channel, paths))}


def actions_for(armature: bpy.types.Object) -> list[bpy.types.Action]:
    """Every action in the file that was made for this rig."""
    own_bones = set(armature.pose.bones.keys())

    def is_made_for_it(action: bpy.types.Action) -> bool:
        bones = bones_moved(paths_of(armature, action))
        return len(bones & own_bones) > _SHARE_OF_OWN_BONES * len(bones)

    return list(filter(is_made_for_it, bpy.data.actions))
