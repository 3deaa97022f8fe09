"""One-off moves, such as an attack or a jump: trimmed, and from the idle's first frame back to it."""

import re
from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.events import feet_down
from ..body.floor import sole_heights
from ..body.mirroring import POINT_SIGNS, mirrored
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL, PELVIS, UP
from ..directing.circles import is_spinning
from ..directing.dead_air import active_frames
from ..finishing.fitting import fit_to_body
from ..pins.pin import KeyPose
from . import recoil
from .blending import between_poses, held
from .choosing import asks_for_a_turn, best_take
from .joining import joined_to, shift_onto
from .landings import with_landings
from .studio import Studio
from .turns import turn_of

_TYPED_ANGLE_STEP = np.radians(5)
"""A turn that was given a number comes within half of this, and is rounded to it."""
_USUAL_ANGLE_STEP = np.radians(45)
"""A turn that was given no number is rounded to this."""

_SUBTLE_METRES = 0.2
"""A move in which no joint goes further is a look or a shrug, whose holds are part of it."""
_LEFT_POSE_METRES = 0.12
"""A body has left a pose once a joint is this far from it, or this share of the furthest that any goes."""
_LEFT_POSE_SHARE = 0.25
_ANTICIPATION_SECONDS = 0.12
"""Kept before that."""
_SHORTEST_SECONDS = 0.3
"""Trimming that would leave less has found no action."""

_DOWN_SHARE = 0.68
"""Of the idle's height of the pelvis. A lower body sits, kneels or lies."""
_LEAST_UPRIGHT = 0.4
"""The height of the pelvis's up axis."""
_OFF_THE_FLOOR_METRES = 0.15
"""A body that rests with both feet higher is on something."""
_RESTING_SPEED = 0.7
"""Metres a second. A take whose pelvis is faster at an end has no standing pose there to ease from."""
_END_SECONDS = 0.15
"""Over which that speed is measured."""
_RUN_UP_SECONDS = 0.5
"""Added for setting off, and again for stopping, where a take is made anew between two idles."""
_STAYING_METRES = 0.4
"""A move that ends no further away comes back to its place, so that repeating it does not creep."""
_ALONG_AXIS_WITHIN = np.radians(25)
"""Travel this near to an axis is meant to follow it."""
_QUARTER_TURN = np.pi / 2


def one_off(
    studio: Studio, prompt: str, idle: Motion, seed: int, seconds: float | None = None, mirror: bool = False
) -> Motion:
    """The best of a few takes, joined to the idle at each end at which it is not down."""
    pose = fit_to_body(held(idle, 1), studio.body.offsets).centred()
    blow = recoil.blow_in(prompt)
    if blow and not blow.sequel:
        move = held(pose, round((seconds or recoil.SECONDS) * studio.fps) + 1)
    else:
        move = _joined_take(studio, blow.sequel if blow else prompt, pose, seed, seconds, mirror)
    if blow is None:
        return move
    if mirror:
        blow = replace(blow, push=blow.push * POINT_SIGNS)
    return between_poses(recoil.with_recoil(move, blow, seed, studio.body), move[:1], move[-1:], studio.body)


def _joined_take(
    studio: Studio, prompt: str, pose: Motion, seed: int, seconds: float | None, mirror: bool
) -> Motion:
    take = best_take(studio, prompt, seed, seconds)
    turn = _net_turn(take, prompt)
    if turn and is_spinning(prompt):
        return turn_of(pose, float(np.degrees(-turn if mirror else turn)), studio.body)
    starts_down = _is_down(take[:1], pose)
    ends_down = _is_down(take[-1:], pose)
    if (_starts_moving(take) and not starts_down) or (_starts_moving(take[::-1]) and not ends_down):
        seconds = seconds or len(take) / take.fps + 2 * _RUN_UP_SECONDS
        ends = [] if starts_down else [KeyPose(0, pose)]
        if not ends_down:
            ends.append(KeyPose(round(seconds * take.fps) - 1, pose.moved(turn), placed=False))
        (take,) = studio.takes(prompt, seed, seconds=seconds, pins=ends)
    if mirror:
        take = fit_to_body(mirrored(take), studio.body.offsets)
        turn = -turn
    take = with_landings(take, studio.body)
    take = _straightened(_trimmed(take, starts_down, ends_down).centred())

    if not starts_down:
        take = take.moved(shift=shift_onto(take, pose))
    last = None if ends_down else _last_pose(take, pose.moved(turn))
    return joined_to(take, None if starts_down else pose, last, studio.body)


