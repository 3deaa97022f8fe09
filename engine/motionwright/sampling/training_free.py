"""MotionSpaceFlow's own projection sampler, in which the network is never told of the pins.

Each step moves the predicted joint positions onto the pins in a metric that follows the skeleton, with soft
targets around them, and refreshes part of the noise. The state holds rotations too, so bones swing to match;
and it holds the root as steps, so a miss along the floor is first spread over the way there.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import PARENTS
from ..errors import InputError
from ..progress import Progress, silent
from ..spaces.space import Clips, Space
from .conversion import to_motions
from .model import TextModel
from .sampler import draw_source
from .schedule import Schedule
from .steering import PinSteering, dense_targets, on_model_body, towards

STEPS = 100
_INCIDENCE = np.eye(22)[1:] - np.eye(22)[list(PARENTS[1:])]
METRIC = 10 * _INCIDENCE.T @ _INCIDENCE + np.eye(22)
"""R = 10 L + I, with L the skeleton's graph Laplacian."""
_COVARIANCE = np.linalg.inv(METRIC)
_AIMS = {PARENTS[joint]: joint for joint in range(21, 0, -1)} | {0: 3}
"""The child at which each joint points: its first, and the spine for the pelvis."""

Positions = Float[np.ndarray, "frames 22 3"]


def _soft_targets(
    targets: Positions, hard: Bool[np.ndarray, "frames 22 3"], radius: int
) -> tuple[Positions, np.ndarray]:
    """Each coordinate interpolated between its pins, and the frames near enough to a pin for that to count."""
    filled, frames = targets.copy(), np.arange(len(targets))
    for joint, axis in zip(*np.nonzero(hard.any(0)), strict=True):
        known = hard[:, joint, axis]
        filled[:, joint, axis] = np.interp(frames, frames[known], targets[known, joint, axis])
    return filled, ndimage.maximum_filter1d(hard, 2 * radius + 1, 0)


def _trust(positions: Positions, t: float) -> Float[np.ndarray, " frames"]:
    """Soft targets count for less as the flow goes on, and where the motion curves sharply."""
    bend = np.pad(np.diff(positions, 2, axis=0), ((1, 1), (0, 0), (0, 0)), "edge")
    curvature = np.sqrt((bend * (METRIC @ bend)).sum((1, 2)))
    return (3 * (0.1 + 0.9 * (1 - t)) / (1 + (curvature / (np.median(curvature) + 1e-9)) ** 2)).clip(0.02, 1)


def project_positions(
    positions: Positions, targets: Positions, hard: Bool[np.ndarray, "frames 22 3"], t: float
) -> Positions:
    """x + R^-1 A' (A R^-1 A' + S)^-1 (y - A x), for each frame and axis."""
    targets, chosen = _soft_targets(targets, hard, round(10 - 7 * t))
    variance = np.diag(_COVARIANCE)[:, None] * (1 / _trust(positions, t)[:, None, None] - 1) * ~hard
    frame, axis = np.nonzero(chosen.any(1))
    a = chosen[frame, :, axis]
    system = (
        _COVARIANCE * a[:, :, None] * a[:, None]
        + np.eye(22) * np.where(a, variance[frame, :, axis], 1)[:, None]
    )
    force = np.linalg.solve(system, (a * (targets - positions)[frame, :, axis])[..., None])
    result = positions.copy()
    result[frame, :, axis] += (_COVARIANCE @ force)[..., 0]
    return result


def _swung(motion: Motion, positions: Positions) -> Motion:
    joints, children, world = list(_AIMS), list(_AIMS.values()), motion.world_rotations.copy()
    old, new = (p[:, children] - p[:, joints] for p in (motion.positions, positions))
    world[:, joints] = quaternions.multiply(quaternions.between(old, new), world[:, joints])
    return replace(motion, root=positions[:, 0], rotations=local_rotations(world))


@torch.inference_mode()
def sample_training_free(
    model: TextModel,
    prompts: list[str],
    frames: int,
    seeds: Sequence[int],
    schedule: Schedule,
    steering: PinSteering,
    progress: Progress = silent,
) -> Clips:
    space = model.space
    if type(space).exp is not Space.exp:
        raise InputError("The training-free sampler needs a flat motion space. Use it with the direct model.")
    x, times = draw_source(model, frames, seeds), schedule.times
    generators = [torch.Generator().manual_seed(seed + 1) for seed in seeds]
    refresh = 4 if len(np.unique(steering.goals[0].frame)) > 1 else 1
    for step, (t, later) in enumerate(pairwise(times)):
        progress(step / schedule.steps)
        x_1 = model.predict(x, t, prompts, schedule.guidance_at(t), None)
        x_0 = (x - t * x_1) / (1 - t)
        before, after = to_motions(space.decode(x_1.cpu())), []
        for motion, goals in zip(before, steering.goals, strict=True):
            goals = on_model_body(goals, steering.body, motion)
            motion = towards(motion, goals)
            targets, _, _, floor, height, *_ = dense_targets(goals, frames, motion)
            hard = np.stack([floor, height, floor], -1)
            after.append(_swung(motion, project_positions(motion.positions, targets, hard, t)))
        share = min(refresh * later / 25, 1)
        noise = torch.cat([space.source(1, frames, generator) for generator in generators]).to(model.device)
        x = later * steering.moved(x_1, before, after) + (1 - later) * (
            (1 - share) ** 0.5 * x_0 + share**0.5 * noise
        )
    return space.decode(x.cpu())
