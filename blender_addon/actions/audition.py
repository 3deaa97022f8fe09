"""Playing an action for a moment, and leaving no trace of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import bpy

from .slots import action_of, assign, fcurves_of, slot_name

_BONE_PATH = re.compile(r'pose\.bones\["(.*)"\]\.(?:location|rotation_\w+|scale)')
_CHANNELS = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def bones_moved(paths: set[str]) -> set[str]:
    return {
        bpy.utils.unescape_identifier(found[1]) for path in paths if (found := _BONE_PATH.fullmatch(path))
    }


def actions_for(armature: bpy.types.Object) -> list[bpy.types.Action]:
    """The actions that were made for this rig: nearly all the bones that they move are its own."""
    own = set(armature.pose.bones.keys())
    moved = {a: bones_moved({curve.data_path for curve in fcurves_of(armature, a)}) for a in bpy.data.actions}
    return [action for action, bones in moved.items() if len(bones & own) > 0.9 * len(bones)]


def frames_of(action: bpy.types.Action) -> range:
    first, last = action.frame_range
    return range(round(first), round(last) + 1)


def pose_channels(armature: bpy.types.Object) -> dict[str, list[float]]:
    pose = {name: [0.0] * (len(rest) * len(armature.pose.bones)) for name, rest in _CHANNELS.items()}
    for name, values in pose.items():
        armature.pose.bones.foreach_get(name, values)
    return pose


def set_pose_channels(armature: bpy.types.Object, pose: Mapping[str, Sequence[float]]) -> None:
    for name, values in pose.items():
        armature.pose.bones.foreach_set(name, list(values))


@contextmanager
def auditioning(armature: bpy.types.Object, action: bpy.types.Action) -> Iterator[None]:
    """The armature plays this action alone, from rest. Afterwards its pose and animation are as they were."""
    scene, bones, had_data = bpy.context.scene, armature.pose.bones, armature.animation_data is not None
    data = armature.animation_data or armature.animation_data_create()
    before, slot, frame = action_of(armature), slot_name(armature), scene.frame_current
    settings = {"use_nla": False, "action_influence": 1.0, "action_blend_type": "REPLACE"}
    saved = [(data, name, getattr(data, name)) for name in (*settings, "use_tweak_mode")]
    saved += [(armature, name, tuple(getattr(armature, name))) for name in _CHANNELS]
    pose = pose_channels(armature)
    try:
        assign(armature, action)
        for name, value in settings.items():
            setattr(data, name, value)
        set_pose_channels(armature, {name: rest * len(bones) for name, rest in _CHANNELS.items()})
        yield
    finally:
        assign(armature, before, slot)
        scene.frame_set(frame)
        for owner, name, value in saved:
            setattr(owner, name, value)
        set_pose_channels(armature, pose)
        if not had_data:
            armature.animation_data_clear()
        armature.update_tag()
        bpy.context.view_layer.update()