def _trimmed(take: Motion, starts_down: bool, ends_down: bool) -> Motion:
    """The take without its dead air, nor the slow way out of its own standing poses, which the idle replaces."""
    if np.ptp(take.positions, axis=0).max() < _SUBTLE_METRES:
        return take
    take = take[active_frames(take)]
    first = 0 if starts_down else _last_standing_frame(take)
    last = len(take) - 1 - (0 if ends_down else _last_standing_frame(take[::-1]))
    return take[first : last + 1] if last - first >= _SHORTEST_SECONDS * take.fps else take


def _last_standing_frame(take: Motion) -> int:
    """The last with both feet down before the body has plainly left its first pose."""
    strays = np.linalg.norm(take.positions - take.positions[0], axis=-1).max(1)
    leaves = int((strays > min(_LEFT_POSE_METRES, _LEFT_POSE_SHARE * strays.max())).argmax())
    early = max(0, leaves - round(_ANTICIPATION_SECONDS * take.fps))
    return int(np.flatnonzero(feet_down(take)[: early + 1].all(1)).max(initial=0))


def _net_turn(take: Motion, prompt: str) -> float:
    """The round angle by which the move is meant to leave the body turned."""
    if not asks_for_a_turn(prompt):
        return 0.0
    headings = np.unwrap(take.headings)
    turn = float(headings[-1] - headings[0])
    return _rounded(turn, _TYPED_ANGLE_STEP if re.search(r"\d", prompt) else _USUAL_ANGLE_STEP)


def _rounded(angle: float, step: float) -> float:
    return float(round(angle / step) * step)


def _is_down(end: Motion, idle: Motion) -> bool:
    """Whether this frame is no pose that leads to the idle: sitting, lying, or up on something."""
    is_tipped = quaternions.rotate(end.rotations[0, PELVIS], UP)[1] < _LEAST_UPRIGHT
    is_low = end.root[0, 1] < _DOWN_SHARE * idle.root[0, 1]
    is_raised = (
        sole_heights(end).min() > _OFF_THE_FLOOR_METRES and end.root[0, 1] > idle.root[0, 1] + _STAYING_METRES
    )
    return bool(is_tipped or is_low or is_raised)


def _starts_moving(take: Motion) -> bool:
    frames = min(max(1, round(_END_SECONDS * take.fps)), len(take) - 1)
    metres = np.linalg.norm(take.root[frames] - take.root[0])
    return bool(metres * take.fps > _RESTING_SPEED * frames)


def _nearest_axis(travel: np.ndarray) -> tuple[float, float]:
    """The heading of the axis that the travel nearly follows, or else its own, and how far left of that it is."""
    course = float(np.arctan2(travel[0], travel[2]))
    axis = _rounded(course, _QUARTER_TURN)
    return (axis, course - axis) if abs(course - axis) < _ALONG_AXIS_WITHIN else (course, 0.0)


def _straightened(take: Motion) -> Motion:
    """The take turned so that it travels along an axis, if it travels nearly along one."""
    travel = take.root[-1] * HORIZONTAL
    if np.linalg.norm(travel) > 2 * _STAYING_METRES:
        _axis, off_axis = _nearest_axis(travel)
        return take.moved(-off_axis)
    return take


def _last_pose(take: Motion, pose: Motion) -> Motion:
    """The pose where the take ends, or at the origin if that is near."""
    travel = -shift_onto(take[::-1], pose)
    if np.linalg.norm(travel) < _STAYING_METRES:
        return pose
    axis, off_axis = _nearest_axis(travel)
    metres = np.linalg.norm(travel) * np.cos(off_axis)
    return pose.moved(shift=metres * quaternions.rotate(quaternions.yaw(np.float64(axis)), FORWARD))
