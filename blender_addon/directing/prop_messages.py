"""From a prop's pin to the engine's request, and from the reply to the holds that an action records."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.contents import keyed_frames
from ..actions.overrides import evaluated, posable
from ..actions.parent_motion import StillWorld
from ..actions.scrubbing import scrub
from ..actions.stepwise import Stepwise
from ..actions.write import check_animatable
from ..engine.bundle import wire
from ..errors import UserError
from ..props.holds import Hold, holds_of, played_holds, store_holds
from ..props.keys import bone_in_world
from ..props.meshes import family_of, level_surfaces, prop_triangles
from ..props.own_state import as_the_user_left_it, own_channels
from .path_points import transformed
from .pin_frames import ClipFrames, PinFrames, pin_frames
from .pins import CHOICES, last_frame, rig_size

Read = TypeVar("Read")

_SURROUNDINGS = 2.0
"""In the rig's sizes: how far from a prop furniture can matter to the reach."""


def bone_that_carries(prop: bpy.types.Object, armature: bpy.types.Object) -> str:
    """The bone that the prop is parented or constrained to, if any. Such a prop needs no keys."""
    if prop.parent == armature and prop.parent_type == "BONE":
        return prop.parent_bone
    ties = [tie for tie in prop.constraints if tie.enabled and getattr(tie, "target", None) == armature]
    if ties:
        return ties[0].subtarget
    return bone_that_carries(prop.parent, armature) if prop.parent else ""


def _check_prop(pin_object: bpy.types.Object) -> None:
    pin = pin_object.motionwright_pin
    if pin.prop is None or pin.prop.name not in bpy.context.scene.objects:
        raise UserError(f'The pin "{pin_object.name}" has no prop. Choose its object, or remove the pin.')
    if pin.bone and pin.bone not in pin.armature.pose.bones:
        raise UserError(
            f'The pin "{pin_object.name}" names the bone "{pin.bone}", which {pin.armature.name} lacks.'
        )
    if not bone_that_carries(pin.prop, pin.armature):
        check_animatable(pin.prop)


def _frame_it_was_left(pin: bpy.types.PropertyGroup, clip: ClipFrames) -> int | None:
    """The scene's frame that shows the prop where a hold outside this request left it, if there is such a hold."""
    clip_start = clip.timing.scene_frame(clip.first)
    ends = [
        min(last_frame(other), pin.frame)
        for other in (thing.motionwright_pin for thing in bpy.context.scene.objects)
        if other.armature and other.enabled and other.kind == "PROP" and other.prop == pin.prop
        if other.frame < pin.frame and (other.armature != pin.armature or last_frame(other) < clip_start)
    ]
    return max(ends, default=None)


def _marked(handle: bpy.types.Object | None, T_lying_world: np.ndarray) -> np.ndarray | None:
    """The empty's place, and the tip of its arrow."""
    if handle is None:
        return None
    return transformed(T_lying_world @ np.array(handle.matrix_world), np.array([(0, 0, 0), (0, 0, 1)]))


def _grip_now(pin: bpy.types.PropertyGroup, bone: str) -> np.ndarray:
    """T_prop_bone on the frame that the scene is at."""
    return np.array(pin.prop.matrix_world.inverted_safe() @ bone_in_world(pin.armature, bone))


def _bone_that_holds(pin: bpy.types.PropertyGroup, frame: int) -> str:
    """The bone that has held the prop since before this frame of the scene, in the motion that plays now."""
    holds = [played.hold for played in played_holds(pin.armature) if played.hold.prop == pin.prop]
    return next(
        (hold.bone for hold in holds if pin.frame < frame and hold.first < frame <= hold.last + 1), ""
    )


def _read_on(
    frame: float, pin_object: bpy.types.Object, is_own: bool, read: Callable[[], Read]
) -> Stepwise[Read]:
    """What `read` gives on a frame of the scene, with the prop as the user left it if `is_own`, and else as keyed."""
    pin = pin_object.motionwright_pin
    channels = own_channels(pin.prop)
    marks = [thing for thing in (pin_object, pin.handle, pin.second_handle) if thing]
    results = []

    @contextmanager
    def state() -> Iterator[None]:
        with ExitStack() as states:
            if is_own:
                states.enter_context(as_the_user_left_it(pin.prop, channels))
            states.enter_context(evaluated([*family_of(pin.prop), *marks]))
            states.enter_context(posable(pin.armature))
            yield

    yield from scrub(pin.armature, [frame], lambda _row: results.append(read()), state)
    return results[0]


