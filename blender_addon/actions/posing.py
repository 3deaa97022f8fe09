"""The pose on screen, which may hold changes that are not keyed yet. Changing the frame would lose those."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import bpy
import numpy as np

REST = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}
"""The transform channels of a bone or an object, with their values at rest."""

PoseChannels = dict[str, np.ndarray]
"""For each name in `REST`, every bone's values: (bones, width)."""


def pose_channels(armature: bpy.types.Object) -> PoseChannels:
    bones = armature.pose.bones
    pose = {name: np.empty((len(bones), len(rest)), np.float32) for name, rest in REST.items()}
    for name, values in pose.items():
        bones.foreach_get(name, values.reshape(-1))
    return pose


def with_bones_at_rest(
    armature: bpy.types.Object, pose: PoseChannels, names: Collection[str]
) -> PoseChannels:
    """A copy of the pose in which the named bones rest."""
    is_named = np.array([bone.name in names for bone in armature.pose.bones], bool)
    return {name: np.where(is_named[:, None], REST[name], values) for name, values in pose.items()}


def set_pose_channels(armature: bpy.types.Object, pose: Mapping[str, np.ndarray | Sequence[float]]) -> None:
    for name, values in pose.items():
        armature.pose.bones.foreach_set(name, np.array(values, np.float32).reshape(-1))
    armature.update_tag()


def object_channels(thing: bpy.types.Object) -> dict[str, list[float]]:
    return {name: list(getattr(thing, name)) for name in REST}


def set_object_channels(thing: bpy.types.Object, channels: Mapping[str, Sequence[float]]) -> None:
    for name, values in channels.items():
        if list(getattr(thing, name)) != list(values):
            setattr(thing, name, list(values))


@contextmanager
def kept_on_screen(armature: bpy.types.Object) -> Iterator[None]:
    """After the block the frame is as it was, and so are the armature's pose and that of all else that is animated."""
    scene = bpy.context.scene
    frame = scene.frame_current
    subframe = scene.frame_subframe
    bpy.context.view_layer.update()  # A script may have set the frame, and the poses have yet to follow.
    animated = {armature, *(thing for thing in scene.objects if thing.animation_data)}
    kept = [(thing, object_channels(thing), thing.pose and pose_channels(thing)) for thing in animated]
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        for thing, placement, pose in kept:
            with suppress(ReferenceError):  # The user deleted it while a job paused.
                set_object_channels(thing, placement)
                if pose:
                    _restore_pose(thing, pose)


def _restore_pose(armature: bpy.types.Object, pose: PoseChannels) -> None:
    """Leaves alone an armature that has the pose already, or whose bones have been added to or deleted."""
    now = pose_channels(armature)
    has_same_bones = now["location"].shape == pose["location"].shape
    if has_same_bones and not all(np.array_equal(now[name], pose[name]) for name in REST):
        set_pose_channels(armature, pose)
