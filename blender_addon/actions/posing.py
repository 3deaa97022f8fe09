"""The pose on screen, which may hold changes that are not keyed yet. Changing the frame would lose those."""

from collections.abc import Mapping, Sequence

import bpy

REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def pose_channels(armature: bpy.types.Object) -> dict[str, list[float]]:
    pose = {name: [0.0] * (len(rest) * len(armature.pose.bones)) for name, rest in REST.items()}
    for name, values in pose.items():
        armature.pose.bones.foreach_get(name, values)
    return pose


def set_pose_channels(armature: bpy.types.Object, pose: Mapping[str, Sequence[float]]) -> None:
    for name, values in pose.items():
        armature.pose.bones.foreach_set(name, list(values))
    armature.update_tag()
