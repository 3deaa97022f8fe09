"""Poses, and the root, from 2D keypoints: D-Flow on the Geman-McClure reprojection error.

A few frames are fitted from several headings each, the smoothest way through those is chosen, and every frame
is refined from there.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.floor import sole_heights
from ..body.kinematics import local_rotations
from ..body.motion import Motion, check_fps
from ..body.skeleton import ANKLES, HIPS, KNEES, OFFSETS, PELVIS, UP
from ..errors import InputError
from ..progress import Progress, part, silent
from .camera import VIDEO_FPS, Camera
from .costs import seen_keypoints
from .dflow import optimise_source
from .free_roots import FreeRoots, as_tensor
from .interpolation import interpolated
from .jitter import steadied
from .keypoint_layouts import BODY_25_JOINTS, MAX_FRAMES, Keypoints, as_body_25, legs_seen_straight
from .masks import within_limits
from .prior import PosePrior, draw_source
from .schedules import KEYPOINTS, FlowSchedule
from .swapped_sides import with_sides_restored
from .windows import windowed

_FEWEST_POINTS = 4
"""A frame with fewer is a gap."""
_LEAST_CONFIDENCE = 0.05
"""Detectors give a place even for a point that they cannot see."""
_STRAY = 3.2
"""A point this many times further from the middle than three quarters of the others is not on the body."""
_DEPTH_METRES = (0.5, 200.0)
"""The nearest and the furthest that a body is first put."""
_HEADINGS = np.radians([0, 60, 120, 180, 240, 300])
_KEY_FRAMES_A_SECOND = 2
"""How many frames are fitted from every heading."""
_KEY_FRAMES_AT_ONCE = 50
"""Keeps memory flat."""
_FIRST_TOLERANCE_METRES = 0.9
"""Geman-McClure's scale. It is wide at first, or a limb that starts far from its keypoints would pass as strays."""
_LAST_TOLERANCE_METRES = 0.15
_REFINING_RATE = 0.25
"""Of the schedule's. Adam's first steps are of full size, and would throw the key frames' poses away."""
_STRAIGHTENING_SECONDS = 0.08
"""Over about this long, a leg goes from the prior's bend to straight."""
_TURNING = 0.01
"""What a squared radian between the pelvises of two key frames costs."""


def _without_strays(keypoints: Keypoints) -> Keypoints:
    usable = keypoints.any((1, 2))
    pixels = np.where(keypoints[usable, :, 2:] > 0, keypoints[usable, :, :2], np.nan)
    apart = np.linalg.norm(pixels - np.nanmedian(pixels, 1, keepdims=True), axis=-1)
    is_stray = np.zeros(keypoints.shape[:2], bool)
    is_stray[usable] = apart > _STRAY * np.nanquantile(apart, 0.75, 1, keepdims=True)
    return np.where(is_stray[..., None], 0, keypoints)


def _checked(keypoints: ArrayLike) -> Keypoints:
    """BODY_25 points with confidences up to 1, and 0 for what is not a number or is in a frame with too few."""
    points = np.array(keypoints, float, ndmin=3)
    if points.ndim != 3 or points.shape[2] != 3 or len(points) > MAX_FRAMES:
        raise InputError(
            f"Keypoints must be x, y and confidence for each point in at most {MAX_FRAMES} frames, "
            f"not an array of shape {points.shape}."
        )
    points[~np.isfinite(points).all(-1) | (points[..., 2] < _LEAST_CONFIDENCE)] = 0
    points = as_body_25(points)
    points[(points[..., 2] > 0).sum(1) < _FEWEST_POINTS] = 0
    if not points.any():
        raise InputError(
            f"No frame has {_FEWEST_POINTS} keypoints with any confidence, which is too few to fit a body to."
        )
    points[..., 2] = points[..., 2].clip(max=1)
    return _without_strays(points)


