"""Rewriting some channels over some frames, in a copy of an action."""

import bpy
import numpy as np

from . import Message
from .slots import action_of, assign, curves_in, slot_name
from .write import channel_fcurves, check_animatable, key_points, play


def _splice(curve: bpy.types.FCurve, points: np.ndarray, resting: float) -> None:
    """Replaces the keys among these frames. Those outside keep their values and their handles."""
    keys, first, last = curve.keyframe_points, points[0], points[-2]
    old = np.empty(2 * len(keys), np.float32)
    keys.foreach_get("co", old)
    times = old[::2]
    # A key just outside each end holds the curve where it was, unless the action ends there.
    edges = [(first - 1, (times < first).any()), (last + 1, (times > last).any())]
    for frame, value in [
        (frame, curve.evaluate(frame)) for frame, beyond in edges if beyond and frame not in times
    ]:
        keys.insert(frame, value, options={"FAST"})
    if len(times) < 2:
        held = old[1] if len(times) else resting
        for frame in (first - 1, last + 1):
            keys.insert(frame, held, options={"FAST"})
    for key in reversed([key for key in keys if first <= key.co.x <= last]):
        keys.remove(key, fast=True)
    kept = np.empty(2 * len(keys), np.float32)
    keys.foreach_get("co", kept)
    keys.add(len(points) // 2)
    keys.foreach_set("co", np.concatenate([kept, points]))
    curve.update()


def write_into_copy(
    armature: bpy.types.Object, name: str, curves: Message, first_frame: int
) -> bpy.types.Action:
    """A copy of the armature's action in which only these channels, over these frames, are replaced."""
    check_animatable(armature)
    original = action_of(armature)
    action = original.copy() if original else bpy.data.actions.new(name)
    action.name, action.use_fake_user = name, True
    play(armature, action, slot_name(armature))
    holder = curves_in(action, armature, create=True)
    assign(armature, action, slot_name(armature))
    times = first_frame + np.arange(curves["frames"])
    for channel in curves["channels"]:
        values = np.broadcast_to(channel["values"], (len(times), channel["values"].shape[1]))
        resting = np.array(getattr(armature.pose.bones[channel["bone"]], channel["path"]))
        fcurves = list(channel_fcurves(holder, channel))
        was = np.array(
            [
                [c.evaluate(t) for t in times] if c.keyframe_points else [r] * len(times)
                for c, r in zip(fcurves, resting, strict=True)
            ]
        ).T
        values = _nearest(values, was, channel["path"], armature.pose.bones[channel["bone"]].rotation_mode)
        for curve, points, rest, change in zip(
            fcurves, key_points(times, values), resting, abs(values - was).max(0), strict=True
        ):
            if change > 1e-5:
                _splice(curve, points, rest)
            elif not curve.keyframe_points:
                holder.fcurves.remove(curve)
    armature.update_tag(refresh={"TIME"})
    bpy.context.view_layer.update()
    return action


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
