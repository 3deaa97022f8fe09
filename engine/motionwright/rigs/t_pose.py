"""How a rig's bones must turn to stand in the body's T-pose, and its proportions once they have.

Limbs are straightened along the axes, so they point exactly as the source's do. The trunk, head and feet keep the
artist's rest pose, which is the character's own way of standing upright. Only a rest pose that is no pose at all,
as in files whose bones all lie along one axis, has those straightened too.

An `R_tpose_neutral` takes a bone's directions in the neutral pose, in the armature's space, to its directions in
the T-pose, on the engine's axes: X left, Y up, Z forward.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.arrays import cross, unit
from ..body.skeleton import (
    ANKLES,
    COLLARS,
    HEAD,
    HIPS,
    HORIZONTAL,
    HUMAN,
    JOINT_COUNT,
    JOINTS,
    NECK,
    OFFSETS,
    PARENTS,
    PELVIS,
    SHOULDERS,
    TOES,
)
from .joints import ARMS, CHEST, LEGS, NEXT_JOINT, SPINE, BoneMap, JointPoints, joint_points
from .mapping.fingers import FingerBones
from .matrices import (
    Pose,
    Rotation,
    Vector,
    X,
    Y,
    Z,
    angle_about,
    apply,
    degrees_between,
    origin_of,
    perpendicular,
    ramp,
    rotation_about,
    rotation_of,
    swing,
)
from .rest_pose import left_axes

UPRIGHT_LEG_DEGREES = 14
"""A leg that rests further from the vertical does not stand on a level foot."""

_AXES = np.concatenate([np.eye(3), -np.eye(3)])
_UP_SNAP_DEGREES = 20
"""A body that rises within this angle of an axis was modelled along it."""
_WORLD_UP_ADVANTAGE_DEGREES = 4
"""An armature axis wins over the world's up only where the body lies nearer to it by this much."""
_LEFT_SNAP_DEGREES = 3
"""A body that faces within this angle of an axis was modelled along it."""

# Each pair is the angles, in degrees, from which a cue begins to count and at which it counts in full.
_BENT_LIMB = (10, 25)
_BENT_WRIST = (12, 25)
_ROLLED_HAND = (15, 35)

_FORWARD_TOE_DEGREES = 60
"""A toe that lies further from the front, as under a pointed foot, does not show where the foot heads."""
_TOE_DROP_DEGREES = (8, 55)
"""How steeply the line from the ankle to the toe joint falls in any flat foot."""
_TRUSTED_TAIL_DEGREES = 50
"""A tail that points further from the line of the neck or the forearm is one that an exporter made up."""
_TRUSTED_AXIS_DEGREES = 35
"""No head leans further from its neck through a whole take."""


@dataclass(frozen=True, eq=False)
class TPose:
    R_tpose_neutral: Float[np.ndarray, "joints 3 3"]
    offsets: Float[np.ndarray, "joints 3"]
    """Each joint from its parent in the T-pose, in the armature's units. The pelvis's is zero."""
    left: Vector
    """Of the whole body in the neutral pose."""
    up: Vector


@dataclass(frozen=True, eq=False)
class NeutralPose:
    """What `find_t_pose` needs to know of the pose that counts as the rig's neutral one."""

    pose: Pose
    tails: Float[np.ndarray, "bones 3"]
    sole_normals: Float[np.ndarray, "2 3"] | None = None
    """Each foot's own up. They come with a pose that stands in for a useless rest pose."""
    hands_along_tails: tuple[bool, ...] = (False, False)
    """Whether each hand is known to point the way that its tail does."""

    @property
    def heads(self) -> Float[np.ndarray, "bones 3"]:
        return origin_of(self.pose)


def _aimed(turn: Rotation, direction: Vector, goal: Vector) -> Rotation:
    """`turn`, swung so that it brings `direction` to `goal`."""
    return swing(turn @ direction, goal) @ turn if direction.any() else turn


