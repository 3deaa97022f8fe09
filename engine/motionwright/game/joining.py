"""Giving a take the idle's pose at its ends, without making it again and so without losing its aim or its snap.

The body eases out of the idle's pose while the take begins. A foot stays where the idle has it until the take first
lifts it, unless that is too far from where the take wants it: then it takes a step first.
The end is the same, backwards.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import runs, smoothstep
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import HORIZONTAL, UP
from ..finishing.fitting import Body
from .blending import between_poses
from .legs import with_feet_at

_EASING_SECONDS_PER_ROOT_METRE = 0.62
"""A change of pose takes this times the square root of the metres that its furthest joint moves, as a reach does."""
_SHORTEST_EASING_SECONDS = 0.2
"""A quicker change is seen as a twitch."""
_OVERLAP_SECONDS = 0.25
"""For which the take already plays while the pose is still changing."""
_SETTING_OFF_SECONDS = 0.06
"""Blurs the take's clock where it starts, so that a take that starts in motion does not jerk."""
_ARMS_LAG_SHARE = 0.15
"""Of the easing, by which the arms finish after the trunk."""

_KEPT_WITHIN_METRES = 0.28
"""A foot that the take wants no further away, and turned by no more than the next, stays where the idle has it."""
_KEPT_WITHIN_RADIANS = np.radians(65)
_KEPT_BRIEFLY_WITHIN_METRES = 0.7
"""The same for a foot that the take lifts within the next time anyway."""
_SOON_SECONDS = 0.45
_STEPPING_FOOT_WEIGHT = 0.1
"""In placing a take, against 1 for a foot that stays."""
_IN_PLACE_METRES = 0.03
"""A foot that has crept no further, and pivoted by no more than the next, is put right without a step."""
_IN_PLACE_RADIANS = np.radians(25)
_SHORTEST_SWING_SECONDS = 0.12
"""A foot that is up for less time cannot be moved meanwhile."""
_LOWEST_SWING_METRES = 0.03
"""Nor can one that the take moves less than this."""
_STEP_SECONDS = 0.27
"""A quick shift of stance."""
_BETWEEN_STEPS_SECONDS = 0.04
_STEP_LIFT_METRES = 0.05
"""Enough to clear the floor in a shoe."""


def joined_to(take: Motion, first: Motion | None, last: Motion | None, body: Body) -> Motion:
    """The finished take, from the pose `first` to the pose `last`, where they stand. None leaves an end as it is."""
    motion = take if first is None else _from_pose(take, first, body)
    if last is not None:
        motion = _from_pose(motion[::-1], last, body, keeps_far_end=first is not None)[::-1]
    return between_poses(motion, first, last, body)


def shift_onto(take: Motion, pose: Motion) -> Float[np.ndarray, " 3"]:
    """The shift that puts the take's first footing on the pose's. A foot that soon steps counts for little."""
    weights = np.where(_steps_soon(take), _STEPPING_FOOT_WEIGHT, 1)
    return np.average(_foot_differences(take, pose)[0], axis=0, weights=weights)


def _steps_soon(take: Motion) -> Bool[np.ndarray, " 2"]:
    return ~_stays_down(take)[: round(_SOON_SECONDS * take.fps) + 1].all(0)


def _from_pose(take: Motion, pose: Motion, body: Body, keeps_far_end: bool = False) -> Motion:
    """The take, lengthened at its start as far as it needs to come out of the pose."""
    fps = take.fps
    furthest = np.linalg.norm(pose.positions[0] - take.positions[0], axis=-1).max()
    easing_seconds = max(_SHORTEST_EASING_SECONDS, _EASING_SECONDS_PER_ROOT_METRE * np.sqrt(furthest))
    stepping = _feet_that_must_step(take, pose, keeps_far_end)
    stepping_seconds = len(stepping) * (_STEP_SECONDS + _BETWEEN_STEPS_SECONDS)
    lead = max(1, round(max(easing_seconds - _OVERLAP_SECONDS, stepping_seconds) * fps))
    padded = _with_lead_in(take, lead)

    is_down = _stays_down(padded)
    is_down[: lead + 1] = True
    lifts = np.zeros(is_down.shape)
    seconds = np.arange(len(padded)) / fps
    for order, side in enumerate(stepping):
        starts_at = _BETWEEN_STEPS_SECONDS + order * (_STEP_SECONDS + _BETWEEN_STEPS_SECONDS)
        through = ((seconds - starts_at) / _STEP_SECONDS).clip(0, 1)
        is_down[:, side] &= (through == 0) | (through == 1)
        lifts[:, side] = _STEP_LIFT_METRES * np.sin(np.pi * through) ** 2

    fading_seconds = min(lead / fps + _OVERLAP_SECONDS, seconds[-1])
    foot_shares = _shares_until_moved(is_down)
    if keeps_far_end:
        never_moves = is_down.all(0)
        foot_shares[:, never_moves] = 1 - smoothstep(seconds / seconds[-1])[:, None]
    eased = _eased_from(padded, pose, seconds / fading_seconds, foot_shares.mean(1))
    ankles, feet = _feet_from(padded, pose, foot_shares, seconds / fading_seconds)
    return with_feet_at(eased, ankles + lifts[..., None] * UP, feet, is_down, body.toe_length)


