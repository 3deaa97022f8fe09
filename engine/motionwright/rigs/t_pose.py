"""How a rig's bones must turn to stand in the body's T-pose, and its proportions once they have.

Limbs are straightened along the axes, so they point exactly as the source's do. The trunk, head and feet keep the
artist's rest pose, which is the character's own way of standing upright. Only a rest pose that is no pose at all,
as in files whose bones all lie along one axis, has those straightened too.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.arrays import cross, unit
from ..body.skeleton import (
    ANKLES,
    COLLARS,
    HIPS,
    JOINTS,
    KNEES,
    MIRROR,
    OFFSETS,
    PARENTS,
    SHOULDERS,
    TOES,
    WRISTS,
)
from .fingers import FingerBones
from .matrices import (
    Rotation,
    Vector,
    X,
    Y,
    Z,
    across,
    angle_about,
    apply,
    degrees_between,
    ramp,
    spin,
    swing,
)

BoneMap = dict[str, int]
"""From joint names, and "root", to bones. A joint that the rig lacks is absent."""

_PELVIS, _CHEST, _NECK, _HEAD = (JOINTS.index(name) for name in ("pelvis", "spine3", "neck", "head"))
_NEXT = {3: 6, 6: 9, 9: 12, 12: 15, 13: 16, 14: 17}
"""For each joint that a rig may lack, the child that it then sits on."""


@dataclass(frozen=True, eq=False)
class TPose:
    turns: Float[np.ndarray, "22 3 3"]
    """From the armature's space to the engine's axes, for each joint's bone."""
    finger_turns: Float[np.ndarray, "2 5 3 3 3"]
    offsets: Float[np.ndarray, "22 3"]
    """In the armature's units. Row 0 is zero."""
    facing: Rotation
    """The turn of the whole body, with no limb moved."""


def joint_points(
    heads: Float[np.ndarray, "*frames bones 3"], bones: BoneMap
) -> Float[np.ndarray, "*frames 22 3"]:
    """A missing joint sits on its child, and a missing toe on its ankle."""
    chosen = [bones.get(name, -1) for name in JOINTS]
    for joint in reversed(range(len(JOINTS))):
        if chosen[joint] < 0:
            chosen[joint] = chosen[_NEXT.get(joint, PARENTS[joint])]
    return heads[..., chosen, :]


def _left_axes(points: Float[np.ndarray, "*frames 22 3"]) -> tuple[Vector, Vector]:
    hips, shoulders = (
        unit(points[..., left, :] - points[..., right, :]) for left, right in (HIPS, SHOULDERS)
    )
    return hips, shoulders


def is_a_pose(points: Float[np.ndarray, "22 3"]) -> bool:
    """Whether the trunk is one that a person could have: square to the hips, and rising from them to the head."""
    hips, shoulders = _left_axes(points)
    base = points[HIPS].mean(0)
    trunk = points[_HEAD] - base
    strays = np.linalg.norm(across(points[[3, 6, 9, 12]] - base, unit(trunk)), axis=1) / np.linalg.norm(trunk)
    thighs = degrees_between(points[KNEES] - points[HIPS], trunk)
    square = degrees_between(hips, shoulders) < 35 and abs(degrees_between(hips, trunk) - 90) < 20
    return bool(square and strays.max() < 0.2 and thighs.min() > 55)


def is_symmetric(points: Float[np.ndarray, "22 3"]) -> bool:
    """A rest pose that is not is one frame of the take, as in files that were saved without a skin."""
    left, centred = _left_axes(points)[0], points - points[HIPS].mean(0)
    mirrored = 2 * across(centred, left) - centred
    thigh = np.linalg.norm(points[KNEES[0]] - points[HIPS[0]])
    return bool(np.linalg.norm(mirrored[list(MIRROR)] - centred, axis=1).max() < 0.35 * thigh)


def _aimed(turn: Rotation, direction: Vector, goal: Vector) -> Rotation:
    """`turn`, swung so that it brings `direction` to `goal`."""
    return swing(turn @ direction, goal) @ turn if direction.any() else turn


def _rolled(
    turn: Rotation, axis: Vector, direction: Vector, goal: Vector, share: np.ndarray | float = 1
) -> Rotation:
    return spin(axis * angle_about(axis, turn @ direction, goal) * share) @ turn


def _snapped(directions: list[Vector], axes: Float[np.ndarray, "axes 3"], degrees: float) -> Vector:
    for direction in directions:
        if len(near := axes[degrees_between(axes, direction) < degrees]):
            return near[0]
    return unit(directions[-1])


def _facing(points: Float[np.ndarray, "22 3"], world_up: Vector) -> Rotation:
    axes, shoulders = np.concatenate([np.eye(3), -np.eye(3)]), points[SHOULDERS].mean(0)
    rising = [shoulders - points[ANKLES].mean(0), shoulders - points[HIPS].mean(0)]
    # An armature axis wins over the world's up only where the body lies clearly nearer to it.
    ups = np.concatenate([world_up[None], axes])
    up = _snapped(rising, ups[np.argsort(degrees_between(ups, rising[0]) - 4 * (np.arange(7) == 0))], 20)
    left = unit(across(_snapped([across(sum(_left_axes(points), np.zeros(3)), up)], axes, 3), up))
    return np.stack([left, up, cross(left, up)])


