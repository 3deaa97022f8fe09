"""Poses, and the root, from 2D keypoints: D-Flow on the Geman-McClure reprojection error."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy.typing import ArrayLike
from torch import Tensor

from ..body import quaternions
from ..body.motion import Motion, check_fps
from ..body.skeleton import CONTACT_JOINTS, OFFSETS
from ..errors import InputError
from ..progress import Progress, part, silent
from .camera import LAYOUTS, Camera, attachments
from .costs import Placement, tensor, unsteadiness
from .dflow import Cost, optimise_source
from .interpolation import interpolated
from .jitter import steadied
from .masks import within_limits
from .prior import PosePrior, draw_source
from .schedules import KEYPOINTS, FlowSchedule
from .windows import windowed

MAX_FRAMES = 100_000
_HEADINGS, _SCOUTS_PER_SECOND, _SCOUTS_AT_ONCE = np.radians([0, 60, 120, 180, 240, 300]), 2, 50
_FEWEST, _LEAST_CONFIDENCE, _STRAY = 4, 0.05, 2.5
_SCOUTING_METRES, _FITTING_METRES = 0.9, 0.3
"""Geman-McClure's scale. It is wide at first, or a limb that starts far from its keypoints would pass as strays."""
_REFINING = 0.25
"""Of the rate. Adam's first steps are of full size, and would throw the scouts' poses away."""
_UPRIGHT, _STEADY, _INERTIA, _TURNING = 0.06, 0.05, 2e-5, 0.01


def _checked(keypoints: ArrayLike) -> Float[np.ndarray, "frames n 3"]:
    """Confidences come back between 0 and 1, and as 0 for what is not a number or in a frame with too few."""
    points = np.array(keypoints, float, ndmin=3)
    if points.ndim != 3 or points.shape[1] not in LAYOUTS or points.shape[2] != 3 or len(points) > MAX_FRAMES:
        raise InputError(
            f"Keypoints must be x, y and confidence for 17, 18 or 25 points in at most {MAX_FRAMES} frames, "
            f"not an array of shape {points.shape}."
        )
    points[~np.isfinite(points).all(-1) | (points[..., 2] < _LEAST_CONFIDENCE)] = 0
    points[(points[..., 2] > 0).sum(1) < _FEWEST] = 0
    if not points.any():
        raise InputError(
            f"No frame has {_FEWEST} keypoints with any confidence, which is too few to fit a body to."
        )
    points[..., 2] = points[..., 2].clip(max=1)
    return points


def _before_camera(typical: Motion, headings: np.ndarray, keypoints: np.ndarray, camera: Camera) -> Motion:
    """The typical pose at these headings, as far off as makes it the keypoints' size and centred on them."""
    poses = typical[np.zeros(len(headings), int)]
    poses.rotations[:, 0] = quaternions.yaw(headings)
    pixels = np.where(keypoints[..., 2:] > 0, keypoints[..., :2], np.nan)
    apart = np.linalg.norm(pixels - np.nanmedian(pixels, 1, keepdims=True), axis=-1, keepdims=True)
    weights = keypoints[..., 2:] * (apart <= _STRAY * np.nanquantile(apart, 0.75, 1, keepdims=True))
    weights /= weights.sum(1, keepdims=True)
    model = poses.positions[:, attachments(keypoints.shape[1])[0], :2]
    seen = camera.slopes(keypoints[..., :2])
    middles = [(weights * points).sum(1, keepdims=True) for points in (model, seen)]
    sizes = [
        np.sqrt((weights * (p - middle) ** 2).sum((1, 2)))
        for p, middle in zip((model, seen), middles, strict=True)
    ]
    depth = (sizes[0] / (sizes[1] + 1e-9)).clip(0.5, 200)[:, None]
    return poses.moved(shift=np.hstack([middles[1][:, 0] * depth - middles[0][:, 0], -depth]))


def _placement(start: Motion) -> Placement:
    """Distance is the least certain, and changes along the line of sight."""
    axes = np.tile(np.eye(3), (len(start), 1, 1))
    axes[:, 2] = start.root / 2
    return Placement(start, axes)


