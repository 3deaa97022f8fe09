"""Where the wrist goes to carry or to wield a prop in one hand. Each function gives a track for all the frames."""

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.arrays import dot, length, unit
from ....body.easing import smoothstep
from ....body.motion import Motion
from ....body.skeleton import ELBOWS, FORWARD, HORIZONTAL, LEFT, SHOULDERS, UP, WRISTS
from ....body.twisting import chest_headings
from .grips import FINGERS, HANGING, THUMB, for_side, volumes_of
from .hold import Hold
from .rigid import Rigid
from .stances import arm_length, shoulder_at_rest
from .uses import steady

Directions = Float[np.ndarray, "frames 3"]

STEADY_SECONDS = 0.12
"""A carried thing does not follow any quicker sway of the trunk."""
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
"""And that of its forearm."""
_HANGING_SLOPES = (0.12, 0.6)
"""The least and the most that an arm with a case goes outward, for each unit downward."""
_CHEST_TO_FOREARM = 1.05
"""A wielded upright prop points between the two. With a little more of the chest, their sum is never zero."""
_HANGING_REACH = 0.985
"""Of the arm's length."""
GAP_METRES = 0.02
"""Between the body and what it carries."""


def facing(motion: Motion) -> Float[np.ndarray, "frames 4"]:
    """The turn about the vertical that the chest has, without its sway."""
    headings = chest_headings(motion)
    x, z = steady(np.column_stack([np.sin(headings), np.cos(headings)]), motion, STEADY_SECONDS).T
    return quaternions.yaw(np.arctan2(x, z))


def heading_of(directions: np.ndarray) -> np.ndarray:
    return np.arctan2(directions[..., 0], directions[..., 2])


def _hangs(hold: Hold) -> bool:
    """Whether the fingers point down when the prop is upright, as they do on a case's handle."""
    return bool(hold.wrists[0].direction(FINGERS[hold.grips.prop.side])[1] < -HANGING)


def upright_turn(hold: Hold, ahead: Directions) -> Float[np.ndarray, "frames 4"]:
    """The turn of the upright prop that points the fingers, or a hanging hand's thumb, this way."""
    pointer = hold.wrists[0].direction(THUMB if _hangs(hold) else FINGERS[hold.grips.prop.side])
    return quaternions.yaw(heading_of(ahead) - heading_of(pointer))


def kept_upright(motion: Motion, hold: Hold) -> Rigid:
    """The take's own wrist, turned so that the prop is upright."""
    side = hold.grips.prop.side
    wrist = motion.positions[:, WRISTS[side]]
    forearm = unit(wrist - motion.positions[:, ELBOWS[side]]) * HORIZONTAL
    turn = upright_turn(hold, forearm + _CHEST_TO_FOREARM * quaternions.rotate(facing(motion), FORWARD))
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
        steady(from_shoulder, motion, STEADY_SECONDS) - steady(from_shoulder, motion, _SWING_SECONDS)
    )


def in_one_hand(motion: Motion, hold: Hold) -> Rigid:
    """A cup is carried on a level forearm, and a case on a straight arm that is out far enough to clear the leg."""
    side = hold.grips.prop.side
    body = hold.grips.body
    turn = facing(motion)
    if _hangs(hold):
        in_hand = hold.wrists[0].inverse().point(hold.grips.shape.points)
        clear = volumes_of(body).hulls["hips"].half_size[0] - in_hand[:, 1].min() + GAP_METRES
        arm = arm_length(body, side)
        slope = np.clip((clear - abs(shoulder_at_rest(body, side)[0])) / arm, *_HANGING_SLOPES)
        from_shoulder = _HANGING_REACH * arm * unit(for_side(slope * LEFT - UP, side))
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