def _straightened(
    parent: Rotation, limb: Float[np.ndarray, "3 3"], axis: Vector, bend: Vector
) -> list[Rotation]:
    """A limb that is clearly bent shows where its hinge is; a straight one takes the shortest way."""
    upper, lower = np.diff(limb, axis=0)
    turn = _rolled(
        _aimed(parent, upper, axis), axis, lower, bend, ramp(degrees_between(upper, lower), 10, 25)
    )
    return [turn, _aimed(turn, lower, axis)]


def _hand(forearm: Rotation, wrist: Vector, knuckles: list[Vector], axis: Vector) -> Rotation:
    """In line with the forearm, unless the knuckles show that it is clearly bent or turned."""
    if len(knuckles) < 2:
        return forearm
    along, thumbward = np.mean(knuckles, 0) - wrist, knuckles[0] - knuckles[-1]
    share = ramp(degrees_between(forearm @ along, axis), 12, 25)
    turn = _aimed(forearm, along, share * axis + (1 - share) * unit(forearm @ along))
    return _rolled(turn, axis, thumbward, Z, ramp(degrees_between(across(turn @ thumbward, axis), Z), 15, 35))


def _straight_trunk(
    points: Float[np.ndarray, "22 3"], crown: Vector, turns: Float[np.ndarray, "22 3 3"]
) -> None:
    hips, shoulders = _left_axes(points)
    rise = points[6] - points[HIPS].mean(0)
    turns[_PELVIS] = _rolled(swing(hips, X), X, rise, Y)
    for joint in (3, 6, _CHEST, _NECK):
        turns[joint] = _aimed(
            turns[PARENTS[joint]], points[_NEXT[joint]] - points[joint], OFFSETS[_NEXT[joint]]
        )
        if joint == _CHEST:
            turns[joint] = _rolled(turns[joint], Y, shoulders, X)
    turns[_HEAD] = _aimed(turns[_NECK], crown, Y)
    turns[COLLARS] = turns[_CHEST]


def _finger_turns(
    heads: Float[np.ndarray, "bones 3"], fingers: FingerBones, hands: Float[np.ndarray, "2 3 3"]
) -> Float[np.ndarray, "2 5 3 3 3"]:
    """Fingers are laid flat, keeping their spread. Thumbs stay as they rest."""
    turns = np.tile(hands[:, None, None], (1, 5, 3, 1, 1))
    for phalanx in range(2):
        bones, following = fingers[:, 1:, phalanx], fingers[:, 1:, phalanx + 1]
        along = apply(turns[:, 1:, phalanx], heads[following] - heads[bones])
        flat = np.where((following >= 0)[..., None], along * (1, 0, 1), along)
        turns[:, 1:, phalanx:] = (swing(along, flat) @ turns[:, 1:, phalanx])[:, :, None]
    return turns


def calibrate(
    heads: Float[np.ndarray, "bones 3"],
    tails: Float[np.ndarray, "bones 3"],
    bones: BoneMap,
    fingers: FingerBones,
    up: Vector,
    soles_up: Float[np.ndarray, "2 3"] | None = None,
) -> TPose:
    """`soles_up`, each foot's own up, comes with a pose that stands in for a useless rest pose."""
    points = joint_points(heads, bones)
    facing = _facing(points, up)
    turns = np.tile(facing, (22, 1, 1))
    if soles_up is not None:
        _straight_trunk(points, tails[bones["head"]] - points[_HEAD], turns)
    for side, outward in enumerate((X, -X)):
        arm, leg = [SHOULDERS[side] + step for step in (0, 2, 4)], [HIPS[side] + step for step in (0, 3, 6)]
        turns[arm[:2]] = _straightened(turns[_CHEST], points[arm], outward, Z)
        knuckles = [heads[bone] for bone in fingers[side, 1:, 0] if bone >= 0]
        turns[arm[2]] = _hand(turns[arm[1]], points[arm[2]], knuckles, outward)
        turns[leg[:2]] = _straightened(turns[_PELVIS], points[leg], -Y, -Z)
        toe = points[TOES[side]] - points[leg[2]]
        if soles_up is not None:
            turns[leg[2]] = _aimed(turns[leg[1]], soles_up[side], Y)
            if not knuckles:
                turns[arm[2]] = _aimed(turns[arm[2]], tails[bones[JOINTS[arm[2]]]] - points[arm[2]], outward)
        elif degrees_between(facing @ (points[leg[0]] - points[leg[2]]), Y) > 14:
            turns[leg[2]] = turns[leg[1]]
        if degrees_between(turns[leg[2]] @ toe, Z) < 60:
            turns[leg[2]] = _rolled(turns[leg[2]], Y, toe, Z)
        turns[TOES[side]] = turns[leg[2]]
    parents = [0, *PARENTS[1:]]
    offsets = apply(turns[parents], points - points[parents])
    return TPose(turns, _finger_turns(heads, fingers, turns[WRISTS]), offsets, facing)
