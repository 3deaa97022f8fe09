"""The engine's curves as keys, written in bulk. The user's own actions are never changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..errors import UserError
from ..messages import Message
from .slots import action_of, assign, curves_in
from .stepwise import Stepwise, at_once

HANDLE_TYPES = {
    item.identifier: item.value
    for item in bpy.types.Keyframe.bl_rna.properties["handle_left_type"].enum_items
}
_OBJECT_GROUP = "Object Transforms"


def check_animatable(armature: bpy.types.Object) -> None:
    if armature.library or (armature.override_library and armature.override_library.is_system_override):
        raise UserError(
            f"{armature.name} is linked from another file and cannot be animated. "
            "Make an editable override of it first (Object > Library Override > Make)."
        )


def channel_fcurves(holder: Any, channel: Message) -> Iterator[bpy.types.FCurve]:
    """One for each column of the channel, made where missing."""
    bone, path = channel["bone"], channel["path"]
    if bone is not None:
        path = f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{path}'
    group = holder.groups.get(bone or _OBJECT_GROUP) or holder.groups.new(bone or _OBJECT_GROUP)
    fcurves = holder.fcurves
    for index in range(channel["values"].shape[1]):
        if (curve := fcurves.find(path, index=index)) is None:
            curve = fcurves.new(path, index=index)
            curve.group = group
        yield curve


def key_points(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each column of `values`, its points as Blender lays them out."""
    points = np.empty((values.shape[1], len(times), 2), np.float32)
    points[..., 0], points[..., 1] = times, values.T
    return points.reshape(len(points), -1)


def _fill(holder: Any, channel: Message, first_frame: float, cyclic: bool) -> None:
    values, slopes = channel["values"], channel["slopes"]
    times = first_frame + (np.arange(len(values)) if slopes is None else channel["times"])
    arrays = {"co": key_points(times, values)}
    if slopes is not None:
        thirds = np.pad(np.diff(times), 1, "edge") / 3
        for side, reach in (("handle_left", -thirds[:-1]), ("handle_right", thirds[1:])):
            arrays[f"{side}_type"] = np.full((values.shape[1], len(times)), HANDLE_TYPES["ALIGNED"], np.int32)
            arrays[side] = key_points(times + reach, values + slopes * reach[:, None])
    for column, curve in enumerate(channel_fcurves(holder, channel)):
        curve.keyframe_points.add(len(times))
        for attribute, array in arrays.items():
            curve.keyframe_points.foreach_set(attribute, array[column])
        if cyclic and len(times) > 1:
            cycles = curve.modifiers.new("CYCLES")
            cycles.mode_before = cycles.mode_after = (
                "REPEAT_OFFSET" if channel["path"] == "location" else "REPEAT"
            )
        curve.update()


@contextmanager
def unfinished(action: bpy.types.Action) -> Iterator[bpy.types.Action]:
    """Removed if the block fails or is cancelled, and otherwise saved whether or not anything plays it."""
    action.use_fake_user = True
    try:
        yield action
    except BaseException:
        bpy.data.actions.remove(action)
        raise


def building(
    armature: bpy.types.Object, name: str, curves: Message, first_frame: float, share: float = 1.0
) -> Stepwise[bpy.types.Action]:
    """A new action, which is not played yet. It yields `share` after each channel."""
    check_animatable(armature)
    with unfinished(bpy.data.actions.new(name)) as action:
        holder = curves_in(action, armature, create=True)
        for channel in curves["channels"]:
            _fill(holder, channel, first_frame, curves["cyclic"])
            yield share
    if curves["cyclic"]:
        action.use_frame_range = action.use_cyclic = True
        action.frame_range = first_frame, first_frame + curves["frames"] - 1
    return action


def play(armature: bpy.types.Object, action: bpy.types.Action) -> None:
    """Makes it the armature's action, and keeps the one before from being lost on saving."""
    if (earlier := action_of(armature)) and not earlier.library:
        earlier.use_fake_user = True
    assign(armature, action)
    bpy.context.view_layer.update()


def play_in_full(armature: bpy.types.Object, action: bpy.types.Action) -> None:
    """The action before may have been a faint or additive layer over NLA tracks."""
    data = armature.animation_data or armature.animation_data_create()
    data.action_blend_type, data.action_influence = "REPLACE", 1.0
    play(armature, action)


def write_action(
    armature: bpy.types.Object, name: str, curves: Message, first_frame: float
) -> bpy.types.Action:
    action = at_once(building(armature, name, curves, first_frame))
    play_in_full(armature, action)
    return action
