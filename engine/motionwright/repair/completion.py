"""D-Flow's completion: the hidden joints of a batch of poses, from those that are seen."""

import numpy as np
import torch
from jaxtyping import Bool, Float

from ..body import quaternions
from ..progress import Progress, silent
from .costs import seen_rotations, tensor
from .dflow import optimise_source
from .masks import within_limits
from .mirror import OTHER_SIDE, mirrored_pose
from .prior import PosePrior, draw_source
from .schedules import COMPLETION, FlowSchedule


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
