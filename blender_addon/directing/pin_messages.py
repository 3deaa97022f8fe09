"""From the pins in the scene to the engine's request."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.parent_motion import StillWorld, may_move
from ..actions.stepwise import Stepwise
from ..actions.timing import Timing, scene_rate
from ..engine.bundle import wire
from ..errors import UserError
from .key_poses import stored_pose
from .path_points import path_points, points_along, transformed
from .pin_frames import ClipFrames, PinFrames, pin_frames
from .pin_places import pin_places
from .pin_targets import check_follows
from .prop_messages import prop_message

_WAYPOINT_SECONDS = 0.75
"""A path that moves is pinned about once a step, as the engine pins one that stands still."""


@dataclass(frozen=True)
class _PlacedPin:
    pin_object: bpy.types.Object
    frames: range
    """Counted from the engine's frame 0."""
    places: np.ndarray
    """Its world matrix: one, or one for each frame."""


def pin_messages(
    armature: bpy.types.Object, clip: ClipFrames, still: StillWorld | None, kind: str | None = None
) -> Stepwise[list[wire.generate.Pin]]:
    """The pins within the clip, or those of one `kind`. Their places are in the `still` world, if one is given.

    A path that is not wholly inside is not followed, but the character may still be standing on its ramp.
    """
    wanted = {}
    floors = []
    props = []
    for found in pin_frames(armature, clip):
        if kind not in (None, found.pin_object.motionwright_pin.kind):
            continue
        if found.frames:
            check_follows(found.pin_object)
        if found.pin_object.motionwright_pin.kind == "PROP":
            props += [(yield from prop_message(found, clip, still))] if found.frames else []
        elif found.pin_object.motionwright_pin.kind == "PATH" and not found.is_whole:
            floors.append(found.pin_object)
        elif found.frames:
            wanted[found.pin_object] = _frames_to_read(found, clip)

    times = {pin: [clip.timing.scene_time(frame) for frame in frames] for pin, frames in wanted.items()}
    times |= {floor: [clip.timing.scene_time(clip.first)] for floor in floors}
    places = yield from pin_places(armature, times, still)

    messages: list[wire.generate.Pin] = [*props]
    waypoints = []
    for pin_object, frames in wanted.items():
        counted = range(frames.start - clip.origin, frames.stop - clip.origin)
        placed = _PlacedPin(pin_object, counted, places[pin_object])
        its_kind = pin_object.motionwright_pin.kind
        if its_kind == "BONE":
            messages.append(_bone_pin(placed))
        elif its_kind == "POSE":
            messages.append(_pose_pin(placed))
        elif its_kind == "LOOK":
            messages.append(_look(placed))
        elif its_kind == "PATH":
            messages.append(_path(placed) if len(placed.places) == 1 else _moving_path(placed))
        else:
            waypoints.append(placed)
    if waypoints:
        messages.append(_waypoints(waypoints))
    for floor in floors:
        points = transformed(places[floor][0], path_points(floor))
        messages.append(wire.generate.FloorPin(kind="floor", name=floor.name, points=points))
    return messages


def pins_on_frame(armature: bpy.types.Object) -> Stepwise[list[wire.generate.BonePin]]:
    """The bone pins that hold on the current frame, which is their frame 0."""
    frame = bpy.context.scene.frame_current
    messages = yield from pin_messages(armature, ClipFrames(Timing(), frame, frame, frame), None, "BONE")
    return [pin for pin in messages if pin["kind"] == "bone"]


def has_open_moving_path(armature: bpy.types.Object, clip: ClipFrames, still: StillWorld | None) -> bool:
    """Whether a path that lasts as long as the clip may move under the character meanwhile."""
    paths = [found.pin_object for found in pin_frames(armature, clip) if _is_open_path(found)]
    is_carried = still is not None and still.may_move(armature)
    return any(is_carried or may_move(path) for path in paths)


def axis_letters(ticked: Sequence[bool]) -> str:
    return "".join(compress("xyz", ticked))


def _is_open_path(found: PinFrames) -> bool:
    pin = found.pin_object.motionwright_pin
    return pin.kind == "PATH" and not pin.use_range and found.is_whole


