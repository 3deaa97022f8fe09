"""Where the first wrist goes to carry a prop in both hands. Each function gives a track for all the frames."""

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.arrays import cross, length, unit
from ....body.easing import smoothstep
from ....body.motion import Motion
from ....body.skeleton import FORWARD, LEFT, LINEAGE, NECK, PELVIS, SHOULDERS, UP, WRISTS
from ....finishing.fitting import Body
from .carry_poses import GAP_METRES, STEADY_SECONDS, Directions, facing, heading_of
from .grips import FINGERS, OUTWARD, THUMB, for_side, volumes_of
from .hold import Hold
from .rigid import Rigid
from .sampling import principal_axes
from .shape import Vector
from .stances import arm_length, shoulder_at_rest
from .swivels import across
from .uses import steady

_BOX_DROP = 0.7
"""Of an arm's length: how far under the shoulders two hands carry a box."""
_READY_DROP = 0.58
"""The same, for the first hand on a weapon."""
_READY_BARREL = np.array([-0.62, -0.38, 0.7])
"""The way that a gun points when it is carried left-handed. This and those below are mirrored for the right."""
_RAISED_BARREL = np.array([-0.72, 0.45, 0.52])
_READY_BLADE = np.array([-0.15, 0.72, 0.68])
_READY_POLE = np.array([-0.8, 0.5, 0.3])
_READY_FINGERS = np.array([0.0, -0.5, 1.0])
"""The way that the fingers point round a blade's hilt or a pole."""
_GUN_FIST = (0.55, 0.09)
"""Where the first fist is: the share of the way out to its shoulder, and the metres ahead of the belly."""
_RAISED_GUN_FIST = (0.6, 0.22)
_BLADE_FIST = (0.2, 0.18)
_POLE_FIST = (0.9, 0.18)
_SIDEWAYS_SHARE = 0.55
"""Of the angle by which one hand swings to the side, what two hands do."""
_HIGHEST_SWING = np.radians(85)
"""Above the carrying pose."""
_CUT = np.radians(70)
"""How far the wrists bring a blade down as the take's hand comes straight ahead."""
_CUTTING_FROM = 0.3
"""The cosine from straight ahead at which they start to."""
_SWING_SECONDS = 0.03
"""Rounds off the ends of that range."""
_LONGEST_REACH = 0.96
"""Of an arm's length."""
_REACH_ROUNDS = 8
"""Drawing a prop towards one shoulder takes it from the other, so that is repeated."""


def leaning(motion: Motion) -> Float[np.ndarray, "frames 4"]:
    """The rotation of the trunk as a whole, without its sway."""
    up = steady(motion.positions[:, NECK] - motion.positions[:, PELVIS], motion, STEADY_SECONDS)
    return quaternions.multiply(quaternions.between(np.broadcast_to(UP, up.shape), up), facing(motion))


def _belly_depth(body: Body) -> float:
    """From the shoulders' joints forward to the front of the trunk."""
    hulls = [volumes_of(body).hulls[name] for name in ("belly", "chest")]
    fronts = [(LINEAGE[hull.joint] @ body.offsets + hull.box[1])[2] for hull in hulls]
    return float(max(fronts) - shoulder_at_rest(body, 0)[2])


def _from_shoulders(motion: Motion, turn: np.ndarray, offset: Vector) -> Directions:
    return motion.positions[:, SHOULDERS].mean(1) + quaternions.rotate(turn, offset)


def _box_before_the_belly(motion: Motion, hold: Hold) -> Rigid:
    body = hold.grips.body
    first, second = (wrist.position for wrist in hold.wrists)
    middle = (first + second) / 2
    away_from_body = unit(np.cross(first - second, UP)) * OUTWARD[hold.grips.prop.side]
    behind_wrists = -((hold.grips.shape.points - middle) @ away_from_body).min()
    ahead = _belly_depth(body) + GAP_METRES + behind_wrists
    turn = facing(motion)
    place = _from_shoulders(motion, turn, ahead * FORWARD - _BOX_DROP * arm_length(body, 0) * UP)
    rotation = quaternions.multiply(turn, quaternions.yaw(-heading_of(away_from_body)))
    return Rigid.taking(middle, place, rotation) @ hold.wrists[0]