def _middle_and_size(
    points: Float[np.ndarray, "b points 2"], weights: Float[np.ndarray, "b points 1"]
) -> tuple[Float[np.ndarray, "b 2"], Float[np.ndarray, "b 1"]]:
    middle = (weights * points).sum(1)
    variance = (weights * (points - middle[:, None]) ** 2).sum((1, 2))
    return middle, np.sqrt(variance)[:, None]


def _before_camera(typical: Motion, headings: np.ndarray, keypoints: Keypoints, camera: Camera) -> Motion:
    """The typical pose at these headings, as far off as makes it the keypoints' size, and centred on them."""
    poses = typical[np.zeros(len(headings), int)].turned_about_root(headings)
    weights = keypoints[..., 2:] / keypoints[..., 2:].sum(1, keepdims=True)

    body_middle, body_size = _middle_and_size(poses.positions[:, BODY_25_JOINTS, :2], weights)
    seen_middle, seen_size = _middle_and_size(camera.slopes(keypoints[..., :2]), weights)
    depth = (body_size / (seen_size + np.finfo(float).eps)).clip(*_DEPTH_METRES)
    return poses.moved(shift=np.hstack([seen_middle * depth - body_middle, -depth]))


def _free_roots(start: Motion) -> FreeRoots:
    """Distance is the least certain, and changes along the line of sight."""
    axes = np.tile(np.eye(3), (len(start), 1, 1))
    axes[:, 2] = start.root / 2
    return FreeRoots(start, axes)


def _cheapest_path(
    losses: Float[np.ndarray, "n headings"], pelvises: Float[np.ndarray, "n headings 4"]
) -> Int[np.ndarray, " n"]:
    """Which fit to take for each key frame, by Viterbi's method.

    One picture cannot tell a body from its reflection in depth, but a body does not flip between them.
    """
    totals = losses[0]
    choices = []
    for loss, before, now in zip(losses[1:], pelvises[:-1], pelvises[1:], strict=True):
        turns = quaternions.difference(before[None], now[:, None])
        ways = totals + _TURNING * (turns**2).sum(-1)
        totals = loss + ways.min(1)
        choices.append(ways.argmin(1))
    backwards = [totals.argmin()]
    for choice in reversed(choices):
        backwards.append(choice[backwards[-1]])
    return np.array(backwards[::-1])


def _first_sources(
    prior: PosePrior,
    typical: Motion,
    keypoints: Keypoints,
    camera: Camera,
    schedule: FlowSchedule,
    progress: Progress,
) -> Motion:
    """The root and the flow's source (in place of the pose) of every frame, interpolated between key frames."""
    usable = np.flatnonzero(keypoints.any((1, 2)))
    key_frames = usable[:: max(1, round(typical.fps / _KEY_FRAMES_A_SECOND))]
    roots, rotations, losses = [], [], []
    for first in range(0, len(key_frames), _KEY_FRAMES_AT_ONCE):
        batch = key_frames[first : first + _KEY_FRAMES_AT_ONCE]
        seen = keypoints[batch].repeat(len(_HEADINGS), 0)
        free = _free_roots(_before_camera(typical, np.tile(_HEADINGS, len(batch)), seen, camera))
        found = optimise_source(
            prior,
            seen_keypoints(free, seen, camera, _FIRST_TOLERANCE_METRES, in_sequence=False),
            draw_source(len(seen), seed=0, deviation=0),
            schedule,
            pelvis=free.pelvis_states,
            others=free.unknowns,
            progress=part(progress, first / len(key_frames), (first + len(batch)) / len(key_frames)),
        )
        fits = free.motion(found.sources)
        roots.append(fits.root.reshape(len(batch), -1, 3))
        rotations.append(fits.rotations.reshape(len(batch), -1, *fits.rotations.shape[1:]))
        losses.append(found.losses.reshape(len(batch), -1))

    every_rotation = np.concatenate(rotations)
    chosen = np.arange(len(key_frames)), _cheapest_path(np.concatenate(losses), every_rotation[:, :, PELVIS])
    start = typical[np.zeros(len(keypoints), int)].with_gaps(True, True)
    start.root[key_frames] = np.concatenate(roots)[chosen]
    start.rotations[key_frames] = every_rotation[chosen]
    return interpolated(start, start.lost_rotations, start.lost_root)


