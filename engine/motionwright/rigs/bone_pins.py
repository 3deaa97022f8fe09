"""Pins on a rig's bones, in Blender's world, as pins on the body's joints."""

import numpy as np
from numpy.typing import ArrayLike

from ..body import quaternions
from ..body.skeleton import JOINTS
from ..pins.pin import Pin, checked_numbers
from .character import Character
from .matrices import origin_of, rotation_of

_BLENDER_AXES_AS_ENGINES = str.maketrans("yz", "zy")


def pinned_bone(character: Character, bone: str) -> str:
    """The bone whose head a pin on this one places: itself, or for a pole the forearm or the shin."""
    index = character.armature.index(bone)
    for pole in character.controls.poles:
        if pole.control == index:
            return character.armature.names[character.calibration.joint_bones[pole.lower]]
    return bone


def _joint_rotations(character: Character, bone: int, joint: int, in_world: np.ndarray) -> np.ndarray:
    """The joint's turns from the T-pose that give the bone these quaternions in Blender's world."""
    calibration = character.calibration
    R_world_engine = character.space.R_world_armature @ character.space.R_armature_engine
    R_tpose_bone = calibration.t_pose.R_tpose_neutral[joint] @ rotation_of(calibration.neutral[bone])
    in_engine = quaternions.multiply(quaternions.from_matrix(R_world_engine.T), in_world)
    return quaternions.multiply(in_engine, quaternions.from_matrix(R_tpose_bone.T))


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
) -> Pin:
    """The pin that puts a bone's head at `location` and gives it the quaternion `rotation`."""
    calibration = character.calibration
    joint = character.joint_of(bone)
    index = character.armature.index(pinned_bone(character, bone))
    if location is not None:
        location = character.to_engine(checked_numbers(location, (3,), f"The location of the pin on {bone}"))
    if rotation is not None:
        in_world = checked_numbers(rotation, (4,), f"The rotation of the pin on {bone}")
        rotation = _joint_rotations(character, index, joint, in_world)
    from_joint = origin_of(calibration.neutral[index]) - calibration.points[joint]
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
        offset=calibration.t_pose.R_tpose_neutral[joint] @ from_joint / calibration.size,
    )