def _with_lead_in(take: Motion, frames: int) -> Motion:
    clock = (np.arange(frames + len(take)) - frames).clip(0).astype(float)
    blurred = ndimage.gaussian_filter1d(clock, _SETTING_OFF_SECONDS * take.fps, mode="nearest")
    clock = np.where(clock < len(take) / 2, np.maximum(blurred, clock), clock)
    clock[0] = 0
    return sample_at(take, clock, take.fps)


def _stays_down(take: Motion) -> Bool[np.ndarray, "frames 2"]:
    """Where each foot is planted, or up too briefly or too little for that to be a step."""
    is_down = feet_down(take).copy()
    for side, toe in enumerate(take.skeleton.toes):
        for swing in runs(~is_down[:, side]):
            is_brief = swing.stop - swing.start < _SHORTEST_SWING_SECONDS * take.fps
            is_slight = np.ptp(take.positions[swing, toe], axis=0).max() < _LOWEST_SWING_METRES
            is_down[swing, side] = is_brief or is_slight
    return is_down


def _foot_differences(take: Motion, pose: Motion) -> tuple[Float[np.ndarray, "2 3"], Float[np.ndarray, " 2"]]:
    """The shift along the floor and the turn that take each foot of the take's first frame to the pose's."""
    skeleton = take.skeleton
    shifts = (pose.positions[0, skeleton.toes] - take.positions[0, skeleton.toes]) * HORIZONTAL
    pose_headings, take_headings = (
        quaternions.heading(motion.world_rotations[0, skeleton.ankles]) for motion in (pose, take)
    )
    return shifts, np.angle(np.exp(1j * (pose_headings - take_headings)))


def _feet_that_must_step(take: Motion, pose: Motion, keeps_far_end: bool) -> list[int]:
    """Their sides, the one with the furthest to go first.

    A foot that the take never moves must step even a short way if the take's other end is to stay as it is.
    """
    shifts, turns = _foot_differences(take, pose)
    metres = np.linalg.norm(shifts, axis=-1)
    kept_within = np.where(_steps_soon(take), _KEPT_BRIEFLY_WITHIN_METRES, _KEPT_WITHIN_METRES)
    is_far = (metres > kept_within) | (abs(turns) > _KEPT_WITHIN_RADIANS)
    if keeps_far_end:
        is_off = (metres > _IN_PLACE_METRES) | (abs(turns) > _IN_PLACE_RADIANS)
        is_far |= is_off & _stays_down(take).all(0)
    return [side for side in np.argsort(-metres).tolist() if is_far[side]]


def _shares_until_moved(is_down: Bool[np.ndarray, "frames 2"]) -> Float[np.ndarray, "frames 2"]:
    """1 until each foot first leaves the floor, falling to 0 by the time that it lands."""
    shares = np.ones(is_down.shape)
    for side in range(2):
        for swing in runs(~is_down[:, side])[:1]:
            through = (np.arange(len(is_down)) - swing.start + 1) / (swing.stop - swing.start + 1)
            shares[:, side] = 1 - smoothstep(through)
    return shares


def _eased_from(take: Motion, pose: Motion, progress: np.ndarray, feet_share: np.ndarray) -> Motion:
    """The take with what it differs by from the pose fading out. Its hips stay over feet that have not moved."""
    lags = np.where(take.skeleton.mask(["arms"]), 0, _ARMS_LAG_SHARE)
    shares = 1 - smoothstep(progress[:, None] / (1 - lags))
    rotations = quaternions.turned(
        take.rotations, shares[..., None] * quaternions.difference(take.rotations[0], pose.rotations[0])
    )
    with_feet = _foot_differences(take, pose)[0].mean(0)
    root = (
        take.root
        + shares[:, :1] * (pose.root[0] - take.root[0] - with_feet)
        + feet_share[:, None] * with_feet
    )
    return replace(take, root=root, rotations=rotations)


def _feet_from(
    take: Motion, pose: Motion, shares: Float[np.ndarray, "frames 2"], progress: np.ndarray
) -> tuple[Float[np.ndarray, "frames 2 3"], Float[np.ndarray, "frames 2 4"]]:
    """The ankles and the feet's rotations, which are the pose's at first. A tilt fades with the body's easing."""
    skeleton = take.skeleton
    shifts, turns = _foot_differences(take, pose)
    feet = quaternions.multiply(quaternions.yaw(shares * turns), take.world_rotations[:, skeleton.ankles])
    toes = take.positions[:, skeleton.toes] + shares[..., None] * shifts

    easing = 1 - smoothstep(progress)[:, None, None]
    feet = quaternions.turned(
        feet, easing * quaternions.difference(feet[0], pose.world_rotations[0, skeleton.ankles])
    )
    toes += easing * (pose.positions[0, skeleton.toes] - toes[0])
    return toes - quaternions.rotate(feet, take.offsets[skeleton.toes]), feet
