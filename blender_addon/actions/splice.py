"""Rewriting some channels over some frames, in a copy of an action."""

import bpy
import numpy as np

from ..messages import Message
from .contents import points_of
from .slots import action_of, curves_in, fcurves_of
from .stepwise import Stepwise, at_once
from .write import HANDLE_TYPES, channel_fcurves, check_animatable, key_points, unfinished

_HANDLES = ("handle_left_type", "handle_right_type")
_SAME_VALUE = 1e-5


def _modes(curve: bpy.types.FCurve, attribute: str) -> np.ndarray:
    values = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get(attribute, values)
    return values


def _freeze_handles(curve: bpy.types.FCurve) -> None:
    """Automatic handles all shift when any key changes, and the curve between sparse keys with them."""
    automatic = np.isin(_modes(curve, _HANDLES[0]), [HANDLE_TYPES["AUTO"], HANDLE_TYPES["AUTO_CLAMPED"]])
    for side in _HANDLES:
        curve.keyframe_points.foreach_set(
            side, np.where(automatic, HANDLE_TYPES["ALIGNED"], _modes(curve, side)).astype(np.int32)
        )


def _played(curve: bpy.types.FCurve, times: np.ndarray, resting: float) -> np.ndarray:
    """The curve's values at these frames, read from its keys where it has one on each."""
    frames, values = points_of(curve).reshape(-1, 2).T
    if not len(frames):
        return np.full(len(times), resting)
    if len(frames) == 1 or (np.isin(times, frames).all() and not curve.modifiers):
        return np.interp(times, frames, values)
    return np.array([curve.evaluate(time) for time in times.tolist()])


def _replace_keys(
    curve: bpy.types.FCurve, points: np.ndarray, resting: float, span: tuple[float, float]
) -> None:
    """A key just outside each end holds the curve as it was over the rest of the action's `span`."""
    keys, first, last = curve.keyframe_points, points[0], points[-2]
    times = points_of(curve)[::2]
    if (np.diff(times) > 1).any():
        _freeze_handles(curve)
    edges = [frame for frame in (first - 1, last + 1) if span[0] <= frame <= span[1] and frame not in times]
    for frame, value in [(frame, curve.evaluate(frame) if len(times) else resting) for frame in edges]:
        keys.insert(frame, value)
    times, count = points_of(curve)[::2], len(points) // 2
    inside = np.flatnonzero((times >= first) & (times <= last))
    # Removing a key is slow, so those in the range are used again, and only any left over go.
    for index in inside[count:][::-1].tolist():
        keys.remove(keys[index], fast=True)
    reused, kept = inside[:count], len(keys)
    keys.add(count - len(reused))
    merged = points_of(curve).reshape(-1, 2)
    merged[np.r_[reused, kept : len(keys)]] = points.reshape(-1, 2)
    keys.foreach_set("co", merged.ravel())
    for side in _HANDLES if len(reused) else ():
        modes = _modes(curve, side)
        modes[reused] = HANDLE_TYPES["AUTO_CLAMPED"]
        keys.foreach_set(side, modes)
    curve.update()


def _splicing(
    armature: bpy.types.Object, action: bpy.types.Action, curves: Message, first_frame: int
) -> Stepwise[None]:
    holder, times = curves_in(action, armature, create=True), first_frame + np.arange(curves["frames"])
    span = tuple(action.curve_frame_range) if len(holder.fcurves) else (np.inf, -np.inf)
    for done, channel in enumerate(curves["channels"], 1):
        bone, fcurves = armature.pose.bones[channel["bone"]], list(channel_fcurves(holder, channel))
        resting = tuple(getattr(bone, channel["path"]))
        was = np.column_stack(
            [_played(curve, times, rest) for curve, rest in zip(fcurves, resting, strict=True)]
        )
        values = _nearest(
            np.broadcast_to(channel["values"], was.shape), was, channel["path"], bone.rotation_mode
        )
        differs = abs(values - was).max(0) > _SAME_VALUE
        for column, (curve, points) in enumerate(zip(fcurves, key_points(times, values), strict=True)):
            if differs[column] or (len(curve.keyframe_points) > 1 and times[-1] > span[1]):
                _replace_keys(curve, points, resting[column], span)
            elif not curve.keyframe_points:
                holder.fcurves.remove(curve)
        yield done / len(curves["channels"])


def splice(armature: bpy.types.Object, curves: Message, first_frame: int) -> None:
    """Replaces these channels, over these frames, in the action that the armature plays."""
    at_once(_splicing(armature, armature.animation_data.action, curves, first_frame))
    armature.update_tag(refresh={"TIME"})
    bpy.context.view_layer.update()


def spliced_copy(
    armature: bpy.types.Object, name: str, curves: Message, first_frame: int
) -> Stepwise[bpy.types.Action]:
    """A copy of the armature's action, not played yet, with these channels replaced over these frames."""
    check_animatable(armature)
    original = action_of(armature)
    with unfinished(original.copy() if original else bpy.data.actions.new(name)) as action:
        action.name = name
        yield from _splicing(armature, action, curves, first_frame)
    return action


def end_at(armature: bpy.types.Object, action: bpy.types.Action, last_frame: int) -> None:
    """For an action that was lengthened. If it was a cycle, its end no longer leads into its start."""
    action.use_cyclic = False
    if action.use_frame_range:
        action.frame_end = last_frame
    for curve in fcurves_of(armature, action):
        for cycles in [modifier for modifier in curve.modifiers if modifier.type == "CYCLES"]:
            curve.modifiers.remove(cycles)


def _nearest(values: np.ndarray, was: np.ndarray, path: str, order: str) -> np.ndarray:
    """The same rotations in the numbers nearest the old keys, so that nothing spins where the two meet."""
    if path == "rotation_quaternion":
        return values * np.where((values * was).sum(1, keepdims=True)[[0, -1]].sum() < 0, -1, 1)
    if path != "rotation_euler":
        return values
    other = values * np.where(np.arange(3) == "XYZ".index(order[1]), -1, 1) + np.pi
    choices = [
        angles + 2 * np.pi * np.round((was[0] - angles[0]) / (2 * np.pi)) for angles in (values, other)
    ]
    return min(choices, key=lambda angles: abs(angles[0] - was[0]).sum())
