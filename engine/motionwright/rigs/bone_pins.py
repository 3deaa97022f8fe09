"""Pins on a rig's bones, in Blender's world, as pins on the body's joints."""

import numpy as np
from numpy.typing import ArrayLike

from ..body import quaternions
from ..body.skeleton import JOINTS
from ..pins.pin import Pin, checked_numbers
from .character import Character
from .matrices import Matrix, Rotation, Vector, compose, origin_of, rotation_of

_BLENDER_AXES_AS_ENGINES = str.maketrans("yz", "zy")


def pinned_bone(character: Character, bone: str) -> str:
    """The bone whose head a pin on this one places: itself, or for a pole the forearm or the shin."""
    index = character.armature.index(bone)
    for pole in character.controls.poles:
        if pole.control == index:
            return character.armature.names[character.calibration.joint_bones[pole.lower]]
    return bone


def _axes_of(character: Character, bone: int, joint: int) -> tuple[Rotation, Rotation, Vector]:
    """R_world_engine, R_tpose_bone, and the bone's head from the joint in the T-pose, in the engine's metres."""
    calibration = character.calibration
    R_world_engine = character.space.R_world_armature @ character.space.R_armature_engine
    R_tpose_neutral = calibration.t_pose.R_tpose_neutral[joint]
    from_joint = origin_of(calibration.neutral[bone]) - calibration.points[joint]
    R_tpose_bone = R_tpose_neutral @ rotation_of(calibration.neutral[bone])
    return R_world_engine, R_tpose_bone, R_tpose_neutral @ from_joint / calibration.size


def bone_matrix(character: Character, bone: str, position: Vector, rotation: np.ndarray) -> Matrix:
    """T_world_bone, with no scale, when the bone's joint has this position and this turn from the T-pose."""
    R_world_engine, R_tpose_bone, offset = _axes_of(
        character, character.armature.index(bone), character.joint_of(bone)
    )
    head = character.to_world(position + quaternions.rotate(rotation, offset))
    return compose(R_world_engine @ quaternions.to_matrix(rotation) @ R_tpose_bone, head)


def bone_pin(
    character: Character,
    bone: str,
    frame: int,
    location: ArrayLike | None = None,
    rotation: ArrayLike | None = None,
    axes: str = "xyz",
    until: int | None = None,
    name: str = "",
    rotation_axes: str = "xyz",
    impact: bool = False,
) -> Pin:
    """The pin that puts a bone's head at `location` and gives it the quaternion `rotation`."""
    joint = character.joint_of(bone)
    index = character.armature.index(pinned_bone(character, bone))
    R_world_engine, R_tpose_bone, offset = _axes_of(character, index, joint)
    if location is not None:
        location = character.to_engine(checked_numbers(location, (3,), f"The location of the pin on {bone}"))
    if rotation is not None:
        in_world = checked_numbers(rotation, (4,), f"The rotation of the pin on {bone}")
        in_engine = quaternions.multiply(quaternions.from_matrix(R_world_engine.T), in_world)
        rotation = quaternions.multiply(in_engine, quaternions.from_matrix(R_tpose_bone.T))
    return Pin(
        joint=JOINTS[joint],
        frame=frame,
        position=location,
        rotation=rotation,
        until=until,
        axes=axes.translate(_BLENDER_AXES_AS_ENGINES),
        name=name,
        rotation_axes=rotation_axes.translate(_BLENDER_AXES_AS_ENGINES),
        axes_heading=character.space.world_heading,
        offset=offset,
        impact=impact,
    )
