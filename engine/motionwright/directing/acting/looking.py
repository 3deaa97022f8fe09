"""Acting out looks: the face turns to each target at a human speed, follows it, and turns back."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from ...body.arrays import dot, unit
from ...body.easing import sides, smoothstep
from ...body.motion import Miss, Motion
from ...body.smoothing import gaussian_smoothed
from ...pins.look_at import LookAt
from .head_turns import (
    NECK_RANGE,
    Bearings,
    bearings_of,
    directions_along,
    eyes_of,
    gaze_of,
    with_face_turned,
    with_spine_turned,
)

MET_DEGREES = 10
"""A face that points this near to its target is seen to look at it, since the eyes go the rest of the way."""

_LEAST_TURN_SECONDS = 0.3
_TURN_SECONDS_A_RADIAN = 0.22
"""With the least time, a quarter turn takes 0.65 s and peaks near 210 degrees a second, as an unhurried head does."""
_RETURN_SLOWNESS = 1.3
"""A head goes back more slowly than it turns to something."""
_FASTEST_TURN = np.radians(300)
"""A second. The face lags behind a target that jumps, or that passes behind the back."""
_LAG_SMOOTHING_SECONDS = 0.08
_SPINE_SHARES = np.array([0.22, 0.15])
"""Of a turn to the side, and of one up or down."""
_EASY_NECK_RANGE = 0.85 * NECK_RANGE
"""The spine takes all of a turn beyond this."""
_SPINE_RANGE = np.radians([50, 25])
_FAR_SHOULDER = np.radians(205)
"""A target that crosses behind the back is watched over the same shoulder until it is this far round."""
_REFINEMENTS = 2
"""Turning the head moves the eyes, and so the bearing of a near target."""


def _targets(
    looks: Sequence[LookAt], frames: int
) -> tuple[Float[np.ndarray, "frames 3"], Bool[np.ndarray, " frames"]]:
    """The target on each frame, and the frames that have one. Of two looks that overlap, the later to start holds."""
    targets = np.zeros((frames, 3))
    is_looking = np.zeros(frames, bool)
    for look in sorted(looks, key=lambda look: look.frame):
        targets[look.frame : look.last + 1] = look.track
        is_looking[look.frame : look.last + 1] = True
    return targets, is_looking


def _within_reach(bearings: Bearings) -> Bearings:
    """The nearest bearings that the spine and the neck can take, with no swing from shoulder to shoulder."""
    sideways = bearings[:, 0].tolist()
    for frame in np.flatnonzero(abs(bearings[1:, 0]) > 2 * np.pi - _FAR_SHOULDER) + 1:
        if sideways[frame] * sideways[frame - 1] < 0 and abs(sideways[frame - 1]) > np.pi / 2:
            sideways[frame] -= 2 * np.pi * np.sign(sideways[frame])
    reach = NECK_RANGE + _SPINE_RANGE
    return np.column_stack([sideways, bearings[:, 1]]).clip(-reach, reach)


def _at_human_speed(turns: Bearings, fps: float) -> Bearings:
    """The turns, falling behind wherever they change faster than a head can."""
    largest_step = _FASTEST_TURN / fps
    if abs(np.diff(turns, axis=0)).max(initial=0) <= largest_step:
        return turns
    followed = turns.copy()
    for frame in range(1, len(turns)):
        step = turns[frame] - followed[frame - 1]
        followed[frame] = followed[frame - 1] + step.clip(-largest_step, largest_step)
    is_behind = (followed != turns).any(1, keepdims=True).astype(float)
    near_a_lag = (2 * gaussian_smoothed(is_behind, 2 * _LAG_SMOOTHING_SECONDS * fps)).clip(0, 1)
    return followed + near_a_lag * (gaussian_smoothed(followed, _LAG_SMOOTHING_SECONDS * fps) - followed)


def _turn_frames(turns: Bearings, fps: float) -> Float[np.ndarray, " frames"]:
    return (_LEAST_TURN_SECONDS + _TURN_SECONDS_A_RADIAN * np.linalg.norm(turns, axis=1)) * fps


def _turns_to_targets(
    motion: Motion, targets: Float[np.ndarray, "frames 3"], is_looking: Bool[np.ndarray, " frames"]
) -> Bearings:
    """How far the face is turned from where the take has it, on every frame."""
    frames = np.arange(len(motion))
    before, after = (side[:, 0] for side in sides(~is_looking[:, None]))
    has_before = before >= 0
    has_after = after < len(motion)
    before = np.where(has_before, before, after)
    after = np.where(has_after, after, before)

    own = bearings_of(motion, gaze_of(motion))
    eyes = eyes_of(motion)
    to_last = _within_reach(bearings_of(motion, targets[before] - eyes)) - own
    to_next = _within_reach(bearings_of(motion, targets[after] - eyes)) - own
    return_frames = _RETURN_SLOWNESS * _turn_frames(to_last[before], motion.fps)
    turn_frames = _turn_frames(to_next[after], motion.fps)
    leaving = has_before * (1 - smoothstep((frames - before) / return_frames))
    arriving = has_after * (1 - smoothstep((after - frames) / turn_frames))

    # With no time to turn back between two looks, the face goes straight from one target to the next.
    gap = after - before
    goes_straight = has_before & has_after & (gap < return_frames + turn_frames)
    straight_frames = _turn_frames(to_next[after] - to_last[before], motion.fps).clip(1, gap.clip(1))
    arriving = np.where(goes_straight, 1 - smoothstep((after - frames) / straight_frames), arriving)
    leaving = np.where(goes_straight, 1 - arriving, leaving)
    return _at_human_speed(leaving[:, None] * to_last + arriving[:, None] * to_next, motion.fps)


def _turns_round_a_loop(
    loop: Motion, targets: Float[np.ndarray, "frames 3"], is_looking: Bool[np.ndarray, " frames"]
) -> Bearings:
    """Those of the middle of three cycles, so that a turn may cross the seam."""
    assert loop.stride is not None
    cycles = np.arange(3)
    all_targets = np.concatenate([targets + cycle * loop.stride for cycle in cycles])
    turns = _turns_to_targets(
        loop.cycled(len(cycles) * len(loop)), all_targets, np.tile(is_looking, len(cycles))
    )
    return turns[len(loop) : -len(loop)]


def with_looks(motion: Motion, looks: Sequence[LookAt], share: float = 1.0) -> Motion:
    """The motion with its face turned this `share` of the way to each look's target."""
    if not looks:
        return motion
    targets, is_looking = _targets(looks, len(motion))
    turns_of = _turns_to_targets if motion.stride is None else _turns_round_a_loop
    own = bearings_of(motion, gaze_of(motion))
    turned = motion
    for _ in range(_REFINEMENTS):
        turns = share * turns_of(motion, targets - (eyes_of(turned) - eyes_of(motion)), is_looking)
        turned = _turned(motion, own, turns)
    return turned


