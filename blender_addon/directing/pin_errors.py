"""Measuring pins on Blender's own evaluation of the rig, with every layer, constraint and driver at work."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.nla import playing_tracks
from ..actions.overrides import evaluated, posable
from ..actions.parent_motion import StillWorld, is_moved_from_outside
from ..actions.scrubbing import scrub
from ..actions.stepwise import Stepwise
from ..engine.bundle import wire
from .key_poses import stored_pose
from .path_points import path_points, transformed
from .pin_frames import ClipFrames, PinFrames, pin_frames
from .pins import last_frame

_MOST_FRAMES_MEASURED = 48
"""Of one pin, evenly spread. Each poses the whole scene while the user waits."""

_FEWEST_FRAMES_MEASURED = 3
"""Enough where the keys alone should move the body, since the engine has measured every frame on its own model."""

_POSE_SLACK = 5
"""A pose pins the joints' angles. What is allowed on those takes a hand this many times a pin's own distance away."""

_NO_TURN = np.zeros(3)

_Measure = Callable[[], tuple[np.ndarray, np.ndarray]]
"""Gives the `shift` and the `turn` of one pin on the frame that the scene is at."""


@dataclass(frozen=True)
class PinError:
    """What would take the body onto a pin on one frame of the scene. It is zero along the axes that are free."""

    pin: str
    frame: int
    shift: np.ndarray
    """In Blender's units."""
    turn: np.ndarray
    """A rotation vector, in radians."""

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.shift))

    @property
    def degrees(self) -> float:
        return float(np.degrees(np.linalg.norm(self.turn)))


def pin_errors(
    armature: bpy.types.Object,
    clip: ClipFrames,
    check: wire.generate.PinCheck,
    still: StillWorld | None = None,
) -> Stepwise[list[PinError]]:
    """The errors of the clip's pins as the armature plays now, in the order of their frames.

    They are along the axes of Blender's world, or of the `still` one if that is given.
    """
    pins = [found for found in pin_frames(armature, clip) if found.frames]
    is_foreseen = check["is_foreseen"] and not (playing_tracks(armature) or is_moved_from_outside(armature))
    most_frames = _FEWEST_FRAMES_MEASURED if is_foreseen else _MOST_FRAMES_MEASURED
    measures_at = defaultdict(list)
    for found in pins:
        for frame, measure in _measures(found, clip, check, most_frames):
            measures_at[frame].append((found.pin_object.name, measure))
    frames = sorted(measures_at)
    errors = []

    def record(index: int) -> None:
        axes = still.from_world(armature)[:3, :3] if still else np.eye(3)
        for name, measure in measures_at[frames[index]]:
            shift, turn = measure()
            errors.append(PinError(name, frames[index], axes @ shift, axes @ turn))

    @contextmanager
    def all_evaluated() -> Iterator[None]:
        with posable(armature), evaluated(found.pin_object for found in pins):
            yield

    yield from scrub(armature, frames, record, all_evaluated)
    return errors


def _measures(
    found: PinFrames, clip: ClipFrames, check: wire.generate.PinCheck, most_frames: int
) -> list[tuple[int, _Measure]]:
    """The scene's frames on which to measure a pin, each with the function that does so there."""
    pin_object = found.pin_object
    pin = pin_object.motionwright_pin
    if pin.kind in (
        "LOOK",
        "PROP",
    ):  # The engine judges these, and a prop is keyed from the hand as it plays.
        return []
    if pin.kind == "PATH":
        return _path_measures(found, clip, check["hips"])
    if pin.kind == "BONE":
        measure = partial(_bone_error, pin_object, check["pinned_bones"].get(pin.bone, pin.bone))
    elif pin.kind == "POSE":
        measure = partial(_pose_error, pin_object, check)
    else:
        measure = partial(_hips_error, pin_object, check["hips"], np.zeros(3))

    ends = sorted(clip.timing.scene_frame(frame) for frame in (found.frames[0], found.frames[-1]))
    first = max(ends[0], pin.frame)
    last = min(ends[1], last_frame(pin))
    count = min(max(last - first + 1, 0), most_frames)
    return [(round(frame), measure) for frame in np.linspace(first, last, count).tolist()]


def _path_measures(found: PinFrames, clip: ClipFrames, hips: str) -> list[tuple[int, _Measure]]:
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


def _bone_error(pin_object: bpy.types.Object, bone: str) -> tuple[np.ndarray, np.ndarray]:
    pin = pin_object.motionwright_pin
    wanted_location, wanted_rotation, _ = pin_object.matrix_world.decompose()
    location, rotation, _ = _world_matrix(pin.armature, bone).decompose()
    turn = wanted_rotation @ rotation.inverted()
    shortest_turn = turn if turn.w >= 0 else -turn
    shift = np.where(list(pin.position_axes), wanted_location - location, 0)
    return shift, np.where(list(pin.rotation_axes), shortest_turn.to_exponential_map(), 0)


def _pose_error(figure: bpy.types.Object, check: wire.generate.PinCheck) -> tuple[np.ndarray, np.ndarray]:
    """That of the hips or the extremity which is furthest out."""
    pin = figure.motionwright_pin
    bones = [check["hips"], *check["extremities"]]
    T_figure_armature, T_armature_bone = stored_pose(figure)
    rows = [pin.armature.pose.bones.find(bone) for bone in bones]
    wanted = transformed(np.array(figure.matrix_world) @ T_figure_armature, T_armature_bone[rows, :3, 3])
    shifts = wanted - [_world_matrix(pin.armature, bone).translation for bone in bones]
    if not pin.placed:
        shifts[:, :2] -= shifts[0, :2].copy()
    furthest = max(shifts, key=np.linalg.norm)
    is_met = np.linalg.norm(furthest) <= _POSE_SLACK * check["distance"]
    return np.zeros(3) if is_met else furthest, _NO_TURN


def _hips_error(pin_object: bpy.types.Object, hips: str, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the floor, to a point in the pin's own space."""
    wanted = transformed(np.array(pin_object.matrix_world), point)
    x, y, _ = wanted - _world_matrix(pin_object.motionwright_pin.armature, hips).translation
    return np.array([x, y, 0]), _NO_TURN
