"""Keying a prop from the hand that holds it, as Blender plays that hand. So no layer or constraint can part them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ..actions.contents import key_times
from ..actions.keys import fcurve_in, hold_at, replace_keys
from ..actions.overrides import evaluated, posable
from ..actions.parent_motion import parent_matrix
from ..actions.scrubbing import scrub
from ..actions.slots import action_of, curves_in
from ..actions.stepwise import Stepwise
from ..actions.timing import scene_timing
from .holds import PlayedHold, played_holds
from .own_state import as_the_user_left_it, keyed_props, own_channels, play_keys, remove_keys

_ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
"""Every other mode is an order of Euler angles."""


def bone_in_world(armature: bpy.types.Object, bone: str) -> Matrix:
    """T_world_bone without any scale, so that a stretched arm does not stretch what it holds."""
    location, rotation, _scale = (armature.matrix_world @ armature.pose.bones[bone].matrix).decompose()
    return Matrix.LocRotScale(location, rotation, None)


@dataclass
class _Reading:
    """What the scene shows on one frame."""

    T_world_prop: Matrix
    """As the user left it."""
    T_world_parent: Matrix
    hands: dict[int, Matrix] = field(default_factory=dict)
    """By the number of the hold."""


def _read(
    prop: bpy.types.Object, holds: Sequence[PlayedHold], channels: dict[str, list[float]]
) -> Stepwise[dict[int, _Reading]]:
    """A reading of each frame on which the prop is held."""
    holds_at = defaultdict(list)
    for number, played in enumerate(holds):
        for frame in range(played.hold.first, played.hold.last + 1):
            holds_at[frame].append(number)
    frames = sorted(holds_at)
    readings = {}

    def record(index: int) -> None:
        reading = readings[frames[index]] = _Reading(prop.matrix_world.copy(), Matrix(parent_matrix(prop)))
        for number in holds_at[frames[index]]:
            reading.hands[number] = bone_in_world(holds[number].armature, holds[number].hold.bone)

    @contextmanager
    def all_evaluated() -> Iterator[None]:
        with ExitStack() as states:
            states.enter_context(as_the_user_left_it(prop, channels))
            states.enter_context(evaluated([prop]))
            for armature in {played.armature for played in holds}:
                states.enter_context(posable(armature))
            yield

    yield from scrub(holds[0].armature, frames, record, all_evaluated)
    return readings


def _carried(holds: Sequence[PlayedHold], readings: dict[int, _Reading]) -> dict[int, Matrix]:
    """The prop's own matrix on each held frame. Each hold takes it from where the one before has it."""
    bases: dict[int, Matrix] = {}
    for number, played in enumerate(holds):
        hold = played.hold
        first = readings[hold.first]
        earlier = max((frame for frame in bases if frame <= hold.first), default=None)
        T_world_prop = first.T_world_prop if earlier is None else first.T_world_parent @ bases[earlier]
        T_bone_prop = hold.T_bone_prop or first.hands[number].inverted() @ T_world_prop
        for frame in range(hold.first, hold.last + 1):
            reading = readings[frame]
            bases[frame] = reading.T_world_parent.inverted_safe() @ reading.hands[number] @ T_bone_prop
    return dict(sorted(bases.items()))


def _own_rotation(prop: bpy.types.Object) -> Quaternion:
    if prop.rotation_mode == "QUATERNION":
        return prop.rotation_quaternion.normalized()
    if prop.rotation_mode == "AXIS_ANGLE":
        angle, *axis = prop.rotation_axis_angle
        return Quaternion(axis, angle)
    return prop.rotation_euler.to_quaternion()


def _channel_values(prop: bpy.types.Object, bases: Sequence[Matrix]) -> dict[str, np.ndarray]:
    """The location and rotation that give the prop each of these matrices, whatever its deltas and its scale."""
    unscaled = Matrix.Diagonal(Vector(prop.scale) * Vector(prop.delta_scale)).inverted_safe()
    rotation = _own_rotation(prop)
    undo_delta = rotation @ (prop.matrix_basis.to_3x3() @ unscaled).to_quaternion().inverted()
    euler = prop.rotation_euler.copy()
    rows = []
    for basis in bases:
        previous = rotation
        rotation = undo_delta @ (basis.to_3x3() @ unscaled).to_quaternion()
        if rotation.dot(previous) < 0:
            rotation.negate()
        if prop.rotation_mode == "QUATERNION":
            rows.append(tuple(rotation))
        elif prop.rotation_mode == "AXIS_ANGLE":
            axis, angle = rotation.to_axis_angle()
            rows.append((angle, *axis))
        else:
            euler = rotation.to_euler(prop.rotation_mode, euler)
            rows.append(tuple(euler))
    locations = np.array([basis.translation - prop.delta_location for basis in bases])
    return {"location": locations, _ROTATION_PATHS.get(prop.rotation_mode, "rotation_euler"): np.array(rows)}


def _action_with(
    prop: bpy.types.Object, times: np.ndarray, values: dict[str, np.ndarray]
) -> bpy.types.Action:
    """A copy of the user's action, or a new one, in which these keys take over from their first frame on."""
    source = action_of(prop)
    action = source.copy() if source else bpy.data.actions.new("")
    action.name = f"{prop.name}, held"
    action.use_fake_user = False
    action.use_frame_range = False
    holder = curves_in(action, prop, create=True)
    for path, columns in values.items():
        for index, column in enumerate(columns.T):
            curve = fcurve_in(holder, path, index, None)
            if not curve.is_empty:
                _cut_off(curve, times[0])
            replace_keys(curve, times, column)
    return action


def _cut_off(curve: bpy.types.FCurve, time: float) -> None:
    """The user's curve keeps its shape up to this time, and has nothing after it."""
    hold_at(curve, [int(np.ceil(time)) - 1], unkeyed=0.0)
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    keys = curve.keyframe_points
    for index in reversed(np.flatnonzero(key_times(curve) >= time).tolist()):
        keys.remove(keys[index], fast=True)
    curve.extrapolation = "CONSTANT"


def _key(prop: bpy.types.Object, holds: list[PlayedHold]) -> Stepwise[None]:
    channels = own_channels(prop)
    if not holds:
        remove_keys(prop, channels)
        return
    holds = sorted(holds, key=lambda played: played.hold.first)
    bases = _carried(holds, (yield from _read(prop, holds, channels)))
    remove_keys(prop, channels)
    timing = scene_timing(bpy.context.scene)
    times = np.array([timing.action_time(frame) for frame in bases])
    action = _action_with(prop, times, _channel_values(prop, list(bases.values())))
    holders = list(dict.fromkeys(played.armature for played in holds))
    play_keys(prop, action, channels, holders, None if holds[0].hold.T_bone_prop else float(times[0]))


def holds_on(prop: bpy.types.Object) -> list[PlayedHold]:
    """Those of every character in the scene."""
    armatures = [thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE"]
    return [played for armature in armatures for played in played_holds(armature) if played.hold.prop == prop]


def key_props(armature: bpy.types.Object) -> Stepwise[None]:
    """Keys every prop that the character's motion holds, and takes the keys off any that it no longer does."""
    props = dict.fromkeys([*keyed_props(armature), *(played.hold.prop for played in played_holds(armature))])
    for prop in props:
        yield from _key(prop, holds_on(prop))
        prop.update_tag(refresh={"TIME"})
    if props:
        bpy.context.view_layer.update()