def _frames_to_read(found: PinFrames, clip: ClipFrames) -> range:
    if _is_open_path(found) and clip.last is not None:
        return range(found.frames.start, clip.last + 1)
    return found.frames


def _bone_pin(placed: _PlacedPin) -> wire.generate.BonePin:
    name = placed.pin_object.name
    pin = placed.pin_object.motionwright_pin
    if pin.bone not in pin.armature.pose.bones:
        raise UserError(
            f'The pin "{name}" names the bone "{pin.bone}", '
            f"which {pin.armature.name} does not have. Choose its bone again."
        )
    if not any(pin.position_axes) and not any(pin.rotation_axes):
        raise UserError(f'The pin "{name}" has no axis ticked. Tick one, or switch the pin off.')
    return wire.generate.BonePin(
        kind="bone",
        name=name,
        bone=pin.bone,
        frame=placed.frames[0],
        until=placed.frames[-1],
        location=placed.places[:, :3, 3].copy(),
        rotation=np.array([Matrix(place).decompose()[1] for place in placed.places]),
        axes=axis_letters(pin.position_axes),
        rotation_axes=axis_letters(pin.rotation_axes),
        impact=pin.impact,
    )


def _look(placed: _PlacedPin) -> wire.cues.LookPin:
    return wire.cues.LookPin(
        kind="look",
        name=placed.pin_object.name,
        frame=placed.frames[0],
        until=placed.frames[-1],
        target=placed.places[:, :3, 3].copy(),
    )


def _pose_pin(placed: _PlacedPin) -> wire.generate.PosePin:
    figure = placed.pin_object
    T_figure_armature, T_armature_bone = stored_pose(figure)
    pose = wire.rig.SampledPose(
        world=placed.places @ T_figure_armature,
        matrices=T_armature_bone[None],
        fps=scene_rate(bpy.context.scene),
    )
    return wire.generate.PosePin(
        kind="pose",
        name=figure.name,
        frame=placed.frames[0],
        until=placed.frames[-1],
        pose=pose,
        placed=figure.motionwright_pin.placed,
    )


def _path(placed: _PlacedPin) -> wire.generate.PathPin:
    curve = placed.pin_object
    return wire.generate.PathPin(
        kind="path",
        name=curve.name,
        points=transformed(placed.places[0], path_points(curve)),
        start=placed.frames[0],
        end=placed.frames[-1] if curve.motionwright_pin.use_range else None,
    )


def _moving_path(placed: _PlacedPin) -> wire.generate.Waypoints:
    """Points at an even pace along the curve, each where the curve has taken it by the time it is reached."""
    curve = placed.pin_object
    last_row = len(placed.frames) - 1
    steps = int(last_row / scene_rate(bpy.context.scene) / _WAYPOINT_SECONDS) + 1
    rows = np.unique(np.linspace(0, last_row, steps + 1).round().astype(int))
    points = points_along(path_points(curve), rows / last_row)
    return wire.generate.Waypoints(
        kind="waypoints",
        name=curve.name,
        points=transformed(placed.places[rows], points),
        point_names=[curve.name for _ in rows],
        frames=[placed.frames[row] for row in rows],
        facings=[None for _ in rows],
    )


def _waypoints(waypoints: list[_PlacedPin]) -> wire.generate.Waypoints:
    """One route through them all, so that their heights make one floor. A held one is a stop at each frame."""
    points = []
    names = []
    frames = []
    facings = []
    for placed in waypoints:
        places = np.broadcast_to(placed.places, (len(placed.frames), 4, 4))
        faces_the_arrow = placed.pin_object.motionwright_pin.use_heading
        for frame, place in zip(placed.frames, places, strict=True):
            arrow = place[:3, 2]  # An empty draws its arrow along its Z axis.
            points.append(place[:3, 3])
            names.append(placed.pin_object.name)
            frames.append(frame)
            facings.append(arrow.tolist() if faces_the_arrow else None)
    return wire.generate.Waypoints(
        kind="waypoints",
        name="The waypoints",
        points=np.array(points),
        point_names=names,
        frames=frames,
        facings=facings,
    )