def _known_grip(found: PinFrames, clip: ClipFrames) -> Stepwise[tuple[str, np.ndarray] | None]:
    """The bone and T_prop_bone, if the prop hangs from a bone or was picked up before the clip."""
    pin = found.pin_object.motionwright_pin
    start = clip.timing.scene_frame(found.frames[0])
    bone = bone_that_carries(pin.prop, pin.armature) or _bone_that_holds(pin, start)
    if not bone:
        return None
    return bone, (yield from _read_on(start - 1, found.pin_object, False, lambda: _grip_now(pin, bone)))


def _surfaces(pin: bpy.types.PropertyGroup, is_picked_up: bool, is_put_down: bool) -> np.ndarray:
    """The level triangles that matter, in the world. The handiest surface for a put-down may be anywhere."""
    things = [pin.prop] * is_picked_up + [pin.id_data] * is_put_down
    if not things:
        return np.zeros((0, 3, 3))
    radius = np.inf if is_put_down and not pin.use_place else _SURROUNDINGS * rig_size(pin.armature)
    places = np.array([thing.matrix_world.translation for thing in things])
    return level_surfaces(family_of(pin.prop), places, radius)


def _message_now(
    found: PinFrames, clip: ClipFrames, still: StillWorld | None, grip: tuple[str, np.ndarray] | None
) -> wire.cues.PropPin:
    """The message of a prop that lies as the scene shows it now."""
    pin_object = found.pin_object
    pin = pin_object.motionwright_pin
    prop = pin.prop
    T_still_world = still.from_world(pin.armature) if still else np.eye(4)
    if bone_that_carries(prop, pin.armature):
        # It has no way of lying, so its own Z axis is taken to be up.
        T_lying_prop = np.diag([*prop.matrix_world.to_scale(), 1])
        first = clip.first
        is_put_down = False
    else:
        T_lying_prop = T_still_world @ np.array(prop.matrix_world)
        first = found.frames[0]
        is_put_down = pin.use_range and found.frames[-1] >= clip.timing.action_frame(pin.until)
    T_lying_world = T_lying_prop @ np.linalg.pinv(np.array(prop.matrix_world))
    place = transformed(T_still_world, np.array(pin_object.matrix_world.translation))
    return wire.cues.PropPin(
        kind="prop",
        name=pin_object.name,
        thing=prop.name,
        hand="left" if pin.hand == "LEFT" else "right",
        bone=pin.bone,
        frame=first - clip.origin,
        until=found.frames[-1] - clip.origin if is_put_down else None,
        matrix=T_lying_prop,
        triangles=transformed(T_lying_world, prop_triangles(prop)),
        surfaces=transformed(T_still_world, _surfaces(pin, first > clip.first, is_put_down)),
        handle=_marked(pin.handle, T_lying_world),
        second_handle=_marked(pin.second_handle, T_lying_world),
        grip=None if grip is None else wire.cues.Grip(bone=grip[0], matrix=T_lying_prop @ grip[1]),
        upright=CHOICES[pin.upright],
        two_handed=CHOICES[pin.two_handed],
        put_down=place if is_put_down and pin.use_place else None,
    )


def prop_message(found: PinFrames, clip: ClipFrames, still: StillWorld | None) -> Stepwise[wire.cues.PropPin]:
    """The message of a prop's pin that has frames in the clip."""
    _check_prop(found.pin_object)
    grip = yield from _known_grip(found, clip)
    left_on = _frame_it_was_left(found.pin_object.motionwright_pin, clip)
    frame = clip.timing.scene_time(found.frames[0]) if left_on is None else left_on
    read = partial(_message_now, found, clip, still, grip)
    return (yield from _read_on(frame, found.pin_object, left_on is None, read))


def record_holds(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    clip: ClipFrames,
    grips: Mapping[str, wire.cues.HeldProp],
) -> None:
    """The action's holds within the clip become those of the pins. One that began earlier goes on."""
    assert clip.last is not None
    old = holds_of(action)
    holds = [hold for hold in old if hold.first < clip.first or hold.first > clip.last]
    for found in pin_frames(armature, clip) if grips else ():
        pin = found.pin_object.motionwright_pin
        held = grips.get(found.pin_object.name)
        if held is None or not found.frames or bone_that_carries(pin.prop, armature):
            continue
        until = clip.timing.action_frame(last_frame(pin))
        end = keyed_frames(armature, action)[-1]
        first = found.frames[0]
        grip = Matrix(held["T_bone_prop"]) if first == clip.first else None
        hold = Hold(pin.prop, held["bone"], first, min(until, end), until >= end, grip)
        begun = next(
            (each for each in holds if each.prop == pin.prop and each.first < first <= each.last + 1), None
        )
        if begun and clip.timing.action_frame(pin.frame) < first:
            holds.remove(begun)
            hold = replace(hold, first=begun.first, T_bone_prop=begun.T_bone_prop)
        holds.append(hold)
    store_holds(action, holds)