def _rolled(
    turn: Rotation, axis: Vector, direction: Vector, goal: Vector, share: np.ndarray | float = 1
) -> Rotation:
    """`turn`, rolled about `axis` by this share of what brings `direction` nearest to `goal`."""
    return rotation_about(axis, share * angle_about(axis, turn @ direction, goal)) @ turn


def _snapped(directions: list[Vector], axes: Float[np.ndarray, "axes 3"], degrees: float) -> Vector:
    """The first axis that is this near to one of the directions, or else the last direction."""
    for direction in directions:
        near = axes[degrees_between(axes, direction) < degrees]
        if len(near):
            return near[0]
    return unit(directions[-1])


def _body_axes(points: JointPoints, world_up: Vector) -> tuple[Vector, Vector]:
    """The whole body's left and up."""
    shoulders = points[SHOULDERS].mean(0)
    from_ankles = shoulders - points[ANKLES].mean(0)
    from_hips = shoulders - points[HIPS].mean(0)
    ups = np.concatenate([world_up[None], _AXES])
    angles = degrees_between(ups, from_ankles)
    angles[0] -= _WORLD_UP_ADVANTAGE_DEGREES
    up = _snapped([from_ankles, from_hips], ups[np.argsort(angles)], _UP_SNAP_DEGREES)

    across_body = perpendicular(np.add(*left_axes(points)), up)
    left = _snapped([across_body], _AXES, _LEFT_SNAP_DEGREES)
    return unit(perpendicular(left, up)), up


def _straightened_limb(
    parent: Rotation, limb: Float[np.ndarray, "3 3"], axis: Vector, flexion: Vector
) -> list[Rotation]:
    """The turns of a limb's two segments. One that is clearly bent shows its hinge; else it swings the short way."""
    upper, lower = np.diff(limb, axis=0)
    hinge_shown = ramp(degrees_between(upper, lower), *_BENT_LIMB)
    upper_turn = _rolled(_aimed(parent, upper, axis), axis, lower, flexion, hinge_shown)
    return [upper_turn, _aimed(upper_turn, lower, axis)]


def _hand_by_knuckles(
    forearm: Rotation, wrist: Vector, knuckles: Float[np.ndarray, "fingers 3"], outward: Vector
) -> Rotation:
    """A hand's turn: the forearm's, unless the knuckles show that it is clearly bent or rolled."""
    along = knuckles.mean(0) - wrist
    bent = ramp(degrees_between(forearm @ along, outward), *_BENT_WRIST)
    turn = _aimed(forearm, along, bent * outward + (1 - bent) * unit(forearm @ along))

    thumbward = knuckles[0] - knuckles[-1]
    roll = degrees_between(perpendicular(turn @ thumbward, outward), Z)
    return _rolled(turn, outward, thumbward, Z, ramp(roll, *_ROLLED_HAND))


def _straighten_trunk(turns: Float[np.ndarray, "joints 3 3"], points: JointPoints) -> None:
    """Sets the turns of the pelvis, spine, neck and clavicles so that they stand as the body's do."""
    across_hips, across_shoulders = left_axes(points)
    rise = points[SPINE[1]] - points[HIPS].mean(0)
    turns[PELVIS] = _rolled(swing(across_hips, X), X, rise, Y)
    for joint in (*SPINE, NECK):
        child = NEXT_JOINT[joint]
        turns[joint] = _aimed(turns[PARENTS[joint]], points[child] - points[joint], OFFSETS[child])
        if joint == CHEST:
            turns[joint] = _rolled(turns[joint], Y, across_shoulders, X)
    turns[COLLARS] = turns[CHEST]


def _upright_head(neck: Rotation, neutral: NeutralPose, head: int) -> Rotation:
    """The turn that stands the head up: by its tail, or else by one of its own axes, or else as its neck stands."""
    tail = neutral.tails[head] - neutral.heads[head]
    if degrees_between(neck @ tail, Y) < _TRUSTED_TAIL_DEGREES:
        return _aimed(neck, tail, Y)
    own_axes = _AXES @ rotation_of(neutral.pose[head]).T
    near_up = own_axes[degrees_between(own_axes @ neck.T, Y) < _TRUSTED_AXIS_DEGREES]
    return _aimed(neck, near_up[0], Y) if len(near_up) else neck


