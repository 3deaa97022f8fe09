"""Completing a pose: several plausible rotations for its hidden joints, with the others left as they are."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.motion import Motion
from ..engine import seed_range
from ..errors import InputError
from ..progress import Progress, silent
from .costs import seen_rotations, tensor
from .dflow import optimise_source
from .interpolation import interpolated
from .masks import Selection, as_mask, gaps, within_limits
from .mirror import OTHER_SIDE, mirrored_pose
from .prior import PosePrior, draw_source
from .schedules import COMPLETION, FlowSchedule

_MAX_VARIETY = 4


def completed_poses(
    prior: PosePrior,
    poses: Float[np.ndarray, "b 21 4"],
    hidden: Bool[np.ndarray, "b 21"],
    seed: int,
    boldness: Float[np.ndarray, " b"],
    schedule: FlowSchedule = COMPLETION,
    progress: Progress = silent,
) -> Float[np.ndarray, "b 21 4"]:
    """One hypothesis for each row: halfway between D-Flow's answers to it and to its mirror image."""
    cost = seen_rotations(
        np.vstack([poses, mirrored_pose(poses)]), ~np.vstack([hidden, hidden[:, OTHER_SIDE]])
    )
    drawn = draw_source(len(poses), seed, schedule.deviation * tensor(boldness)[:, None, None])
    found = optimise_source(
        prior, cost, torch.cat([drawn, mirrored_pose(drawn)]), schedule, progress=progress
    ).poses
    halfway = quaternions.slerp(found[: len(poses)], mirrored_pose(found[len(poses) :]), 0.5)
    return np.where(hidden[..., None], within_limits(halfway), poses)


def complete(
    prior: PosePrior,
    pose: Motion,
    hidden: Selection,
    count: int = 5,
    seed: int = 0,
    *,
    variety: float = 1.0,
    schedule: FlowSchedule = COMPLETION,
    progress: Progress = silent,
) -> list[Motion]:
    """`count` completions of a motion of one frame: the likeliest first, then ever bolder ones, as `variety` says.

    Rotations that are NaN count as hidden.
    """
    if not 0 <= variety <= _MAX_VARIETY:
        raise InputError(f"The variety must be between 0 and {_MAX_VARIETY}, not {variety}.")
    seed_range(seed, count)
    if len(pose) != 1:
        raise InputError(f"A pose is one frame, not {len(pose)}. Use repair for a clip.")
    mask = (as_mask(hidden, 1) | gaps(pose))[:, 1:]
    if not mask.any():
        raise InputError("No joint below the pelvis is hidden, so there is nothing to complete.")
    poses, masks = (values.repeat(count, 0) for values in (pose.rotations[:, 1:], mask))
    if mask.all():
        found = within_limits(prior.sample(count, seed))
    else:
        found = completed_poses(
            prior, poses, masks, seed, variety * np.linspace(0, 1, count), schedule, progress
        )
    placed = interpolated(pose, gaps(pose), ~np.isfinite(pose.root).all(1))
    return [
        replace(placed, rotations=np.vstack([placed.rotations[0, :1], one])[None], contacts=None)
        for one in found
    ]
