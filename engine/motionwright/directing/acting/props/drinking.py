"""Bringing a prop to the mouth: its rim touches this character's lips, and it tips towards them."""

import numpy as np
from jaxtyping import Bool, Float

from ....body import quaternions
from ....body.easing import freedom, runs
from ....body.motion import Motion
from ....body.skeleton import FORWARD, HEAD, HORIZONTAL, LEFT, UP, WRISTS
from ..head_turns import gaze_of
from .carry_poses import upright_turn
from .grips import for_side, hand_size, volumes_of
from .hold import Hold
from .rigid import Rigid
from .uses import Share

_RAISING_SECONDS = 0.75
"""From the carrying pose to the lips."""

_MOUTH_DIRECTION = np.array([0.0, -0.55, 1.0])
"""From the middle of the head, in its half sizes."""
_LIP_GAP_METRES = 0.004
_AT_THE_MOUTH_METRES = 0.3
"""A wrist that the model brings this near to the mouth is drinking."""
_SHORTEST_SIP_SECONDS = 0.6
_TIPPING_SECONDS = 0.45
_CUP_TILT = np.radians(48)
_BOTTLE_TILT = np.radians(80)
_BOTTLE_SLIMNESS = 2.5
"""A vessel that is this many times as tall as its mouth is wide is tipped like a bottle."""
_TILT_ON_ARRIVAL = 0.4
"""The share of its tilt that it has when it reaches the lips."""
_LATE_TIPPING = 4
"""The power of the way up by which it tips, so that it stays level for most of that."""
_RIM_METRES = 0.01
"""The slice at the top that is the rim."""
_FINGERS_AHEAD = np.array([-0.97, 0.0, 0.25])
"""The way that a left hand's fingers point while it drinks, before the prop is tipped."""
_FINGERS_ACROSS = np.array([-1.0, 0.0, 0.0])
"""The same for a hand that is round the prop's body, and not on a handle."""


def mouth_of(motion: Motion, hold: Hold) -> Float[np.ndarray, "frames 3"]:
    head = volumes_of(hold.grips.body).hulls["head"]
    lips = head.surface_towards(_MOUTH_DIRECTION * head.half_size) + _LIP_GAP_METRES * FORWARD
    return Rigid.of_joint(motion, HEAD).point(lips)


def sips(motion: Motion, hold: Hold, may_drink: Bool[np.ndarray, " frames"]) -> Bool[np.ndarray, " frames"]:
    """The frames with the prop at the lips: the model's own in each stretch of these, or else its middle ones."""
    if hold.grips.shape.kind != "small" or not may_drink.any():
        return np.zeros(len(motion), bool)
    wrist = motion.positions[:, WRISTS[hold.grips.prop.side]]
    is_near = np.linalg.norm(wrist - mouth_of(motion, hold), axis=1) < _AT_THE_MOUTH_METRES * hand_size(
        hold.grips.body, hold.grips.prop.side
    )
    is_sipping = np.zeros(len(motion), bool)
    shortest = round(_SHORTEST_SIP_SECONDS * motion.fps)
    for run in runs(may_drink):
        frames = run.stop - run.start
        margin = min(round(_RAISING_SECONDS * motion.fps), frames // 3)
        inside = slice(run.start + margin, run.stop - margin)
        long_enough = [sip for sip in runs(is_near[inside]) if sip.stop - sip.start >= shortest]
        for sip in long_enough:
            is_sipping[inside][sip] = True
        if not long_enough:
            is_sipping[run.start + frames // 3 : run.stop - frames // 3] = True
    return is_sipping


def raised_share(is_sipping: Bool[np.ndarray, " frames"], fps: float) -> Share:
    return 1 - freedom(is_sipping[:, None], _RAISING_SECONDS * fps)[:, 0]


def at_the_mouth(motion: Motion, hold: Hold, is_sipping: Bool[np.ndarray, " frames"], tips: Share) -> Rigid:
    """The first wrist, with the prop's rim on the lips. It is tipped where `tips` is 1."""
    points = hold.grips.shape.points
    top = points[points[:, 1] > points[:, 1].max() - _RIM_METRES]
    rim = (top.min(0) + top.max(0)) / 2 * HORIZONTAL + UP * top[:, 1].max()
    radius = np.ptp(top[:, [0, 2]], axis=0).min() / 2
    is_bottle = np.ptp(points[:, 1]) > _BOTTLE_SLIMNESS * 2 * radius

    gaze = gaze_of(motion)
    turn = quaternions.yaw(np.arctan2(gaze[:, 0], gaze[:, 2]))
    has_handle = hold.grips.places[0][hold.way].hand_shape == "grip"
    fingers = for_side(_FINGERS_AHEAD if has_handle else _FINGERS_ACROSS, hold.grips.prop.side)
    upright = upright_turn(hold, quaternions.rotate(turn, FORWARD if hold.grips.is_two_handed else fingers))

    deep_in_sip = freedom(~is_sipping[:, None], _TIPPING_SECONDS * motion.fps)[:, 0]
    arriving = raised_share(is_sipping, motion.fps) ** _LATE_TIPPING
    shares = tips * arriving * (_TILT_ON_ARRIVAL + (1 - _TILT_ON_ARRIVAL) * deep_in_sip)
    tilts = shares[:, None] * (_BOTTLE_TILT if is_bottle else _CUP_TILT)
    tipped = quaternions.exp(-quaternions.rotate(turn, LEFT) * tilts)
    rim_centres = mouth_of(motion, hold) + quaternions.rotate(
        tipped, quaternions.rotate(turn, FORWARD * radius)
    )
    return Rigid.taking(rim, rim_centres, quaternions.multiply(tipped, upright)) @ hold.wrists[0]
