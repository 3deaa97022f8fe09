"""Moving the keys of curves to other frames, and to the other side of the body."""

from collections.abc import Callable, Collection

import bpy
import numpy as np

from .contents import bone_channel

NewFrames = Callable[[np.ndarray], np.ndarray]
"""Gives the new place in time of each old one."""

_POINTS = ("co", "handle_left", "handle_right")
"""The attributes of a key that have a frame and a value."""

_COPIED_SETTINGS = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")

_MIRROR = np.diag([-1.0, 1.0, 1.0])
"""Blender takes an armature to be symmetric about its X axis."""


def through(old_times: np.ndarray, new_times: np.ndarray) -> NewFrames:
    """The timing that takes these rising times to those. What lies beyond either end keeps its distance from it."""

    def new_time(time: np.ndarray) -> np.ndarray:
        beyond = time - np.clip(time, old_times[0], old_times[-1])
        return np.interp(time, old_times, new_times) + beyond

    return new_time


def moved_frames(frames: Collection[int], new_frames: NewFrames) -> dict[int, int]:
    """The old frame behind each new one that these frames become. A run that is slowed down stays one run."""
    old = np.array(sorted(frames))
    new = np.rint(new_frames(old)).astype(int)
    stops = np.where(np.isin(old + 1, old), np.roll(new, -1), new + 1)
    rows = zip(old.tolist(), new.tolist(), stops.tolist(), strict=True)
    return {moved: frame for frame, start, stop in rows for moved in range(start, stop)}


def _transform_keys(curve: bpy.types.FCurve, new_frames: NewFrames, factor: float) -> None:
    keys = curve.keyframe_points
    for attribute in _POINTS:
        points = np.empty((len(keys), 2), np.float32)
        keys.foreach_get(attribute, points.reshape(-1))
        points[:, 0] = new_frames(points[:, 0])
        points[:, 1] *= factor
        keys.foreach_set(attribute, points.reshape(-1))
    curve.update()


def retime_curve(curve: bpy.types.FCurve, new_frames: NewFrames) -> None:
    _transform_keys(curve, new_frames, 1.0)


def copy_keys(source: bpy.types.FCurve, target: bpy.types.FCurve) -> None:
    """The target gets the source's keys in place of its own."""
    count = len(source.keyframe_points)
    target.keyframe_points.clear()
    target.keyframe_points.add(count)
    for attribute in (*_COPIED_SETTINGS, *_POINTS):
        values = np.empty(2 * count, np.float32) if attribute in _POINTS else np.empty(count, np.int32)
        source.keyframe_points.foreach_get(attribute, values)
        target.keyframe_points.foreach_set(attribute, values)
    target.update()


def mirrored_path(armature: bpy.types.Object, path: str) -> str:
    """The data path of the same property on the bone's twin. A bone that has none is its own."""
    start, found, rest = path.partition('pose.bones["')
    escaped_name, _, property_path = rest.partition('"]')
    twin = bpy.utils.flip_name(bpy.utils.unescape_identifier(escaped_name))
    if start or not found or twin not in armature.pose.bones:
        return path
    return f'pose.bones["{bpy.utils.escape_identifier(twin)}"]{property_path}'


def mirror_curve(armature: bpy.types.Object, curve: bpy.types.FCurve) -> None:
    """A bone's curve goes to its twin, and moves that as its mirror image. Any other curve stays as it is."""
    bones = armature.data.bones
    own = bone_channel(curve.data_path)
    curve.data_path = mirrored_path(armature, curve.data_path)
    twin = bone_channel(curve.data_path)
    if own is None or twin is None or own[0] not in bones:
        return
    (own_name, name), (twin_name, _) = own, twin
    R_armature_own = np.array(bones[own_name].matrix_local.to_3x3())
    R_armature_twin = np.array(bones[twin_name].matrix_local.to_3x3())
    axis_signs = np.copysign(1, np.diag(R_armature_twin.T @ _MIRROR @ R_armature_own))

    # A mirror turns the axis of a rotation as it does a direction, and then reverses the rotation.
    signs = {
        "location": axis_signs,
        "rotation_euler": -axis_signs,
        "rotation_quaternion": (1, *-axis_signs),
        "rotation_axis_angle": (1, *-axis_signs),
        "scale": (1, 1, 1),
    }
    _transform_keys(curve, np.copy, signs[name][curve.array_index])
