"""A rig understood as a body: its bone map, the pose that counts as neutral, and its T-pose."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Float

from ..body.arrays import unit
from ..body.proportions import leg_length
from ..body.skeleton import ANKLES, JOINTS, OFFSETS, TOES, WRISTS
from ..errors import InputError
from ..wire.takes import RestPose
from .armature import RIGS_KEPT, Armature
from .joints import ARMS, LEGS, BoneMap, JointPoints, joint_points
from .mapping.fingers import FingerBones, find_fingers
from .matrices import (
    Matrix,
    Pose,
    Poses,
    Vector,
    distance,
    inverted,
    origin_of,
    perpendicular,
    rotation_of,
    transposed,
)
from .rest_pose import (
    FEWEST_FRAMES_OF_A_TAKE,
    average_pose,
    hand_rests_along_tail,
    is_a_pose,
    is_symmetric,
    sole_normals,
)
from .t_pose import NeutralPose, TPose, find_t_pose

_SHORTEST_SEGMENT = 1e-3
"""Of a limb, as a share of the longest."""
_MOST_FRAMES = 150
"""Of a take, spread evenly, are enough to learn its neutral pose."""
_LEAST_TOE_SKIN = 0.2
"""Skin must reach past the toe joint by this share of the foot bone for its weights to matter."""


@dataclass(frozen=True, eq=False)
class Calibration:
    armature: Armature
    bones: BoneMap
    fingers: FingerBones
    neutral: Pose
    """The rest pose; or, where that is no pose at all, one made from the poses that the rig was seen in."""
    t_pose: TPose

    @property
    def neutral_is_rest(self) -> bool:
        return self.neutral is self.armature.rest

    @cached_property
    def joint_bones(self) -> dict[int, int]:
        return {joint: self.bones[name] for joint, name in enumerate(JOINTS) if name in self.bones}

    @cached_property
    def points(self) -> JointPoints:
        """The joints in the neutral pose."""
        return joint_points(origin_of(self.neutral), self.bones)

    @cached_property
    def size(self) -> float:
        """Armature units to a metre of the default body."""
        return leg_length(self.t_pose.offsets) / leg_length(OFFSETS)

    def neutral_basis(self, bone: int) -> Matrix:
        """The bone's own channels in the neutral pose."""
        parent = self.armature.parents[bone]
        if self.neutral_is_rest:
            return np.eye(4)
        T_armature_parent = self.neutral[parent] if parent >= 0 else np.eye(4)
        return inverted(T_armature_parent @ self.armature.rest_in_parent[bone]) @ self.neutral[bone]

    def turns_from_neutral(
        self, poses: Matrix, bones: np.ndarray | list[int] | int
    ) -> Float[np.ndarray, "*b 3 3"]:
        """How far these bones have turned, given their `poses`."""
        return rotation_of(poses) @ transposed(rotation_of(self.neutral[bones]))


def calibrate(
    armature: Armature, bones: BoneMap, poses: Poses, up: Vector, rest_pose: RestPose
) -> Calibration:
    """The rig as a body. `poses` are one or more that it was seen in, and `rest_pose` chooses the neutral one."""
    rest_is_a_pose, rest_is_symmetric = _judge_rest(armature, tuple(bones.items()))
    is_take = len(poses) >= FEWEST_FRAMES_OF_A_TAKE
    poses = poses[:: 1 + len(poses) // _MOST_FRAMES]
    if rest_pose == "first-frame":
        return _calibrated_in(armature, bones, poses[0], up)
    rest_is_useless = not rest_is_a_pose or (is_take and not rest_is_symmetric)
    if rest_pose == "average" or (rest_pose == "auto" and rest_is_useless):
        average = average_pose(armature, poses, bones["pelvis"])
        feet = [bones[JOINTS[ankle]] for ankle in ANKLES]
        return _calibrated_in(armature, bones, average, up, sole_normals(poses, average, feet, up))
    hands_along_tails = tuple(
        is_take and hand_rests_along_tail(armature, poses, bones[JOINTS[arm.lower]], bones[JOINTS[arm.end]])
        for arm in ARMS
    )
    return _calibrated_at_rest(armature, tuple(bones.items()), tuple(up), hands_along_tails)


@lru_cache(RIGS_KEPT)
def _judge_rest(armature: Armature, mapped: tuple[tuple[str, int], ...]) -> tuple[bool, bool]:
    """Whether the rest pose is a pose, and whether it is symmetric. Raises if a limb has no length."""
    points = joint_points(armature.heads, dict(mapped))
    limbs = points[np.array(ARMS + LEGS)]
    segments = distance(limbs[:, 1:], limbs[:, :-1])
    if not segments.min() > _SHORTEST_SEGMENT * segments.max():
        raise InputError(f"{armature.name} has a limb with no length. Check its bone map.")
    return is_a_pose(points), is_symmetric(points)


def _fingers_of(armature: Armature, bones: BoneMap) -> FingerBones:
    return find_fingers(armature, [bones[JOINTS[wrist]] for wrist in WRISTS])


@lru_cache(RIGS_KEPT)
def _calibrated_at_rest(
    armature: Armature,
    mapped: tuple[tuple[str, int], ...],
    up: tuple[float, ...],
    hands_along_tails: tuple[bool, ...],
) -> Calibration:
    bones = dict(mapped)
    if all(_toe_bends_no_skin(armature, bones, side, np.array(up)) for side in range(len(TOES))):
        bones = {slot: bone for slot, bone in mapped if slot not in [JOINTS[toe] for toe in TOES]}
    fingers = _fingers_of(armature, bones)
    neutral = NeutralPose(armature.rest, armature.tails, hands_along_tails=hands_along_tails)
    return Calibration(
        armature, bones, fingers, armature.rest, find_t_pose(neutral, bones, fingers, np.array(up))
    )


def _calibrated_in(
    armature: Armature, bones: BoneMap, pose: Pose, up: Vector, soles: Float[np.ndarray, "2 3"] | None = None
) -> Calibration:
    """With `pose` in place of the rest pose. Given the normals of its `soles`, its trunk and feet are straightened."""
    fingers = _fingers_of(armature, bones)
    neutral = NeutralPose(pose, armature.tails_in(pose), soles)
    return Calibration(armature, bones, fingers, pose, find_t_pose(neutral, bones, fingers, up))


def _toe_bends_no_skin(armature: Armature, bones: BoneMap, side: int, up: Vector) -> bool:
    """Whether the front of the shoe is stiff with the foot, so that the rig is better treated as toeless."""
    toe = bones.get(JOINTS[TOES[side]])
    if toe is None:
        return False
    foot = bones[JOINTS[ANKLES[side]]]
    along_foot = perpendicular(armature.heads[toe] - armature.heads[foot], up)
    past_toe = (armature.skin.points - armature.heads[toe]) @ unit(along_foot)
    in_front = set(armature.skin.bones[past_toe > _LEAST_TOE_SKIN * np.linalg.norm(along_foot)].tolist())
    return foot in in_front and toe not in armature.upstream(in_front)
