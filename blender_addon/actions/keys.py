"""The keys of one F-curve, read and written in bulk."""

from collections.abc import Iterator

import bpy
import numpy as np

from ..engine.bundle import wire
from .contents import is_muted, key_times, points_of
from .cycles import cycles_modifier
from .slots import CurveHolder

HANDLE_TYPES = {
    item.identifier: item.value
    for item in bpy.types.Keyframe.bl_rna.properties["handle_left_type"].enum_items
}

_HANDLE_SIDES = ("handle_left_type", "handle_right_type")

_OBJECT_GROUP = "Object Transforms"
"""The group in which Blender itself puts an object's own curves."""


def channel_path(channel: wire.rig.CurveChannel) -> str:
    """The data path of the channel's curves."""
    if channel["bone"] is None:
        return channel["path"]
    return f'pose.bones["{bpy.utils.escape_identifier(channel["bone"])}"].{channel["path"]}'


def channel_fcurves(holder: CurveHolder, channel: wire.rig.CurveChannel) -> Iterator[bpy.types.FCurve]:
    """A curve for each column of the channel, made where it is missing."""
    path = channel_path(channel)
    for index in range(channel["values"].shape[1]):
        yield fcurve_in(holder, path, index, channel["bone"])


def fcurve_in(holder: CurveHolder, path: str, index: int, bone: str | None) -> bpy.types.FCurve:
    """The curve, which is made in its bone's group if it is missing."""
    curve = holder.fcurves.find(path, index=index)
    if curve is None:
        group_name = bone or _OBJECT_GROUP
        curve = holder.fcurves.new(path, index=index)
        curve.group = holder.groups.get(group_name) or holder.groups.new(group_name)
    return curve


def key_points(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each column of `values`, its points as Blender lays them out."""
    points = np.empty((values.shape[1], len(times), 2), np.float32)
    points[..., 0] = times
    points[..., 1] = values.T
    return points.reshape(len(points), -1)


def values_played(curve: bpy.types.FCurve, times: np.ndarray, unkeyed: float) -> np.ndarray:
    """The channel's values at these frames. It has the value `unkeyed` if the curve is empty or muted."""
    if is_muted(curve) or curve.is_empty:
        return np.full(len(times), unkeyed, float)
    key_frames, key_values = points_of(curve).reshape(-1, 2).T
    has_a_key_on_each = len(key_frames) == 1 or np.isin(times, key_frames).all()
    if has_a_key_on_each and not is_modified(curve):
        return np.interp(times, key_frames, key_values)
    return np.array([curve.evaluate(time) for time in times.tolist()])


def is_modified(curve: bpy.types.FCurve) -> bool:
    """Whether a modifier other than an endless Cycles makes the curve play something else than its keys."""
    repeating = cycles_modifier(curve)
    return any(modifier != repeating and not modifier.mute for modifier in curve.modifiers)


def bake(curve: bpy.types.FCurve, frames: range, unkeyed: float) -> None:
    """The curve plays what it played on these frames, from a key on each. Only an endless Cycles stays on it."""
    times = np.array(frames)
    values = values_played(curve, times, unkeyed)
    repeating = cycles_modifier(curve)
    for modifier in list(curve.modifiers):
        if modifier != repeating:
            curve.modifiers.remove(modifier)
    _unmute(curve)
    if curve.sampled_points:
        curve.convert_to_keyframes(frames.start, frames.stop)
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(times))
    curve.keyframe_points.foreach_set("co", key_points(times, values[:, None])[0])
    curve.update()


def hold_at(curve: bpy.types.FCurve, frames: list[int], unkeyed: float) -> None:
    """Gives the curve a key on each of these frames, and keeps its shape when other keys change."""
    times = key_times(curve)
    if (np.diff(times) > 1).any():
        _freeze_handles(curve)
    missing = [frame for frame in frames if frame not in times]
    values = [curve.evaluate(frame) if len(times) else unkeyed for frame in missing]
    for frame, value in zip(missing, values, strict=True):
        curve.keyframe_points.insert(frame, value)


def replace_keys(curve: bpy.types.FCurve, times: np.ndarray, values: np.ndarray) -> None:
    """These keys take the place of all from the first of the `times` to the last."""
    keys = curve.keyframe_points
    old_times = key_times(curve)
    inside = np.flatnonzero((old_times >= times[0]) & (old_times <= times[-1]))

    # Removing a key is slow, so those in the range are used again, and only any left over go.
    reused = inside[: len(times)]
    for index in reversed(inside[len(times) :].tolist()):
        keys.remove(keys[index], fast=True)
    first_added = len(keys)
    keys.add(len(times) - len(reused))
    rows = np.concatenate([reused, np.arange(first_added, len(keys))])

    points = points_of(curve).reshape(-1, 2)
    points[rows] = np.column_stack([times, values])
    keys.foreach_set("co", points.ravel())
    if len(reused):
        _set_handles(curve, reused, "AUTO_CLAMPED")
    curve.update()


def _unmute(curve: bpy.types.FCurve) -> None:
    """The other curves of a muted group stay silent."""
    group = curve.group
    if group and group.mute:
        for sibling in group.channels:
            sibling.mute = is_muted(sibling)
        group.mute = False
    curve.mute = False


def _handle_types(curve: bpy.types.FCurve, side: str) -> np.ndarray:
    types = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get(side, types)
    return types


def _set_handles(curve: bpy.types.FCurve, keys: np.ndarray, handle_type: str) -> None:
    for side in _HANDLE_SIDES:
        types = _handle_types(curve, side)
        types[keys] = HANDLE_TYPES[handle_type]
        curve.keyframe_points.foreach_set(side, types)


def _freeze_handles(curve: bpy.types.FCurve) -> None:
    """Automatic handles all shift when any key changes, and the curve between sparse keys with them."""
    automatic_types = [HANDLE_TYPES["AUTO"], HANDLE_TYPES["AUTO_CLAMPED"]]
    is_automatic = np.isin(_handle_types(curve, "handle_left_type"), automatic_types)
    _set_handles(curve, np.flatnonzero(is_automatic), "ALIGNED")
