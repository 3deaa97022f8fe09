"""Completing a pose: several plausible rotations for its hidden joints, with the others left as they are."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body.motion import Motion
from ..body.skeleton import MIRROR
from ..engine import seed_range
from ..errors import InputError
from ..progress import Progress, silent
from .costs import seen_rotations
from .dflow import optimise_source
from .interpolation import interpolated
from .masks import Selection, as_mask, gaps, within_limits
from .prior import PosePrior, draw_source
from .schedules import COMPLETION, FlowSchedule

_OTHER_SIDE, _REFLECTION = np.array(MIRROR[1:]) - 1, np.array([1, 1, -1, -1])


def _mirrored_by_turns(poses: Float[np.ndarray, "b 21 4"]) -> Float[np.ndarray, "b 21 4"]:
    poses = poses.copy()
    poses[1::2] = poses[1::2, _OTHER_SIDE] * _REFLECTION
    return poses


def completed_poses(
    prior: PosePrior,
    poses: Float[np.ndarray, "b 21 4"],
    hidden: Bool[np.ndarray, "b 21"],
    seed: int,
    schedule: FlowSchedule = COMPLETION,
    progress: Progress = silent,
) -> Float[np.ndarray, "b 21 4"]:
    """One hypothesis for each row. Every other row is solved in a mirror, which the prior sees differently."""
    seen = ~hidden
    seen[1::2] = seen[1::2, _OTHER_SIDE]
    cost = seen_rotations(_mirrored_by_turns(poses), seen)
    drawn = draw_source(len(poses), seed, schedule.deviation)
    found, _costs = optimise_source(prior, cost, drawn, schedule, progress=progress)
    return np.where(hidden[..., None], within_limits(_mirrored_by_turns(found)), poses)


def complete(
    prior: PosePrior,
    pose: Motion,
    hidden: Selection,
    count: int = 5,
    seed: int = 0,
    *,
    schedule: FlowSchedule = COMPLETION,
    progress: Progress = silent,
) -> list[Motion]:
    """`count` completions of a motion of one frame. Rotations that are NaN count as hidden."""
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
        found = completed_poses(prior, poses, masks, seed, schedule, progress)
    placed = interpolated(pose, gaps(pose), ~np.isfinite(pose.root).all(1))
    return [
        replace(placed, rotations=np.vstack([placed.rotations[0, :1], one])[None], contacts=None)
        for one in found
    ]