def _turned(motion: Motion, own: Bearings, turns: Bearings) -> Motion:
    """The motion with its face turned by these angles from its `own` bearings, the spine helping."""
    by_spine = _SPINE_SHARES * turns
    left_for_neck = own + turns - by_spine
    easy = np.maximum(_EASY_NECK_RANGE, abs(own))
    by_spine += left_for_neck - left_for_neck.clip(-easy, easy)
    twisted = with_spine_turned(motion, by_spine.clip(-_SPINE_RANGE, _SPINE_RANGE))
    return with_face_turned(twisted, bearings_of(twisted, directions_along(motion, own + turns)))


def degrees_off(motion: Motion, look: LookAt) -> Float[np.ndarray, " frames"]:
    """The angle between the face and the target on each of the look's frames."""
    during = motion[look.frame : look.last + 1]
    cosines = dot(gaze_of(during), unit(look.track - eyes_of(during)))[:, 0]
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def missed_looks(motion: Motion, looks: Sequence[LookAt]) -> list[Miss]:
    """Each look whose target the face cannot turn to, at its worst frame."""
    angles = [(look, degrees_off(motion, look)) for look in looks]
    return [
        Miss(look.label, look.frame + int(degrees.argmax()), 0.0, float(degrees.max()))
        for look, degrees in angles
        if degrees.max() > MET_DEGREES
    ]
