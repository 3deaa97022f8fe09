"""Finding one good stride of a gait in the model's takes. Every direction of a set is built from it."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.signal import find_peaks

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL
from ..body.twisting import SIDE_ON, chest_headings, mean_heading, twisted
from ..directing.loop_seam import OVERLAP_SECONDS, close_loop, without_net_turn
from ..directing.paths import Route
from ..directing.pose_distance import pose_distances
from ..errors import InputError
from .studio import Studio

_TAKES = 3
"""To choose a stride from. As many again are steered if none is good."""
_TAKE_SECONDS = 5.0
"""Holds a whole stride of the slowest sneak, after setting off."""
_ANALYSIS_FPS = 30
"""Strides are found at this rate, so that a set is the same at any other."""
_SETTING_OFF_SECONDS = 0.4
"""A take may still be speeding up this early."""
_STRIDE_SECONDS = (0.4, 2.8)
"""The shortest and the longest stride."""
_SLOWEST_SPEED = 0.15
"""Metres a second. A slower body is shuffling on the spot."""
_LEAST_SWING_SHARE = 0.35
"""Of the stride, by which each foot must move against the pelvis. It rules out a foot that is carried."""
_LONGEST_ASKED_SWING_METRES = 0.4
"""No more than this is asked for, since a sprinter's stride is mostly flight."""
_PEAK_SHARE = 0.35
"""Of the foot's whole swing. A smaller forward movement is no step."""
_STROLLING_SPEED = 1.0
"""Metres a second, for a prompt that names a style and does not travel by itself."""
_GOOD_COST = 0.12
"""A stride that costs no more than this is not worth steering further takes for."""

# What a stride is charged, beside the metres by which its ends differ.
_SPEED_COST = 0.25
"""For each factor of e by which its speed must be changed."""
_COURSE_COST = 0.15
"""For each radian between its hips and its travel."""
_TURN_COST = 0.15
"""For each radian that it turns."""
_SINKING_COST = 0.5
"""For each metre that it gains or loses in height."""


@dataclass(frozen=True)
class _Stride:
    take: Motion
    first: int
    last: int
    """The frame that is most like the first."""
    cost: float


def forward_cycle(studio: Studio, prompt: str, speed: float | None, seed: int) -> Motion:
    """A loop of one stride along +Z, at the model's own speed and as near to `speed` as it comes."""
    studio = replace(studio, fps=_ANALYSIS_FPS)
    strides = _strides_in(studio.takes(prompt, seed, _TAKES, _TAKE_SECONDS), speed)
    if min((stride.cost for stride in strides), default=np.inf) > _GOOD_COST:
        metres = (speed or _STROLLING_SPEED) * _TAKE_SECONDS
        ahead = Route([(0, 0), (0, metres)], headings=[0, 0])
        strides += _strides_in(studio.takes(prompt, seed, _TAKES, _TAKE_SECONDS, [ahead]), speed)
    if not strides:
        raise InputError(
            f"{prompt!r} did not come out as steps that repeat, so it makes no locomotion set. "
            'Name a gait in it, as in "walk like a zombie".'
        )
    return _as_loop(min(strides, key=lambda stride: stride.cost))


def _strides_in(takes: list[Motion], speed: float | None) -> list[_Stride]:
    """Each stretch from one furthest reach of the left foot to the next."""
    strides = []
    for take in takes:
        from_pelvis = take.positions[:, take.skeleton.ankles] - take.root[:, None]
        reach = quaternions.rotate(quaternions.yaw(-take.headings[:, None]), from_pelvis)[..., 2]
        peaks, _properties = find_peaks(reach[:, 0], prominence=_PEAK_SHARE * np.ptp(reach[:, 0]))
        latest = len(take) - OVERLAP_SECONDS * take.fps
        peaks = peaks[(peaks >= _SETTING_OFF_SECONDS * take.fps) & (peaks <= latest)]
        for first, last in pairwise(peaks.tolist()):
            if _is_a_stride(take, first, last, np.ptp(reach[first:last], axis=0).min()):
                strides.append(_Stride(take, first, last, _cost(take, first, last, speed)))
    return strides


def _is_a_stride(take: Motion, first: int, last: int, least_swing: float) -> bool:
    seconds = (last - first) / take.fps
    metres = float(np.linalg.norm((take.root[last] - take.root[first]) * HORIZONTAL))
    shortest, longest = _STRIDE_SECONDS
    both_feet_step = least_swing > min(_LEAST_SWING_SHARE * metres, _LONGEST_ASKED_SWING_METRES)
    return shortest <= seconds <= longest and metres > _SLOWEST_SPEED * seconds and both_feet_step


def _cost(take: Motion, first: int, last: int, speed: float | None) -> float:
    x, rise, z = take.root[last] - take.root[first]
    headings = np.unwrap(take.headings[first : last + 1])
    off_course = np.angle(np.exp(1j * (np.arctan2(x, z) - headings.mean())))
    own_speed = np.hypot(x, z) * take.fps / (last - first)
    return float(
        pose_distances(take, slice(first, first + 1))[0, last]
        + _SPEED_COST * abs(np.log(own_speed / (speed or own_speed)))
        + _COURSE_COST * abs(off_course)
        + _TURN_COST * abs(headings[-1] - headings[0])
        + _SINKING_COST * abs(rise)
    )


def _as_loop(stride: _Stride) -> Motion:
    """The stride closed, along +Z from the origin, with its head and chest to the front."""
    frames = stride.last - stride.first
    with_overlap = stride.take[stride.first : stride.last + round(OVERLAP_SECONDS * stride.take.fps)]
    loop = close_loop(without_net_turn(with_overlap, frames), frames)
    x, _, z = with_overlap.root[frames] - with_overlap.root[0]
    if loop.stride is not None and loop.stride.any():
        x, _, z = loop.stride
    else:  # So short a stride was taken for standing, and its travel was taken out.
        travel = np.array([x, 0, z])
        loop = replace(loop, root=loop.root + np.arange(frames)[:, None] / frames * travel)
    loop = replace(loop.centred().moved(-float(np.arctan2(x, z))), stride=np.hypot(x, z) * FORWARD)

    chest = mean_heading(chest_headings(loop))
    if abs(chest) > SIDE_ON:
        return loop
    head = mean_heading(quaternions.heading(loop.world_rotations[:, loop.skeleton.index("head")]))
    return twisted(loop, -chest, chest - head)
