"""From the pins in the scene to the engine's request. Frames count from the clip's first."""

from itertools import compress

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.sample import scene_rate
from ..actions.stepwise import Stepwise
from ..errors import UserError
from ..messages import Message
from .key_poses import stored_pose
from .pins import last_frame, pins_of

MAX_PIN_FRAMES = 500_000
_Places = dict[str, np.ndarray]


def _moves(thing: bpy.types.Object | None) -> bool:
    return thing is not None and bool(
        thing.animation_data or thing.constraints or thing.rigid_body or _moves(thing.parent)
    )


def _places(scene: bpy.types.Scene, spans: dict[bpy.types.Object, range]) -> Stepwise[_Places]:
    """World matrices by name: one for a pin that stands still, one a frame for a pin that may move."""
    bpy.context.view_layer.update()
    moving = {pin: frames for pin, frames in spans.items() if _moves(pin)}
    rows = {pin.name: [] if pin in moving else [np.array(pin.matrix_world)] for pin in spans}
    current, needed = scene.frame_current, sorted(set().union(*moving.values()))
    try:
        for done, frame in enumerate(needed):
            scene.frame_set(frame)
            for pin in (pin for pin, frames in moving.items() if frame in frames):
                rows[pin.name].append(np.array(pin.matrix_world))
            yield done / len(needed)
    finally:
        if scene.frame_current != current:
            scene.frame_set(current)
    return {name: np.stack(matrices) for name, matrices in rows.items()}


def _bone(pin_object: bpy.types.Object, places: np.ndarray, frames: range) -> Message:
    pin = pin_object.motionwright_pin
    if pin.bone not in pin.armature.pose.bones:
        raise UserError(
            f'The pin "{pin_object.name}" names the bone "{pin.bone}", '
            f"which {pin.armature.name} does not have. Choose its bone again."
        )
    axes, rotation_axes = (
        "".join(compress("xyz", chosen)) for chosen in (pin.position_axes, pin.rotation_axes)
    )
    if not axes and not rotation_axes:
        raise UserError(f'The pin "{pin_object.name}" has no axis ticked. Tick one, or switch the pin off.')
    entry = {"kind": "bone", "bone": pin.bone, "frame": frames[0], "until": frames[-1]}
    if axes:
        entry |= {"location": places[:, :3, 3].copy(), "axes": axes}
    if rotation_axes:
        entry |= {
            "rotation": np.array([Matrix(place).decompose()[1] for place in places]),
            "rotation_axes": rotation_axes,
        }
    return entry


def _pose(pin_object: bpy.types.Object, places: np.ndarray, frames: range) -> Message:
    pin = pin_object.motionwright_pin
    pose = stored_pose(pin_object, places[0], pin.armature, scene_rate(bpy.context.scene))
    if pose is None:
        raise UserError(
            f'The bones of {pin.armature.name} have changed since "{pin_object.name}" was pinned. Pin the pose again.'
        )
    return {"kind": "pose", "pose": pose, "frame": frames[0], "frames": len(frames), "placed": pin.placed}


def _path_points(curve: bpy.types.Object, world: np.ndarray) -> np.ndarray:
    """Along the curve as Blender draws it, without any bevel."""
    if curve.type != "CURVE" or len(curve.data.splines) != 1:
        raise UserError(f'The path "{curve.name}" must be a curve of exactly one spline.')
    curve.update_from_editmode()
    bare = bpy.data.objects.new("Path", curve.data.copy())
    data = bare.data
    try:
        data.bevel_mode, data.bevel_depth, data.extrude, data.dimensions = "ROUND", 0, 0, "3D"
        points = [(*vertex.co, 1) for vertex in bare.to_mesh().vertices]
    finally:
        bpy.data.batch_remove([bare, data])
    if len(points) < 2:
        raise UserError(f'The path "{curve.name}" needs at least two points.')
    points += points[:1] * curve.data.splines[0].use_cyclic_u
    return (points @ world.T)[:, :3]


def _path(curve: bpy.types.Object, places: np.ndarray, frames: range) -> Message:
    end = frames[-1] if curve.motionwright_pin.use_range else None
    return {"kind": "route", "points": _path_points(curve, places[0]), "start": frames[0], "end": end}


def _waypoints(stops: list[tuple[bpy.types.Object, np.ndarray, range]]) -> Message:
    """One route through them all, so that their heights make one floor. A held one is a stop at each frame."""
    rows = [
        (pin, place, frame)
        for pin, places, frames in stops
        for place, frame in zip(np.broadcast_to(places, (len(frames), 4, 4)), frames, strict=True)
    ]
    return {
        "kind": "route",
        "name": "The waypoints",
        "point_names": [pin.name for pin, _, _ in rows],
        "points": np.array([place[:3, 3] for _, place, _ in rows]),
        "frames": [frame for _, _, frame in rows],
        "facings": [
            place[:3, 2].tolist() if pin.motionwright_pin.use_heading else None for pin, place, _ in rows
        ],
    }


_ENTRIES = {"BONE": _bone, "POSE": _pose, "PATH": _path}


def _frames_within(pin_object: bpy.types.Object, first: int, last: int | None) -> tuple[range, bool]:
    """The pin's frames among these, and whether that is all of them."""
    pin = pin_object.motionwright_pin
    pin.check_format(f'The pin "{pin_object.name}"')
    start, end = pin.frame, last_frame(pin)
    if not 0 <= end - start <= MAX_PIN_FRAMES:
        raise UserError(
            f'The pin "{pin_object.name}" must end after it starts, and within {MAX_PIN_FRAMES:,} frames.'
        )
    frames = range(max(start, first), (end if last is None else min(end, last)) + 1)
    return frames, len(frames) == end - start + 1


def pin_messages(
    armature: bpy.types.Object, first: int, last: int | None, origin: int | None = None
) -> Stepwise[tuple[list[Message], list[str]]]:
    """The pins from frame `first` to `last`, counted from `origin` or `first`, and those not wholly inside.

    A path that is not wholly inside is not followed, but the character may still be standing on its ramp.
    """
    scene, zero = bpy.context.scene, first if origin is None else origin
    spans, outside, floors = {}, [], []
    for pin_object in (o for o in pins_of(scene, armature) if o.motionwright_pin.enabled):
        frames, whole = _frames_within(pin_object, first, last)
        outside += [pin_object.name] * (not whole)
        if pin_object.motionwright_pin.kind == "PATH" and not whole:
            floors.append(
                {
                    "kind": "floor",
                    "name": pin_object.name,
                    "points": _path_points(pin_object, np.array(pin_object.matrix_world)),
                }
            )
        elif frames:
            spans[pin_object] = frames
    places, entries, stops = (yield from _places(scene, spans)), [], []
    for pin_object, frames in spans.items():
        row = pin_object, places[pin_object.name], range(frames.start - zero, frames.stop - zero)
        if (kind := pin_object.motionwright_pin.kind) == "WAYPOINT":
            stops.append(row)
        else:
            entries.append(_ENTRIES[kind](*row) | {"name": pin_object.name})
    return entries + ([_waypoints(stops)] if stops else []) + floors, outside
