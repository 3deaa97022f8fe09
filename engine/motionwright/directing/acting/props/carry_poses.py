"""Where the first wrist goes to carry or to aim a prop. Each function gives a track for all the frames."""

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.arrays import cross, dot, length, unit
from ....body.easing import smoothstep
from ....body.layering import CHEST
from ....body.motion import Motion
from ....body.skeleton import ELBOWS, FORWARD, HORIZONTAL, LEFT, LINEAGE, SHOULDERS, UP, WRISTS
from ....body.twisting import chest_headings
from ....finishing.fitting import Body
from .grips import FINGERS, OUTWARD, THUMB, for_side, volumes_of
from .hold import Hold
from .rigid import Rigid
from .sampling import principal_axes
from .shape import Vector
from .stances import arm_length, shoulder_at_rest
from .swivels import across
from .uses import steady

Directions = Float[np.ndarray, "frames 3"]

_STEADY_SECONDS = 0.12
_KEPT_SWING = 0.15
"""Of the model's own arm swing, so that a carrying arm is not dead."""
_SWING_SECONDS = 0.4
"""Anything slower than this is no swing, but a gesture."""
_COCKED = np.radians([12, 35])
"""How far a wrist tips a blade away from the body, on a bent arm and on a straight one."""
_BENT_ARM_SHARE = 0.6
"""Of its length."""
_CUP_UPPER_ARM = np.array([0.16, -1.0, 0.02])
"""The direction of a left upper arm that carries a cup. The right one's is mirrored."""
_CUP_FOREARM = np.array([-0.25, -0.08, 1.0])
_HANGING_ARM = np.array([0.12, -1.0, 0.0])
_HANGING_REACH = 0.985
"""Of the arm's length."""
_GAP_METRES = 0.02
"""Between the body and what it carries."""
_BOX_DROP = 0.7
"""Of an arm's length: how far under the shoulders two hands carry a box."""
_LONGEST_REACH = 0.96
"""Of an arm's length."""
_REACH_ROUNDS = 8
_READY_BARREL = np.array([-0.62, -0.38, 0.7])
"""The way that a gun points when it is carried left-handed at the ready. The other side's is mirrored."""
_READY_BLADE = np.array([-0.15, 0.72, 0.68])
_READY_POLE = np.array([-0.8, 0.5, 0.3])
_READY_DROP = 0.58
"""Of an arm's length: how far under the shoulders the first hand is then."""
_READY_AHEAD_METRES = 0.09
"""From the belly to the first fist."""
_BUTT_FROM_SHOULDER = np.array([-0.06, 0.06, 0.05])
"""Metres from the left shoulder's joint to the top of a shouldered gun's butt."""


def facing(motion: Motion) -> Float[np.ndarray, "frames 4"]:
    """The turn about the vertical that the chest has, without its sway."""
    headings = chest_headings(motion)
    x, z = steady(np.column_stack([np.sin(headings), np.cos(headings)]), motion, _STEADY_SECONDS).T
    return quaternions.yaw(np.arctan2(x, z))


def _leaning(motion: Motion) -> Float[np.ndarray, "frames 4"]:
    """The same, tilted as far as the trunk is."""
    return quaternions.multiply(
        quaternions.between(
            UP[None],
            steady(quaternions.rotate(motion.world_rotations[:, CHEST], UP), motion, _STEADY_SECONDS),
        ),
        facing(motion),
    )


def _heading_of(directions: np.ndarray) -> np.ndarray:
    return np.arctan2(directions[..., 0], directions[..., 2])


def _hangs(hold: Hold) -> bool:
    """Whether the fingers point down when the prop is upright, as they do on a case's handle."""
    return bool(hold.wrists[0].direction(FINGERS[hold.grips.prop.side])[1] < -0.7)


def upright_turn(hold: Hold, ahead: Directions) -> Float[np.ndarray, "frames 4"]:
    """The turn of the upright prop that points the fingers, or a hanging hand's thumb, this way."""
    pointer = hold.wrists[0].direction(THUMB if _hangs(hold) else FINGERS[hold.grips.prop.side])
    return quaternions.yaw(_heading_of(ahead) - _heading_of(pointer))


