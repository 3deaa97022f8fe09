"""Which limbs are the left ones. That settles which way the body faces."""

import numpy as np

from ...body.arrays import cross, dot, unit
from ...body.skeleton import ANKLES, HIPS, JOINTS, KNEES, MIRROR, SIDES, TOES
from ..armature import Armature
from ..families import TOE_TERMS
from ..joints import BoneMap, JointPoints, joint_points
from ..matrices import Poses, origin_of, perpendicular
from .by_name import LimbPair

_CLEARLY_BACKWARD_FEET = -0.3
"""The cosine between a foot and the body's front, below which it points backward."""
_STRAIGHT_KNEES = 0.05
"""The sine of a bend too slight to show which way the knees go."""
_CLEARLY_BACKWARD_KNEES = -0.2
"""The mean sine of the knees' bend over a take, below which they bend backward."""
_MOST_FRAMES = 200
"""Of a take, spread evenly, are enough to see the knees bend."""


def _named_order(armature: Armature, limbs: LimbPair) -> int:
    """1 if the names say left and then right, -1 if they say right and then left, and otherwise 0."""
    sides = tuple(armature.parsed_name(bone).side for bone in limbs.tops)
    if sides == SIDES:
        return 1
    return -1 if sides == SIDES[::-1] else 0


def _forwardness(armature: Armature, arms: LimbPair, legs: LimbPair) -> float:
    """Positive if the feet point and the knees bulge the way that the body faces with these sides."""
    heads = armature.heads
    left = heads[legs.left[0]] - heads[legs.right[0]]
    forward = unit(cross(left, heads[arms.left[0]] - heads[legs.left[0]]))
    evidence = 0.0
    for hip, knee, ankle in legs.sides:
        toes = armature.below(ankle)
        tip = heads[toes].mean(0) if toes else armature.tails[ankle]
        bulge = perpendicular(heads[knee] - heads[hip], unit(heads[ankle] - heads[hip]))
        evidence += forward @ (tip - heads[ankle] + bulge)
    return evidence


def left_first(armature: Armature, arms: LimbPair, legs: LimbPair) -> tuple[LimbPair, LimbPair]:
    """The limbs in order: by their names if they say, and otherwise by the feet and the knees."""
    arm_order = _named_order(armature, arms)
    leg_order = _named_order(armature, legs)
    if arm_order and leg_order:
        return (arms if arm_order > 0 else arms.swapped()), (legs if leg_order > 0 else legs.swapped())

    across_hips = np.subtract(*armature.heads[legs.tops])
    across_shoulders = np.subtract(*armature.heads[arms.tops])
    if across_hips @ across_shoulders < 0:
        arms = arms.swapped()
    order = _named_order(armature, arms) or leg_order or _forwardness(armature, arms, legs)
    return (arms, legs) if order >= 0 else (arms.swapped(), legs.swapped())


def _left_axis(points: JointPoints) -> np.ndarray:
    left_hip, right_hip = HIPS
    return unit(points[..., [left_hip], :] - points[..., [right_hip], :])


def _knee_bend(points: JointPoints) -> float:
    """The mean sine of the knees' bend. It is positive the way that a person's go."""
    thighs = unit(points[..., KNEES, :] - points[..., HIPS, :])
    shins = unit(points[..., ANKLES, :] - points[..., KNEES, :])
    return float(dot(cross(thighs, shins), _left_axis(points)).mean())


def _foot_direction(armature: Armature, bones: BoneMap) -> float:
    """The mean cosine between the resting feet and the body's front."""
    points = joint_points(armature.heads, bones)
    tips = [
        points[toe] if JOINTS[toe] in bones else armature.tails[bones[JOINTS[ankle]]]
        for ankle, toe in zip(ANKLES, TOES, strict=True)
    ]
    forward = unit(cross(_left_axis(points), points[KNEES] - points[ANKLES]))
    return float(dot(unit(np.array(tips) - points[ANKLES]), forward).mean())


def rests_backward(armature: Armature, bones: BoneMap) -> bool:
    """Whether the rest pose shows that the sides are named as in a mirror.

    A bone that is called a toe is believed. Any other child of the foot, or its tail, needs the knees to agree.
    """
    if _foot_direction(armature, bones) > _CLEARLY_BACKWARD_FEET:
        return False
    toes = [bones[JOINTS[toe]] for toe in TOES if JOINTS[toe] in bones]
    has_named_toes = any(armature.parsed_name(toe).mentions(TOE_TERMS) for toe in toes)
    bend = _knee_bend(joint_points(armature.heads, bones))
    return bend < (_STRAIGHT_KNEES if has_named_toes else -_STRAIGHT_KNEES)


def moves_backward(armature: Armature, bones: BoneMap, poses: Poses) -> bool:
    """Whether the knees bend backward through a take. A bird's seem to, but its feet point forward."""
    poses = poses[:: 1 + len(poses) // _MOST_FRAMES]
    if not _knee_bend(joint_points(origin_of(poses), bones)) < _CLEARLY_BACKWARD_KNEES:
        return False
    return _foot_direction(armature.resting_in(poses[0]), bones) < -_CLEARLY_BACKWARD_FEET


def with_sides_swapped(bones: BoneMap) -> BoneMap:
    twins = {name: JOINTS[twin] for name, twin in zip(JOINTS, MIRROR, strict=True)}
    return {twins.get(slot, slot): bone for slot, bone in bones.items()}
