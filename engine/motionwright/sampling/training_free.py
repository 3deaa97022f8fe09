"""MotionSpaceFlow's own projection sampler, in which the network is never shown the pins.

Each step moves the predicted joint positions onto the pins in a metric that follows the skeleton, with soft
targets around them, and refreshes part of the noise. The state holds rotations too, so bones swing to match;
and it holds the root as steps, so a miss along the floor is first spread over the way there.
The constants are the paper's.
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
from ..body.proportions import Offsets
from ..body.skeleton import JOINT_COUNT, PARENTS, PELVIS, joint_index
from ..errors import InputError
from ..pins.goals import Goals
from ..progress import Progress, silent
from .model import TextModel
from .sampler import draw_source
from .schedule import Schedule
from .steering import carry_to_goals, with_change
from .targets import dense_targets, on_model_body

Positions = Float[np.ndarray, "frames joints 3"]
Mask = Bool[np.ndarray, "frames joints 3"]

STEPS = 100

_BONE_WEIGHT = 10
_IDENTITY = np.eye(JOINT_COUNT)
_INCIDENCE = _IDENTITY[1:] - _IDENTITY[list(PARENTS[1:])]
METRIC = _BONE_WEIGHT * _INCIDENCE.T @ _INCIDENCE + _IDENTITY
"""R = 10 L + I, with L the skeleton's graph Laplacian."""
_COVARIANCE = np.linalg.inv(METRIC)

_SOFT_RADIUS_SECONDS = (0.5, 0.15)
"""How far from a pin its soft targets reach, at the start of the flow and at its end."""
_TRUST = (3.0, 0.3)
"""The trust in a soft target on a straight path, before it is clipped, at the start of the flow and at its end."""
_TRUST_RANGE = (0.02, 1.0)
_REFRESHED_SHARE = 4 / 25
"""The share of the noise that is drawn again at the last step. It grows from nothing with the flow time."""
_REFRESHED_SHARE_FOR_ONE_FRAME = 1 / 25

_AIMS = {parent: PARENTS.index(parent) for parent in PARENTS[1:]} | {PELVIS: joint_index("spine1")}
"""The child at which each joint points: its first, and the spine for the pelvis."""


def _soft_targets(targets: Positions, hard: Mask, radius_frames: int) -> tuple[Positions, Mask]:
    """Each coordinate interpolated between its pins, and the frames near enough to a pin for that to count."""
    filled = targets.copy()
    frames = np.arange(len(targets))
    for joint, axis in zip(*np.nonzero(hard.any(0)), strict=True):
        known = hard[:, joint, axis]
        filled[:, joint, axis] = np.interp(frames, frames[known], targets[known, joint, axis])
    return filled, ndimage.maximum_filter1d(hard, 2 * radius_frames + 1, 0)


def _trust(positions: Positions, t: float) -> Float[np.ndarray, " frames"]:
    """The trust in each frame's soft targets: less as the flow goes on, and where the motion curves sharply."""
    bend = np.pad(np.diff(positions, 2, axis=0), ((1, 1), (0, 0), (0, 0)), "edge")
    curvature = np.sqrt((bend * (METRIC @ bend)).sum((1, 2)))
    relative_curvature = curvature / (np.median(curvature) + 1e-9)
    return (np.interp(t, (0, 1), _TRUST) / (1 + relative_curvature**2)).clip(*_TRUST_RANGE)


def project_positions(
    positions: Positions, targets: Positions, hard: Mask, t: float, fps: float
) -> Positions:
    """x + R^-1 A' (A R^-1 A' + S)^-1 (y - A x), for each frame and axis."""
    radius_frames = round(float(np.interp(t, (0, 1), _SOFT_RADIUS_SECONDS)) * fps)
    targets, has_target = _soft_targets(targets, hard, radius_frames)
    distrust = 1 / _trust(positions, t)[:, None, None] - 1
    variance = np.where(hard, 0, np.diag(_COVARIANCE)[:, None] * distrust)

    # A picks the joints with a target. The others get a row of the identity, so all systems are of one size.
    frame, axis = np.nonzero(has_target.any(1))
    picked = has_target[frame, :, axis]
    diagonal = np.where(picked, variance[frame, :, axis], 1)
    system = _COVARIANCE * picked[:, :, None] * picked[:, None] + _IDENTITY * diagonal[:, None]
    misses = picked * (targets - positions)[frame, :, axis]
    result = positions.copy()
    result[frame, :, axis] += (_COVARIANCE @ np.linalg.solve(system, misses[..., None]))[..., 0]
    return result


def _with_bones_aimed_at(motion: Motion, positions: Positions) -> Motion:
    joints = list(_AIMS)
    children = list(_AIMS.values())
    old_bones = motion.positions[:, children] - motion.positions[:, joints]
    new_bones = positions[:, children] - positions[:, joints]
    world = motion.world_rotations.copy()
    world[:, joints] = quaternions.multiply(quaternions.between(old_bones, new_bones), world[:, joints])
    return replace(motion, root=positions[:, PELVIS], rotations=local_rotations(world))


def _projected(motion: Motion, goals: Goals, body: Offsets, t: float) -> Motion:
    goals = on_model_body(goals, body, motion)
    motion = carry_to_goals(motion, goals)
    targets = dense_targets(goals, len(motion), motion)
    hard = np.stack([targets.floor_mask, targets.height_mask, targets.floor_mask], -1)
    return _with_bones_aimed_at(
        motion, project_positions(motion.positions, targets.position, hard, t, motion.fps)
    )


@torch.inference_mode()
def sample_training_free(
    model: TextModel,
    prompts: list[str],
    frames: int,
    seeds: Sequence[int],
    schedule: Schedule,
    goals: Sequence[Goals],
    body: Offsets,
    progress: Progress = silent,
) -> list[Motion]:
    """One motion for each prompt, seed and table of goals."""
    space = model.space
    if not space.flat:
        raise InputError("The training-free sampler needs a flat motion space. Use it with the direct model.")
    x_t = draw_source(model, frames, seeds)
    generators = [torch.Generator().manual_seed(seed + 1) for seed in seeds]
    last_share = _REFRESHED_SHARE if np.ptp(goals[0].frame) else _REFRESHED_SHARE_FOR_ONE_FRAME
    for step, (t, later) in enumerate(pairwise(schedule.times)):
        progress(step / schedule.steps)
        x_1 = model.predict(x_t, t, prompts, schedule.guidance_at(t), None)
        x_0 = (x_t - t * x_1) / (1 - t)

        before = model.motions(x_1)
        after = [_projected(motion, table, body, t) for motion, table in zip(before, goals, strict=True)]
        x_1 = with_change(model, x_1, before, after)

        share = last_share * later
        noise = torch.cat([space.source(1, frames, generator) for generator in generators]).to(model.device)
        x_0 = (1 - share) ** 0.5 * x_0 + share**0.5 * noise
        x_t = later * x_1 + (1 - later) * x_0
    return model.motions(x_t)