def kept_upright(motion: Motion, hold: Hold) -> Rigid:
    """The take's own wrist, turned so that the prop is upright."""
    side = hold.grips.prop.side
    wrist = motion.positions[:, WRISTS[side]]
    forearm = unit(wrist - motion.positions[:, ELBOWS[side]]) * HORIZONTAL
    turn = upright_turn(hold, forearm + 1.05 * quaternions.rotate(facing(motion), FORWARD))
    return Rigid(wrist, quaternions.multiply(turn, hold.wrists[0].rotation))


def wielded(motion: Motion, hold: Hold) -> Rigid:
    """The take's own wrist, cocked so that a blade or a tool carries on the line of the arm as that straightens."""
    side = hold.grips.prop.side
    wrist = Rigid.of_joint(motion, WRISTS[side])
    if hold.grips.shape.kind != "long":
        return wrist
    reach = length(wrist.position - motion.positions[:, SHOULDERS[side]]) / arm_length(hold.grips.body, side)
    straightness = smoothstep((reach - _BENT_ARM_SHARE) / (1 - _BENT_ARM_SHARE))
    forearm = unit(wrist.position - motion.positions[:, ELBOWS[side]])
    cocked_already = np.arcsin(dot(wrist.direction(THUMB), forearm).clip(-1, 1))
    cock = (np.interp(straightness, (0, 1), _COCKED) - cocked_already).clip(0)
    turn = quaternions.exp(np.cross(THUMB, FINGERS[side]) * cock)
    return Rigid(wrist.position, quaternions.multiply(wrist.rotation, turn))


def _swing(motion: Motion, side: int) -> Directions:
    """A little of the quick movement that the model gave the hand."""
    from_shoulder = motion.positions[:, WRISTS[side]] - motion.positions[:, SHOULDERS[side]]
    return _KEPT_SWING * (
        steady(from_shoulder, motion, _STEADY_SECONDS) - steady(from_shoulder, motion, _SWING_SECONDS)
    )


def _in_one_hand(motion: Motion, hold: Hold) -> Rigid:
    """A cup is carried on a level forearm, and a case on a straight arm that is out far enough to clear the leg."""
    side = hold.grips.prop.side
    body = hold.grips.body
    turn = facing(motion)
    if _hangs(hold):
        in_hand = hold.wrists[0].inverse().point(hold.grips.shape.points)
        clear = volumes_of(body).hulls["hips"].half_size[0] - in_hand[:, 1].min() + _GAP_METRES
        arm = arm_length(body, side)
        outward = np.clip((clear - abs(shoulder_at_rest(body, side)[0])) / arm, _HANGING_ARM[0], 0.6)
        from_shoulder = (
            _HANGING_REACH * arm * unit(for_side(_HANGING_ARM + LEFT * (outward - _HANGING_ARM[0]), side))
        )
        ahead = FORWARD
    else:
        upper_arm, forearm = np.linalg.norm(body.offsets[[ELBOWS[side], WRISTS[side]]], axis=1)
        ahead = unit(for_side(_CUP_FOREARM, side))
        from_shoulder = upper_arm * unit(for_side(_CUP_UPPER_ARM, side)) + forearm * ahead
    position = (
        motion.positions[:, SHOULDERS[side]] + quaternions.rotate(turn, from_shoulder) + _swing(motion, side)
    )
    rotation = quaternions.multiply(
        upright_turn(hold, quaternions.rotate(turn, ahead)), hold.wrists[0].rotation
    )
    return Rigid(position, rotation)


def _belly_depth(body: Body) -> float:
    """From the shoulders' joints forward to the front of the trunk."""
    hulls = [volumes_of(body).hulls[name] for name in ("belly", "chest")]
    fronts = [(LINEAGE[hull.joint] @ body.offsets + hull.box[1])[2] for hull in hulls]
    return float(max(fronts) - shoulder_at_rest(body, 0)[2])


def _between_shoulders(motion: Motion) -> Directions:
    return motion.positions[:, SHOULDERS].mean(1)


