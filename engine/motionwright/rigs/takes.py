"""Reading a take: from any skeleton's poses to a `Motion` that is upright, on its floor and in its place.

    up axis (take_up) -> the 22 joints (`Character.read`) -> floor (take_floor) -> place and facing (take_facing)

Each step believes the file first. What it had to guess is in the motion's notes.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..body import quaternions
from ..body.floor import resting_feet, sole_heights
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, PELVIS, UP
from ..repair.interpolation import interpolated
from ..wire.rig import RigDescription
from ..wire.takes import Up
from .armature import Armature
from .character import Character
from .joints import joint_points
from .mapping import map_bones
from .matrices import Y_UP_TO_Z_UP, Matrix, Poses, Vector, compose
from .posed_hands import without_resting_hands
from .reading import AS_SAVED, Reading
from .rest_pose import is_a_pose, is_symmetric
from .samples import Samples
from .take_facing import Home, placed
from .take_floor import StatedFloor, find_floor, floor_under_feet, on_floor
from .take_support import Heights
from .take_up import AXES, USUALLY_Y_UP, StatedUp, find_up, nearest_axis, to_y_up

_UPRIGHT_REST = np.cos(np.radians(20))
"""The least height of the pelvis's up axis in a rest pose that stands."""

_ON_THE_FLOOR_METRES = 0.1
"""A rest pose whose soles are this near to zero stands on it. Thick soles and heels take up so much."""

_OVER_THE_ORIGIN_METRES = 0.15
"""A character is built with its hips this near to over its origin. Capture files rest them where the take starts."""

_LEAST_RESTING_SHARE = 0.05
"""Of a take. Even a sprinter has a foot at rest for longer."""

_STILL_OBJECT = 1e-4
"""An object whose matrix changes by less is not animated."""

_USUAL_REST_AXES = ("y", "z")
"""A rest pose along any other axis only shows the axes of the hips' own bone."""


def _T_blender_file(up: Up) -> Matrix:
    """From the axes of a file with this up axis to Blender's."""
    return Y_UP_TO_Z_UP @ compose(quaternions.to_matrix(to_y_up(up)), np.zeros(3))


def _standing_rest(character: Character, T_world_armature: Matrix) -> Motion | None:
    """The rest pose, if it is that of someone who stands. A heap of bones, or a frame of the take, is not."""
    points = joint_points(character.armature.heads, character.calibration.bones)
    if not (is_a_pose(points) and is_symmetric(points)):
        return None
    rest = character.read(Samples(T_world_armature[None], character.armature.rest[None], 1))
    return rest if quaternions.rotate(rest.rotations[0, PELVIS], UP)[1] > _UPRIGHT_REST else None


def _rest_pose_notes(character: Character, motion: Motion, reading: Reading) -> tuple[str, ...]:
    """A note if the rest pose had to be worked out from a take that never shows its feet on the ground."""
    if character.calibration.neutral_is_rest or reading.rest_pose != "auto":
        return ()
    if resting_feet(motion).any(1).mean() >= _LEAST_RESTING_SHARE or len(motion) == 1:
        return ()
    return (
        "The file has no usable rest pose and its feet never rest, so the angle of feet and head is a guess. "
        "If it is wrong, set Rest Pose.",
    )


def _floor_of_rest(rest: Motion | None, zeros: tuple[float, ...]) -> StatedFloor:
    """What a rest pose says of the floor. `zeros` are the heights that the file counts from."""
    if rest is None:
        return StatedFloor(zeros)
    soles = float(sole_heights(rest).min())
    for zero in zeros:
        if abs(soles - zero) < _ON_THE_FLOOR_METRES:
            return StatedFloor((zero,), certain=True)
    return StatedFloor((*zeros, soles))


def _home_of_rest(rest: Motion | None, origin: Vector) -> Home:
    """What a rest pose says of the take's place and front. `origin` is the armature's own."""
    if rest is None:
        return Home()
    heading = float(rest.headings[0])
    on_origin = abs(sole_heights(rest).min() - origin[1]) < _ON_THE_FLOOR_METRES
    over_origin = np.linalg.norm((rest.root[0] - origin) * HORIZONTAL) < _OVER_THE_ORIGIN_METRES
    if on_origin and over_origin:
        return Home(rest.root[0] * HORIZONTAL, heading, certain=True)
    return Home(origin * HORIZONTAL, heading)