def _refined(
    prior: PosePrior,
    start: Motion,
    keypoints: Keypoints,
    camera: Camera,
    schedule: FlowSchedule,
    progress: Progress,
) -> Motion:
    """The poses of every frame, from the sources in `start`, fitted together with their neighbours."""
    gentle = replace(schedule, rate=_REFINING_RATE * schedule.rate)

    def treat(frames: slice) -> Motion:
        free = _free_roots(start[frames])
        found = optimise_source(
            prior,
            seen_keypoints(free, keypoints[frames], camera, _LAST_TOLERANCE_METRES, in_sequence=True),
            draw_source(len(free.start), seed=0, deviation=0),
            gentle,
            pelvis=free.pelvis_states,
            others=free.unknowns,
            start=as_tensor(free.start.rotations[:, 1:]),
            progress=part(progress, frames.start / len(start), min(frames.stop / len(start), 1)),
        )
        return free.motion(within_limits(found.poses))

    return windowed(start, treat, silent)


def _with_straight_legs(motion: Motion, is_straight: Bool[np.ndarray, "frames 2"]) -> Motion:
    """The motion with these knees straightened, each leg still pointing at its ankle and each foot turned as it was.

    The prior bends a leg a little in depth, where a picture hardly shows it, because most legs are a little bent.
    """
    share = gaussian_filter1d(
        is_straight.astype(float), _STRAIGHTENING_SECONDS * motion.fps, 0, mode="nearest"
    )
    rotations = motion.rotations.copy()
    rotations[:, KNEES] = quaternions.slerp(rotations[:, KNEES], quaternions.IDENTITY, share[..., None])
    straight = replace(motion, rotations=rotations)
    old_legs, new_legs = (one.positions[:, ANKLES] - one.positions[:, HIPS] for one in (motion, straight))
    swing = quaternions.between(new_legs, old_legs)
    world = motion.world_rotations.copy()
    for joints in (HIPS, KNEES):
        world[:, joints] = quaternions.multiply(swing, straight.world_rotations[:, joints])
    return replace(motion, rotations=local_rotations(world))


def _notes(keypoints: Keypoints, swapped_frames: int) -> list[str]:
    notes = []
    if unseen_frames := int((~keypoints.any((1, 2))).sum()):
        notes.append(
            f"The person was not seen in {unseen_frames} of {len(keypoints)} frames, which are guessed."
        )
    if swapped_frames:
        notes.append(
            f"Left and right were swapped in {swapped_frames} of {len(keypoints)} frames, and put back."
        )
    return notes


def fit_keypoints(
    prior: PosePrior,
    keypoints: ArrayLike,
    camera: Camera,
    fps: float = VIDEO_FPS,
    *,
    body: Float[np.ndarray, "joints 3"] = OFFSETS,
    grounded: bool = True,
    schedule: FlowSchedule = KEYPOINTS,
    progress: Progress = silent,
) -> Motion:
    """The motion in one picture, or in the frames of a video. Without `grounded` it stays in the camera's space."""
    check_fps(fps)
    points, swapped_frames = with_sides_restored(_checked(keypoints))
    typical = prior.moments.typical(body, fps)
    start = _first_sources(prior, typical, points, camera, schedule, part(progress, 0, 0.3))
    motion = _refined(prior, start, points, camera, schedule, part(progress, 0.3, 0.9))
    motion = _with_straight_legs(motion, legs_seen_straight(points))
    motion = steadied(prior.moments, motion, progress=part(progress, 0.9, 1))
    if grounded:
        floor = np.median(sole_heights(motion).min(1))
        motion = motion.centred().moved(shift=-floor * UP)
    return motion.with_notes(*_notes(points, swapped_frames))