def _box_before_the_belly(motion: Motion, hold: Hold) -> Rigid:
    body = hold.grips.body
    turn = facing(motion)
    middle = np.mean([wrist.position for wrist in hold.wrists], axis=0)
    pointing = (
        unit(np.cross(hold.wrists[0].position - hold.wrists[1].position, UP)) * OUTWARD[hold.grips.prop.side]
    )
    behind_wrists = -((hold.grips.shape.points - middle) @ pointing).min()
    from_shoulders = (_belly_depth(body) + _GAP_METRES + behind_wrists) * FORWARD - _BOX_DROP * arm_length(
        body, 0
    ) * UP
    place = _between_shoulders(motion) + quaternions.rotate(turn, from_shoulders)
    rotation = quaternions.multiply(turn, quaternions.yaw(-_heading_of(pointing)))
    return Rigid.taking(middle, place, rotation) @ hold.wrists[0]


def _frames(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The rotations that take Z to the first directions, and Y as near as may be to the second."""
    x = unit(cross(second, first))
    z = np.broadcast_to(unit(first), x.shape)
    return quaternions.from_matrix(np.stack([x, cross(z, x), z], -1))


def _barrel_and_top(hold: Hold) -> tuple[Vector, Vector]:
    """The directions of a gun as it lies."""
    points = hold.grips.shape.points
    wrist = hold.wrists[0]
    barrel = principal_axes(points)[0]
    barrel = barrel * np.sign(barrel @ wrist.direction(FINGERS[hold.grips.prop.side]))
    return barrel, unit(across(wrist.direction(THUMB), barrel))


def _gun_pointed(hold: Hold, barrels: Directions, tops: Directions) -> Float[np.ndarray, "frames 4"]:
    return quaternions.multiply(_frames(barrels, tops), quaternions.inverse(_frames(*_barrel_and_top(hold))))


def _at_the_ready(motion: Motion, hold: Hold) -> Rigid:
    """A gun across the body with its muzzle low, a blade up in front, or a pole across the chest."""
    body = hold.grips.body
    side = hold.grips.prop.side
    turn = _leaning(motion)
    first = hold.wrists[0]
    fist = hold.grips.places[0][hold.way].point
    aside = shoulder_at_rest(body, side)[0]
    if hold.grips.shape.kind == "rifle":
        rotation = _gun_pointed(
            hold, quaternions.rotate(turn, for_side(_READY_BARREL, side)), quaternions.rotate(turn, UP)
        )
        aside *= 0.55
    else:
        is_blade = (
            len(hold.wrists) == 1 or (hold.wrists[1].position - first.position) @ first.direction(THUMB) < 0
        )
        shaft = for_side(_READY_BLADE if is_blade else _READY_POLE, side)
        wanted = _frames(quaternions.rotate(turn, shaft), quaternions.rotate(turn, FORWARD - UP / 2))
        lying = _frames(first.direction(THUMB), first.direction(FINGERS[side]))
        rotation = quaternions.multiply(wanted, quaternions.inverse(lying))
        aside *= 0.2 if is_blade else 0.9
    ahead = _belly_depth(body) + _READY_AHEAD_METRES * (1 if hold.grips.shape.kind == "rifle" else 2)
    from_shoulders = np.array([aside, -_READY_DROP * arm_length(body, side), ahead])
    place = _between_shoulders(motion) + quaternions.rotate(turn, from_shoulders)
    return Rigid.taking(fist, place, rotation) @ first


def carried(motion: Motion, hold: Hold) -> Rigid | None:
    """The wrist that carries the prop, or None if the arm may swing as it does without one."""
    grips = hold.grips
    if not grips.is_two_handed:
        return _in_one_hand(motion, hold) if grips.is_upright else None
    return _box_before_the_belly(motion, hold) if grips.is_upright else _at_the_ready(motion, hold)


def shouldered(motion: Motion, hold: Hold, aim: Directions) -> Rigid:
    """The wrist that holds a gun to the shoulder, pointing this way."""
    side = hold.grips.prop.side
    barrel, top = _barrel_and_top(hold)
    points = hold.grips.shape.points
    along = points @ barrel
    stock = points[along < along.min() + 0.05 * np.ptp(along)]
    butt = stock.mean(0) + top * np.ptp(stock @ top) / 4
    pocket = quaternions.rotate(quaternions.yaw(_heading_of(aim)), for_side(_BUTT_FROM_SHOULDER, side))
    rotation = _gun_pointed(hold, aim, UP[None])
    return Rigid.taking(butt, motion.positions[:, SHOULDERS[side]] + pocket, rotation) @ hold.wrists[0]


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
    return first.shifted(steady(shift, motion, _STEADY_SECONDS / 3))
