"""Measuring pins on Blender's own evaluation of the rig, with every layer, constraint and driver at work."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.overrides import evaluated, posable
from ..actions.scrubbing import scrub
from ..actions.stepwise import Stepwise
from ..engine.bundle import wire
from .key_poses import stored_pose
from .path_points import path_points, transformed
from .pin_frames import ClipFrames, PinFrames, pin_frames
from .pins import last_frame

_MOST_FRAMES_MEASURED = 48
"""Of one pin, evenly spread. Each poses the whole scene, and the engine has measured all frames on its own body."""

_Error = tuple[float, float]
"""How far a pin is missed, in Blender's units and in degrees."""


@dataclass(frozen=True)
class Miss:
    """A pin that is not met, at its worst frame of the scene."""

    pin: str
    frame: int
    distance: float
    degrees: float
    is_overruled: bool = False
    """Whether the keys meet the pin, and something in the scene then takes the bone away."""


def all_misses(
    armature: bpy.types.Object,
    clip: ClipFrames,
    check: wire.generate.PinCheck,
    foreseen: list[wire.generate.Miss],
) -> Stepwise[list[Miss]]:
    """The pins that the armature misses as it plays now, and those that the engine has `foreseen` it would."""
    worst = {miss.pin: miss for miss in engine_misses(clip, foreseen)}
    unreached = set(worst)

    def badness(miss: Miss) -> float:
        return miss.distance / check["distance"] + miss.degrees / check["degrees"]

    for miss in (yield from _measured_misses(armature, clip, check)):
        if miss.pin not in worst or badness(miss) > badness(worst[miss.pin]):
            worst[miss.pin] = replace(miss, is_overruled=miss.pin not in unreached)
    return sorted(worst.values(), key=lambda miss: miss.frame)


def engine_misses(clip: ClipFrames, foreseen: list[wire.generate.Miss]) -> list[Miss]:
    """The engine's misses, on the scene's frames."""
    return [
        Miss(
            miss["pin"],
            clip.timing.scene_frame(clip.origin + miss["frame"]),
            miss["distance"],
            miss["degrees"],
        )
        for miss in foreseen
    ]


def _measured_misses(
    armature: bpy.types.Object, clip: ClipFrames, check: wire.generate.PinCheck
) -> Stepwise[list[Miss]]:
    """A miss for each frame on which a pin is measured and not met."""
    measures_at = defaultdict(list)
    pins = [found for found in pin_frames(armature, clip) if found.frames]
    for found in pins:
        for frame, measure in _measures(found, clip, check):
            measures_at[frame].append((found.pin_object.name, measure))
    frames = sorted(measures_at)
    misses = []

    def record(index: int) -> None:
        for name, measure in measures_at[frames[index]]:
            distance, degrees = measure()
            distance = distance if distance > check["distance"] else 0.0
            degrees = degrees if degrees > check["degrees"] else 0.0
            if distance or degrees:
                misses.append(Miss(name, frames[index], distance, degrees))

    @contextmanager
    def all_evaluated() -> Iterator[None]:
        with posable(armature), evaluated(found.pin_object for found in pins):
            yield

    yield from scrub(armature, frames, record, all_evaluated)
    return misses


def _measures(
    found: PinFrames, clip: ClipFrames, check: wire.generate.PinCheck
) -> list[tuple[int, Callable[[], _Error]]]:
    """The scene's frames on which to measure a pin, each with the function that does so there."""
    pin_object = found.pin_object
    pin = pin_object.motionwright_pin
    if pin.kind == "PATH":
        return _path_measures(found, clip, check["hips"])
    if pin.kind == "BONE":
        measure = partial(_bone_error, pin_object, check["pinned_bones"].get(pin.bone, pin.bone))
    elif pin.kind == "POSE":
        measure = partial(_pose_error, pin_object, [check["hips"], *check["extremities"]])
    else:
        measure = partial(_hips_error, pin_object, check["hips"], np.zeros(3))

    ends = sorted(clip.timing.scene_frame(frame) for frame in (found.frames[0], found.frames[-1]))
    first = max(ends[0], pin.frame)
    last = min(ends[1], last_frame(pin))
    count = min(max(last - first + 1, 0), _MOST_FRAMES_MEASURED)
    return [(round(frame), measure) for frame in np.linspace(first, last, count).tolist()]


def _path_measures(found: PinFrames, clip: ClipFrames, hips: str) -> list[tuple[int, Callable[[], _Error]]]:
    """A path is measured at the ends whose frames are set. Between them the hips are free to sway."""
    if not found.is_whole:
        return []
    curve = found.pin_object
    points = path_points(curve)
    ends = [(found.frames[0], points[0])]
    if curve.motionwright_pin.use_range:
        ends.append((found.frames[-1], points[-1]))
    timed = [(clip.timing.scene_time(frame), point) for frame, point in ends]
    return [(round(time), partial(_hips_error, curve, hips, point)) for time, point in timed if time % 1 == 0]


def _world_matrix(armature: bpy.types.Object, bone: str) -> Matrix:
    return armature.matrix_world @ armature.pose.bones[bone].matrix


def _bone_error(pin_object: bpy.types.Object, bone: str) -> _Error:
    pin = pin_object.motionwright_pin
    wanted_location, wanted_rotation, _ = pin_object.matrix_world.decompose()
    location, rotation, _ = _world_matrix(pin.armature, bone).decompose()
    shift = np.array(wanted_location - location)
    turn = wanted_rotation @ rotation.inverted()
    shortest_turn = turn if turn.w >= 0 else -turn
    radians = np.array(shortest_turn.to_exponential_map())
    distance = np.linalg.norm(shift[list(pin.position_axes)])
    return float(distance), float(np.degrees(np.linalg.norm(radians[list(pin.rotation_axes)])))


def _pose_error(figure: bpy.types.Object, bones: list[str]) -> _Error:
    """By the heads of these bones, of which the first is the hips."""
    pin = figure.motionwright_pin
    T_figure_armature, T_armature_bone = stored_pose(figure)
    rows = [pin.armature.pose.bones.find(bone) for bone in bones]
    wanted = transformed(np.array(figure.matrix_world) @ T_figure_armature, T_armature_bone[rows, :3, 3])
    shifts = wanted - [_world_matrix(pin.armature, bone).translation for bone in bones]
    if not pin.placed:
        shifts[:, :2] -= shifts[0, :2].copy()
    return float(np.linalg.norm(shifts, axis=1).max()), 0.0


def _hips_error(pin_object: bpy.types.Object, hips: str, point: np.ndarray) -> _Error:
    """Along the floor, from a point in the pin's own space."""
    wanted = transformed(np.array(pin_object.matrix_world), point)
    shift = wanted - _world_matrix(pin_object.motionwright_pin.armature, hips).translation
    return float(np.linalg.norm(shift[:2])), 0.0