def _looking_along(ahead: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The rotations that take Z to the first directions, and Y as near as may be to the second."""
    x = unit(cross(up, ahead))
    z = np.broadcast_to(unit(ahead), x.shape)
    return quaternions.from_matrix(np.stack([x, cross(z, x), z], -1))


def turning(lying: tuple[Vector, Vector], wanted: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The rotations that take one direction of a prop exactly to the wanted one, and a second as near as may be."""
    return quaternions.multiply(_looking_along(*wanted), quaternions.inverse(_looking_along(*lying)))


def barrel_and_top(hold: Hold) -> tuple[Vector, Vector]:
    """The directions of a gun as it lies."""
    wrist = hold.wrists[0]
    barrel = principal_axes(hold.grips.shape.points)[0]
    barrel = barrel * np.sign(barrel @ wrist.direction(FINGERS[hold.grips.prop.side]))
    return barrel, unit(across(wrist.direction(THUMB), barrel))


def _before_the_body(motion: Motion, hold: Hold, in_chest: np.ndarray, fist: tuple[float, float]) -> Rigid:
    """The prop with this rotation from the chest, and its first fist at one of the places above."""
    body = hold.grips.body
    side = hold.grips.prop.side
    aside, ahead = fist
    offset = (
        aside * shoulder_at_rest(body, side)[0],
        -_READY_DROP * arm_length(body, side),
        _belly_depth(body) + ahead,
    )
    turn = leaning(motion)
    place = _from_shoulders(motion, turn, np.array(offset))
    in_fist = hold.grips.places[0][hold.way].point
    return Rigid.taking(in_fist, place, quaternions.multiply(turn, in_chest)) @ hold.wrists[0]


def gun_across(motion: Motion, hold: Hold, is_raised: bool = False) -> Rigid:
    """A gun across the body, with its muzzle low or raised."""
    barrel, fist = (_RAISED_BARREL, _RAISED_GUN_FIST) if is_raised else (_READY_BARREL, _GUN_FIST)
    in_chest = turning(barrel_and_top(hold), (for_side(barrel, hold.grips.prop.side), UP))
    return _before_the_body(motion, hold, in_chest, fist)


def _shaft_at_the_ready(motion: Motion, hold: Hold) -> Rigid:
    """A blade, whose second hand is under the first, is held up in front. A pole goes across the chest."""
    side = hold.grips.prop.side
    first, second = hold.wrists
    is_blade = (second.position - first.position) @ first.direction(THUMB) < 0
    shaft, fist = (_READY_BLADE, _BLADE_FIST) if is_blade else (_READY_POLE, _POLE_FIST)
    lying = (first.direction(THUMB), first.direction(FINGERS[side]))
    return _before_the_body(motion, hold, turning(lying, (for_side(shaft, side), _READY_FINGERS)), fist)


def in_both_hands(motion: Motion, hold: Hold) -> Rigid:
    if hold.grips.is_upright:
        return _box_before_the_belly(motion, hold)
    return gun_across(motion, hold) if hold.grips.is_gun else _shaft_at_the_ready(motion, hold)


def swung(motion: Motion, hold: Hold, carried: Rigid) -> Rigid:
    """The carried prop, swung about the shoulders after the take's first hand, but only where both hands reach."""
    turn = leaning(motion)
    pivot = motion.positions[:, SHOULDERS].mean(1)

    def in_chest(points: Directions) -> Directions:
        return unit(quaternions.rotate(quaternions.inverse(turn), points - pivot))

    own = in_chest(motion.positions[:, WRISTS[hold.grips.prop.side]])
    resting = in_chest(carried.position)
    sideways = _SIDEWAYS_SHARE * (np.arcsin(own[:, 0]) - np.arcsin(resting[:, 0]))
    rise = steady(
        (np.arcsin(own[:, 1]) - np.arcsin(resting[:, 1])).clip(0, _HIGHEST_SWING), motion, _SWING_SECONDS
    )
    swing = quaternions.multiply(quaternions.yaw(sideways), quaternions.exp(-LEFT * rise[:, None]))
    in_world = quaternions.multiply(quaternions.multiply(turn, swing), quaternions.inverse(turn))
    cutting = smoothstep((own[:, 2] - _CUTTING_FROM) / (1 - _CUTTING_FROM)) * (not hold.grips.is_upright)
    cut = quaternions.exp(quaternions.rotate(turn, LEFT) * _CUT * cutting[:, None])
    return Rigid.taking(pivot, pivot, in_world) @ Rigid(
        carried.position, quaternions.multiply(cut, carried.rotation)
    )


def within_reach(motion: Motion, hold: Hold, first: Rigid) -> Rigid:
    """The track, drawn towards the shoulders until every hand that holds the prop reaches it."""
    displacement = first @ hold.wrists[0].inverse()
    wrists = [displacement.point(wrist.position) for wrist in hold.wrists]
    shift = np.zeros_like(first.position)
    for _ in range(_REACH_ROUNDS):
        for side, wrist in zip(hold.grips.sides, wrists, strict=True):
            to_shoulder = motion.positions[:, SHOULDERS[side]] - wrist - shift
            too_far = length(to_shoulder) - _LONGEST_REACH * arm_length(hold.grips.body, side)
            shift += unit(to_shoulder) * too_far.clip(0)
    return first.shifted(steady(shift, motion, STEADY_SECONDS / 3))