def _cost(
    placement: Placement, keypoints: np.ndarray, camera: Camera, scale: float, in_sequence: bool
) -> Cost:
    """The error is measured in metres at the body, so that it means the same in any picture."""
    joints, offsets = attachments(keypoints.shape[1])
    pixels, confidence, levers = tensor(keypoints[..., :2]), tensor(keypoints[..., 2]), tensor(offsets)
    metres_per_pixel, fps = tensor(-placement.start.root[:, 2:] / camera.focal_length), placement.start.fps

    def cost(x_1: Tensor) -> Tensor:
        points, world = placement.posed(x_1)
        seen = camera.project(points[:, joints] + quaternions.rotate(world[:, joints], levers))
        squares = (seen - pixels).square().sum(-1) * metres_per_pixel**2
        losses = squares / (scale**2 + squares)
        total = (confidence * losses).mean(-1) + _UPRIGHT * placement.tilt()
        if in_sequence and len(points) > 2:
            bends = torch.nn.functional.pad(points.diff(2, 0).square().sum(-1).mean(-1), (1, 1))
            total = total + _INERTIA * fps**3 * bends + _STEADY * unsteadiness(world)
        return total

    return cost


def _cheapest_path(
    costs: Float[np.ndarray, "n k"], pelvises: Float[np.ndarray, "n k 4"]
) -> Int[np.ndarray, " n"]:
    """Viterbi: one picture cannot tell a body from its reflection in depth, but a body does not flip between them."""
    totals, choices = costs[0], []
    for here, before, now in zip(costs[1:], pelvises, pelvises[1:], strict=False):
        ways = totals + _TURNING * (quaternions.difference(before[None], now[:, None]) ** 2).sum(-1)
        totals = here + ways.min(1)
        choices.append(ways.argmin(1))
    path = [totals.argmin()]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    return np.array(path[::-1])


def _scouted(
    prior: PosePrior,
    typical: Motion,
    keypoints: np.ndarray,
    camera: Camera,
    schedule: FlowSchedule,
    progress: Progress,
) -> Motion:
    """The root and the source (in place of the pose) of every frame, from a few fitted at several headings."""
    usable = np.flatnonzero(keypoints.any((1, 2)))
    scouts, ways = usable[:: max(1, round(typical.fps / _SCOUTS_PER_SECOND))], len(_HEADINGS)
    batches = []
    for first in range(0, len(scouts), _SCOUTS_AT_ONCE):
        seen = keypoints[scouts[first : first + _SCOUTS_AT_ONCE]].repeat(ways, 0)
        placement = _placement(_before_camera(typical, np.resize(_HEADINGS, len(seen)), seen, camera))
        cost, drawn = _cost(placement, seen, camera, _SCOUTING_METRES, False), draw_source(len(seen), 0, 0)
        stage = part(progress, first / len(scouts), min(1, (first + _SCOUTS_AT_ONCE) / len(scouts)))
        _poses, losses, sources = optimise_source(prior, cost, drawn, schedule, placement.unknowns, stage)
        found = placement.motion(sources)
        batches.append((found.root, found.rotations, losses))
    root, rotations, loss = map(np.concatenate, zip(*batches, strict=True))
    rows = ways * np.arange(len(scouts)) + _cheapest_path(
        loss.reshape(-1, ways), rotations[:, 0].reshape(-1, ways, 4)
    )
    start, unknown = typical[np.zeros(len(keypoints), int)], np.ones((len(keypoints), 22), bool)
    start.root[scouts], start.rotations[scouts], unknown[scouts] = root[rows], rotations[rows], False
    return interpolated(start, unknown, unknown[:, 0])


def fit_keypoints(
    prior: PosePrior,
    keypoints: ArrayLike,
    camera: Camera,
    fps: float = 30,
    *,
    body: Float[np.ndarray, "22 3"] = OFFSETS,
    grounded: bool = True,
    schedule: FlowSchedule = KEYPOINTS,
    progress: Progress = silent,
) -> Motion:
    """One picture, or the frames of a video. Without `grounded` the motion stays in the camera's space."""
    check_fps(fps)
    points, typical = _checked(keypoints), prior.moments.typical(body, fps)
    start = _scouted(prior, typical, points, camera, schedule, part(progress, 0, 0.3))
    gentle = replace(schedule, rate=_REFINING * schedule.rate)

    def treat(frames: slice) -> Motion:
        placement = _placement(start[frames])
        cost = _cost(placement, points[frames], camera, _FITTING_METRES, True)
        drawn = draw_source(len(placement.start), 0, 0)
        stage = part(progress, *(0.3 + 0.6 * min(1, end / len(start)) for end in (frames.start, frames.stop)))
        sources = tensor(placement.start.rotations[:, 1:])
        found = optimise_source(prior, cost, drawn, gentle, placement.unknowns, stage, sources)
        return placement.motion(within_limits(found.poses))

    motion = steadied(prior.moments, windowed(start, treat, silent), progress=part(progress, 0.9, 1))
    if not grounded:
        return motion
    soles = (motion.positions - motion.rest_positions)[:, CONTACT_JOINTS, 1].min(1)
    return motion.moved(shift=-np.array([motion.root[0, 0], np.median(soles), motion.root[0, 2]]))
