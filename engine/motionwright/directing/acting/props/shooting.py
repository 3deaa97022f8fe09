"""Aiming a gun or a bow where the face points, and reloading a gun."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool

from ....body import quaternions
from ....body.arrays import unit
from ....body.easing import runs, smoothstep
from ....body.motion import Motion
from ....body.skeleton import FORWARD, HEAD, HORIZONTAL, LEFT, NECK, PELVIS, SHOULDERS, UP
from ....body.twisting import chest_headings, twisted
from ..head_turns import gaze_of, with_head_as, with_joints_turned
from .carry_poses import Directions, heading_of
from .grips import OUTWARD, for_side, hand_rotation, hand_size, volumes_of
from .hold import Hold
from .rigid import Rigid
from .stances import arm_length
from .two_handed_poses import barrel_and_top, turning
from .uses import Share, steady

_AIM_SECONDS = 0.25
"""The aim follows the face no faster than this."""
_LEVEL_AIM = 0.25
"""A gaze that is less steep than this, as a sine, aims level."""
_BLADED_CHEST = np.radians(42)
"""How far a chest is turned away from a gun's aim, which brings the second hand forward."""
_NECK_BEND = np.radians(18)
"""Towards the aim."""
_CHEEK_ROLL = np.radians(10)
"""Of the head, onto the stock."""
_BUTT_FROM_SHOULDER = np.array([-0.06, 0.06, 0.05])
"""Metres from the left shoulder's joint to the top of a shouldered gun's butt."""
_BUTT_SHARE = 0.05
"""Of a gun's length."""
_BOW_ARM_SHARE = 0.95
"""Of its length: how far a bow arm is held out."""
_TO_THE_MAGAZINE_METRES = (0.06, 0.1)
"""From the first wrist along the barrel, and down from it, to the second wrist at the magazine."""
_OFF_THE_BARREL = ((0.05, 0.2, 0.78, 0.93), (0, 1, 1, 0))
"""Shares of a reload, and how far the second hand has then gone from the barrel to the magazine."""
_AT_THE_BELT = ((0.24, 0.42, 0.5, 0.7), (0, 1, 1, 0))
"""The same, from the magazine to the belt."""
_POUCH_DIRECTION = np.array([0.8, 0.5, 0.6])
"""From the middle of the hips, for a left hand."""
_POUCH_METRES = 0.09
"""From the skin to the wrist."""


def aim_of(motion: Motion) -> Directions:
    gaze = unit(steady(gaze_of(motion), motion, _AIM_SECONDS))
    rise = gaze[:, 1:2]
    return unit(gaze * HORIZONTAL + UP * rise * smoothstep(abs(rise) / _LEVEL_AIM - 1))


def with_body_behind_gun(motion: Motion, hold: Hold, aiming: Share) -> Motion:
    """The motion with the chest turned side on and the cheek towards the stock. The face keeps its direction."""
    outward = OUTWARD[hold.grips.prop.side]
    aim = aim_of(motion)
    wanted = heading_of(aim) + outward * _BLADED_CHEST
    twist = np.angle(np.exp(1j * (wanted - chest_headings(motion)))).clip(-_BLADED_CHEST, _BLADED_CHEST)
    bladed = twisted(motion, aiming * steady(twist, motion, _AIM_SECONDS))
    towards_aim = quaternions.rotate(quaternions.yaw(np.float64(-outward * _BLADED_CHEST)), LEFT)
    bent = with_joints_turned(bladed, [NECK], aiming[:, None] * _NECK_BEND * towards_aim)
    head = motion.world_rotations[:, HEAD]
    rolled = quaternions.turned(
        turning((FORWARD, UP), (gaze_of(motion), UP[None])), -outward * _CHEEK_ROLL * aim
    )
    return with_head_as(bent, quaternions.slerp(head, rolled, aiming[:, None]))


def shouldered(motion: Motion, hold: Hold) -> Rigid:
    """The first wrist, with the gun to the shoulder."""
    side = hold.grips.prop.side
    barrel, top = barrel_and_top(hold)
    points = hold.grips.shape.points
    along = points @ barrel
    stock = points[along < along.min() + _BUTT_SHARE * np.ptp(along)]
    butt = stock.mean(0) + top * np.ptp(stock @ top) / 4
    aim = aim_of(motion)
    pocket = quaternions.rotate(quaternions.yaw(heading_of(aim)), for_side(_BUTT_FROM_SHOULDER, side))
    place = motion.positions[:, SHOULDERS[side]] + pocket
    return Rigid.taking(butt, place, turning((barrel, top), (aim, UP[None]))) @ hold.wrists[0]


def bow_held_out(motion: Motion, hold: Hold) -> Rigid:
    """The wrist, with the bow upright on a straight arm."""
    side = hold.grips.prop.side
    aim = aim_of(motion)
    place = motion.positions[:, SHOULDERS[side]] + _BOW_ARM_SHARE * arm_length(hold.grips.body, side) * aim
    return Rigid(place, hand_rotation(aim, unit(UP - aim * aim[:, 1:2]), side))


def _reloading_shares(
    is_reloading: Bool[np.ndarray, " frames"], timetable: tuple[Sequence[float], Sequence[float]]
) -> Share:
    shares = np.zeros(len(is_reloading))
    for run in runs(is_reloading):
        shares[run] = smoothstep(np.interp(np.linspace(0, 1, run.stop - run.start), *timetable))
    return shares


def second_hand_reloading(
    motion: Motion, hold: Hold, displacement: Rigid, is_reloading: Bool[np.ndarray, " frames"]
) -> Rigid:
    """The second wrist. In each reload it goes from the barrel to the magazine, to the belt, and back."""
    body = hold.grips.body
    side = hold.grips.sides[1]
    size = hand_size(body, side)
    barrel, top = barrel_and_top(hold)
    along, down = size * np.array(_TO_THE_MAGAZINE_METRES)
    inward = -OUTWARD[side] * np.cross(top, barrel)
    at_magazine = Rigid(
        hold.wrists[0].position + along * barrel - down * top - down * inward,
        hand_rotation(barrel, top, side),
    )

    hips = volumes_of(body).hulls["hips"]
    outward = unit(for_side(_POUCH_DIRECTION, side))
    pouch = hips.surface_towards(outward) + size * _POUCH_METRES * outward
    at_belt = Rigid.of_joint(motion, PELVIS) @ Rigid(
        pouch, hand_rotation(unit(FORWARD - UP), unit(FORWARD + UP), side)
    )

    track = (displacement @ hold.wrists[1]).towards(
        displacement @ at_magazine, _reloading_shares(is_reloading, _OFF_THE_BARREL)
    )
    return track.towards(at_belt, _reloading_shares(is_reloading, _AT_THE_BELT))
