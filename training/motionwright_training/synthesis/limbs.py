"""Placing hands and feet: named arm poses, pinned wrists, and the engine's leg IK. Arms are solved as left ones."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from jaxtyping import Float

from motionwright.body import quaternions
from motionwright.body.arrays import cross, dot, length, unit
from motionwright.body.motion import Motion
from motionwright.body.skeleton import COLLARS, ELBOWS, KNEES, MIRROR_SIGNS, OFFSETS, SHOULDERS, WRISTS
from motionwright.solve.feet.leg_ik import bend_legs
from motionwright.solve.feet.plan import FootPlan

from ..geometry import LEFT, X, Y, Z

Vector = Float[np.ndarray, "*frames 3"]
Rotation = Float[np.ndarray, "*frames 4"]

_COLLAR_BONE = OFFSETS[SHOULDERS[LEFT]]
_UPPER_ARM = OFFSETS[ELBOWS[LEFT], X]
_FOREARM = OFFSETS[WRISTS[LEFT], X]
_LEG = -1.99 * OFFSETS[KNEES[LEFT], Y]
"""From hip to ankle, with the knee just short of locked. The shin is as long as the thigh."""
_SHORTEST_REACH = 0.14
"""From shoulder to wrist, with the elbow bent as far as it goes."""
_LONGEST_REACH = _UPPER_ARM + _FOREARM - 0.002
"""With it just short of locked."""
_LARGEST_TWIST = 1.7
"""Radians that a forearm turns each way."""
_COLLAR_SWING = 0.3
"""Radians by which the collar bone follows the wrist for each metre ahead."""
_COLLAR_LIFT = 0.36
"""Likewise, for each metre up."""
_LEVEL_COLLAR_LIFT = 0.05
"""Its lift when the wrist is level with the shoulder."""
_ELBOW_SIDE = np.array([0.5, 0.0, -1.0])
"""The way that a left elbow points, in the upper arm's axes. It holds for a straight arm and a folded one."""


@cache
def _arm_poses() -> dict[str, list[list[float]]]:
    return tomllib.loads(Path(__file__).with_name("arm_poses.toml").read_text("utf-8"))


def _two_bone_ik(wrist: Vector, pole: Vector) -> tuple[Rotation, Rotation]:
    """The upper arm's rotation in the chest's axes and the elbow's own, by the law of cosines."""
    reach = length(wrist).clip(_SHORTEST_REACH, _LONGEST_REACH)
    to_wrist = unit(wrist)
    to_elbow_side = unit(pole - to_wrist * dot(pole, to_wrist))
    at_shoulder = np.arccos((_UPPER_ARM**2 + reach**2 - _FOREARM**2) / (2 * _UPPER_ARM * reach))
    bend = np.arccos((reach**2 - _UPPER_ARM**2 - _FOREARM**2) / (2 * _UPPER_ARM * _FOREARM))
    x_axis = to_wrist * np.cos(at_shoulder) + to_elbow_side * np.sin(at_shoulder)
    z_axis = to_wrist * np.sin(at_shoulder) - to_elbow_side * np.cos(at_shoulder)
    upper_arm = quaternions.from_matrix(np.stack([x_axis, cross(z_axis, x_axis), z_axis], -1))
    return upper_arm, quaternions.yaw(-bend[..., 0])


def _twist_towards(palm: Vector, forearm: Rotation) -> Rotation:
    """The wrist's turn about the forearm that best faces the palm this way. At rest it faces down."""
    wanted = quaternions.rotate(quaternions.inverse(forearm), palm)
    angle = np.arctan2(-wanted[Z], -wanted[Y]).clip(-_LARGEST_TWIST, _LARGEST_TWIST)
    return quaternions.exp(np.array([angle, 0, 0]))


def arm_pose(name: str, noise: Float[np.ndarray, "3 3"]) -> Float[np.ndarray, "4 4"]:
    """Local rotations of the left collar, shoulder, elbow and wrist. `noise` is added to the pose's three vectors."""
    wrist, pole, palm = np.array(_arm_poses()[name]) + noise
    swing = -_COLLAR_SWING * wrist[Z]
    lift = _LEVEL_COLLAR_LIFT + _COLLAR_LIFT * wrist[Y]
    collar = quaternions.exp(np.array([0, swing, lift]))
    from_moved_shoulder = wrist + _COLLAR_BONE - quaternions.rotate(collar, _COLLAR_BONE)
    upper_arm, elbow = _two_bone_ik(from_moved_shoulder, pole)
    shoulder = quaternions.multiply(quaternions.inverse(collar), upper_arm)
    twist = _twist_towards(palm, quaternions.multiply(upper_arm, elbow))
    rotations = np.stack([collar, shoulder, elbow, twist])
    return rotations * np.sign(rotations[:, :1])


def with_wrist(motion: Motion, side: int, places: Float[np.ndarray, "frames 3"]) -> Motion:
    """The arm bent so that its wrist is at these places, or as near as it reaches. The elbow keeps its side."""
    as_left = np.array([1 if side == LEFT else -1, 1, 1])
    signs = 1 if side == LEFT else np.array(MIRROR_SIGNS)
    shoulder = SHOULDERS[side]
    R_collar_world = quaternions.inverse(motion.world_rotations[:, COLLARS[side]])
    wrist = as_left * quaternions.rotate(R_collar_world, places - motion.positions[:, shoulder])
    pole = quaternions.rotate(motion.rotations[:, shoulder] * signs, _ELBOW_SIDE)
    upper_arm, elbow = _two_bone_ik(wrist, pole)
    rotations = motion.rotations.copy()
    rotations[:, shoulder] = upper_arm * signs
    rotations[:, ELBOWS[side]] = elbow * signs
    return replace(motion, rotations=rotations)


def with_feet(
    motion: Motion, ankles: Float[np.ndarray, "frames 2 3"], feet: Float[np.ndarray, "frames 2 4"]
) -> Motion:
    """The legs bent so that the ankles are at these places and the feet have these world rotations."""
    frames = len(motion)
    plan = FootPlan(
        ankles=ankles,
        rotations=feet,
        contacts=np.zeros((frames, 2, 2), bool),
        pinned=np.zeros((frames, 2), bool),
        reach=np.full((frames, 2), _LEG),
    )
    return bend_legs(motion, plan)
