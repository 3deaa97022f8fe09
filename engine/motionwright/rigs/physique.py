"""A rig understood as a body: its map, the pose that counts as neutral, and its T-pose."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import unit
from ..body.proportions import leg_length
from ..body.skeleton import ANKLES, ELBOWS, JOINTS, KNEES, OFFSETS, PARENTS, TOES, WRISTS
from ..errors import InputError
from .armature import RIGS_KEPT, Armature
from .fingers import FingerBones, find_fingers
from .matrices import Vector, apply, carry, compose, inverted, quaternion_of, rotation_of, transposed
from .t_pose import BoneMap, TPose, calibrate, is_a_pose, is_symmetric, joint_points

Poses = Float[np.ndarray, "frames bones 4 4"]


@dataclass(frozen=True, eq=False)
class Physique:
    armature: Armature
    bones: BoneMap
    fingers: FingerBones
    stance: Float[np.ndarray, "bones 4 4"]
    """The rest pose; or, where that is no pose at all, the average of the poses that the rig was seen in."""
    t_pose: TPose

    @staticmethod
    def of(armature: Armature, bones: BoneMap, poses: Poses, up: Vector) -> "Physique":
        points = joint_points(armature.heads, bones)
        limbs = np.linalg.norm(points - points[list(PARENTS)], axis=1)[KNEES + ANKLES + ELBOWS + WRISTS]
        if not limbs.min() > 1e-3 * limbs.max():
            raise InputError(f"{armature.name} has a limb with no length. Check its bone map.")
        if is_a_pose(points) and (len(poses) <= 2 or is_symmetric(points)):
            return _at_rest(armature, tuple(bones.items()), tuple(up))
        poses = poses[:: 1 + len(poses) // 150]
        stance = _average_pose(armature, poses, bones["pelvis"])
        soles_up = _soles_up(poses, stance, [bones[JOINTS[ankle]] for ankle in ANKLES], up)
        return _in_stance(armature, bones, stance, up, soles_up)

    @cached_property
    def joint_bones(self) -> dict[int, int]:
        return {joint: self.bones[name] for joint, name in enumerate(JOINTS) if name in self.bones}

    @cached_property
    def points(self) -> Float[np.ndarray, "22 3"]:
        return joint_points(self.stance[:, :3, 3], self.bones)

    @cached_property
    def size(self) -> float:
        """Armature units to a metre of the default body."""
        return leg_length(self.t_pose.offsets) / leg_length(OFFSETS)

    def toe_length(self, soles: Float[np.ndarray, "points 3"]) -> float | None:
        """How far points of the skin under the left foot reach past its toe joint, at human scale."""
        offsets = (soles - self.points[TOES[0]]) @ self.t_pose.turns[TOES[0]].T / self.size
        under = (abs(offsets) < (0.12, 0.15, 0.45)).all(1)
        if not under.any() or TOES[0] not in self.joint_bones:
            return None
        return float(offsets[under, 2].max().clip(0.02))

    def turns_in(self, poses: Poses, bones: np.ndarray | list[int]) -> Float[np.ndarray, "frames *count 3 3"]:
        """How far these bones have turned from the stance."""
        return rotation_of(poses[:, bones]) @ transposed(rotation_of(self.stance[bones]))


def _in_stance(
    armature: Armature,
    bones: BoneMap,
    stance: Float[np.ndarray, "bones 4 4"],
    up: Vector,
    soles_up: Vector | None = None,
) -> Physique:
    fingers = find_fingers(armature, [bones[JOINTS[wrist]] for wrist in WRISTS])
    tails = carry(stance @ inverted(armature.rest), armature.tails)
    return Physique(
        armature, bones, fingers, stance, calibrate(stance[:, :3, 3], tails, bones, fingers, up, soles_up)
    )


@lru_cache(RIGS_KEPT)
def _at_rest(armature: Armature, bones: tuple[tuple[str, int], ...], up: tuple[float, ...]) -> Physique:
    return _in_stance(armature, dict(bones), armature.rest, np.array(up))


def _average_pose(armature: Armature, poses: Poses, hips: int) -> Float[np.ndarray, "bones 4 4"]:
    """Each bone under the hips at its mean rotation in its parent. The hips stay as they rest."""
    local = quaternion_of(inverted(poses[:, armature.parents]) @ poses)
    means = np.linalg.eigh(np.einsum("fbi,fbj->bij", local, local))[1][..., -1]
    in_parent = compose(quaternions.to_matrix(means), armature.rest_in_parent[:, :3, 3])
    stance = armature.rest.copy()
    for bone in armature.below(hips):
        stance[bone] = stance[armature.parents[bone]] @ in_parent[bone]
    return stance


def _soles_up(
    poses: Poses, stance: Float[np.ndarray, "bones 4 4"], feet: list[int], up: Vector
) -> Float[np.ndarray, "2 3"]:
    """A foot is taken to be flat while its ankle is lowest and stillest."""
    ankles = poses[:, feet][..., :3, 3]
    speed = np.linalg.norm(np.diff(ankles, axis=0, append=ankles[-2:][:1]), axis=-1)
    flattest = np.argsort(ankles @ up + 2 * speed, axis=0)[: 1 + len(poses) // 8]
    seen = apply(transposed(rotation_of(poses[flattest, feet])), up)
    return apply(rotation_of(stance[feet]), unit(np.median(seen, 0)))