@dataclass(frozen=True, eq=False)
class SkeletonTake:
    """The animation of a skeleton in a file."""

    character: Character
    motion: Motion
    """At human scale with its floor at zero, but otherwise where the file has it."""
    floor: Heights
    """The height that was taken off each frame."""
    home: Home

    @classmethod
    def of(
        cls,
        armature: Armature,
        poses: Poses,
        fps: float,
        reading: Reading = AS_SAVED,
        up: Up | None = None,
        bone_map: dict[str, str] | None = None,
        floor: StatedFloor | None = None,
    ) -> Self:
        """Everything is in the file's own axes and units. `up` and `floor` are what its format states, if it does."""
        bones = map_bones(armature, AXES[up or "y"], bone_map, poses)
        bones.pop("root", None)
        stated_up = StatedUp(up, certain=True) if up else _up_of_rest(joint_points(armature.heads, bones))
        axis, up_notes = find_up(joint_points(poses[..., :3, 3], bones), stated_up, reading.up)
        T_world_armature = _T_blender_file(axis)
        character = Character(
            armature, T_world_armature, poses, bones=bones, start="origin", rest_pose=reading.rest_pose
        )
        motion = without_resting_hands(character, character.read(Samples(T_world_armature[None], poses, fps)))
        rest = _standing_rest(character, T_world_armature)
        stated_floor = floor or _floor_of_rest(rest, zeros=(0.0,))
        notes = (*up_notes, *_rest_pose_notes(character, motion, reading))
        motion, heights = on_its_floor(motion, stated_floor, reading)
        return cls(character, motion.with_notes(*notes), heights, _home_of_rest(rest, origin=np.zeros(3)))


def _up_of_rest(rest_points: np.ndarray) -> StatedUp:
    """For a format that states no up axis: the one along which the rest pose stands, or else the usual Y."""
    if is_a_pose(rest_points) and (axis := nearest_axis(rest_points)) in _USUAL_REST_AXES:
        return StatedUp(axis, certain=True, usual="y")
    return USUALLY_Y_UP


def read_skeleton(
    armature: Armature,
    poses: Poses,
    fps: float,
    reading: Reading = AS_SAVED,
    up: Up | None = None,
    bone_map: dict[str, str] | None = None,
) -> Motion:
    """The motion of a skeleton in a file's own axes and units. `up` is the axis that the file states."""
    take = SkeletonTake.of(armature, poses, fps, reading, up, bone_map)
    return placed(take.motion, take.home, reading)


def on_its_floor(
    motion: Motion, stated: StatedFloor, reading: Reading, travels: bool = True
) -> tuple[Motion, Heights]:
    """A Y-up motion with its floor at zero, and the height taken off each frame. It may have gaps.

    A file that does not say how the body `travels` has its pelvis fixed, so that a crouch would lift its feet.
    """
    whole = bridged(motion)
    if travels or reading.floor == "file":
        heights, notes = find_floor(whole, stated, reading.floor)
    else:
        heights = floor_under_feet(whole)
        notes = ("The file does not say where the body goes, so it stays in place and on the floor.",)
    return on_floor(motion, heights).with_notes(*notes), heights


def in_its_place(motion: Motion, reading: Reading) -> Motion:
    """A motion from a file with no rest pose, where the reading wants it. It may have gaps."""
    if not motion.has_gaps:
        return placed(motion, Home(), reading)
    return placed(bridged(motion), Home(), reading).with_gaps(motion.lost_rotations, motion.lost_root)


def bridged(motion: Motion) -> Motion:
    """The motion with straight lines across its gaps."""
    return interpolated(motion, motion.lost_rotations, motion.lost_root) if motion.has_gaps else motion


def _in_world(rig: RigDescription, samples: Samples, reading: Reading) -> tuple[Character, Motion]:
    """The rig, and its motion about its own origin in the world's axes."""
    character = Character.from_message({**rig, "start": "origin"}, samples, reading.rest_pose)
    return character, without_resting_hands(character, character.read(samples))


def sampled_motion(
    rig: RigDescription, samples: Samples, reading: Reading = AS_SAVED, cyclic: bool = False
) -> Motion:
    """The motion of a rig in Blender. The last frame of a `cyclic` action repeats its first."""
    character, motion = _in_world(rig, samples, reading)
    axis, up_notes = find_up(character.to_world(motion.positions), StatedUp("z", certain=True), reading.up)
    if axis != "z":
        turn = _T_blender_file(axis)
        samples = replace(samples, T_world_armature=turn @ samples.T_world_armature)
        character, motion = _in_world({**rig, "world": turn @ rig["world"]}, samples, reading)

    world_origin = character.to_engine(np.zeros(3))
    rest = _standing_rest(character, samples.T_world_armature[0])
    object_moves = not np.allclose(samples.T_world_armature, samples.T_world_armature[0], atol=_STILL_OBJECT)
    own_origin = character.to_engine(samples.T_world_armature[0, :3, 3])
    if rest and object_moves and abs(sole_heights(rest).min() - own_origin[1]) > _ON_THE_FLOOR_METRES:
        rest = None  # The object is the hips, so the rest pose is wherever the take has put them.
    stated_floor = _floor_of_rest(rest, zeros=(float(own_origin[1]), float(world_origin[1])))
    notes = (*up_notes, *_rest_pose_notes(character, motion, reading))
    motion, _floor = on_its_floor(motion, stated_floor, reading)
    motion = motion.with_notes(*notes)

    if cyclic and len(motion) > 2:
        motion = replace(motion[:-1], stride=motion.root[-1] - motion.root[0])
    if reading.keep_place:
        motion = motion.moved(shift=-world_origin * HORIZONTAL)
    return placed(motion, _home_of_rest(rest, own_origin), reading)