def _arm_turns(
    chest: Rotation, neutral: NeutralPose, arm: list[int], fingers: FingerBones, side: int
) -> list[Rotation]:
    """The turns of the upper arm, the forearm and the hand, which are the bones of `arm`."""
    outward = (X, -X)[side]
    upper_arm, forearm = _straightened_limb(chest, neutral.heads[arm], outward, Z)
    wrist = neutral.heads[arm[-1]]
    tail = neutral.tails[arm[-1]] - wrist
    knuckles = neutral.heads[[bone for bone in fingers[side, 1:, 0] if bone >= 0]]
    has_likely_tail = not len(knuckles) and degrees_between(forearm @ tail, outward) < _TRUSTED_TAIL_DEGREES
    if len(knuckles) > 1:
        hand = _hand_by_knuckles(forearm, wrist, knuckles, outward)
    elif neutral.hands_along_tails[side] or (neutral.sole_normals is not None and has_likely_tail):
        hand = _aimed(forearm, tail, outward)
    else:
        hand = forearm
    return [upper_arm, forearm, hand]


def _level_foot(shin: Rotation, sole_normal: Vector, toe: Vector) -> Rotation:
    """The turn that lays a foot on its sole. If the take never had it flat, the ankle stays at its mean angle."""
    foot = _aimed(shin, sole_normal, Y)
    least, most = _TOE_DROP_DEGREES
    if not toe.any() or least < degrees_between(foot @ toe, Y) - 90 < most:
        return foot
    drop = np.radians(np.clip(degrees_between(shin @ toe, Y) - 90, least, most))
    return _aimed(shin, toe, unit(shin @ toe * HORIZONTAL) * np.cos(drop) - Y * np.sin(drop))


def _leg_turns(pelvis: Rotation, neutral: NeutralPose, points: JointPoints, side: int) -> list[Rotation]:
    """The turns of the thigh, the shin and the foot."""
    leg = LEGS[side]
    thigh, shin = _straightened_limb(pelvis, points[list(leg)], -Y, -Z)
    toe = points[TOES[side]] - points[leg.end]
    if neutral.sole_normals is not None:
        foot = _level_foot(shin, neutral.sole_normals[side], toe)
    elif degrees_between(pelvis @ (points[leg.upper] - points[leg.end]), Y) > UPRIGHT_LEG_DEGREES:
        foot = shin
    else:
        foot = pelvis
    if degrees_between(foot @ toe, Z) < _FORWARD_TOE_DEGREES:
        foot = _rolled(foot, Y, toe, Z)
    return [thigh, shin, foot]


def find_t_pose(neutral: NeutralPose, bones: BoneMap, fingers: FingerBones, world_up: Vector) -> TPose:
    points = joint_points(neutral.heads, bones)
    left, up = _body_axes(points, world_up)
    turns = np.tile(np.stack([left, up, cross(left, up)]), (JOINT_COUNT, 1, 1))
    if neutral.sole_normals is not None:
        _straighten_trunk(turns, points)
        turns[HEAD] = _upright_head(turns[NECK], neutral, bones["head"])
    for side, (arm, leg) in enumerate(zip(ARMS, LEGS, strict=True)):
        arm_bones = [bones[JOINTS[joint]] for joint in arm]
        turns[list(arm)] = _arm_turns(turns[CHEST], neutral, arm_bones, fingers, side)
        turns[list(leg)] = _leg_turns(turns[PELVIS], neutral, points, side)
    turns[TOES] = turns[ANKLES]

    parents = HUMAN.parent_or_self
    offsets = apply(turns[parents], points - points[parents])
    return TPose(turns, offsets, left, up)
