"""Completing a pose: several plausible rotations for its hidden joints, with the others left as they are."""

from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.proportions import with_proportions
from ..body.skeleton import LINEAGE, OFFSETS, PELVIS
from ..errors import InputError
from ..progress import Progress, silent
from ..seeds import seed_range
from .costs import seen_rotations
from .dflow import optimise_source
from .free_roots import as_tensor
from .interpolation import interpolated
from .masks import Mask, Selection, as_mask, below_pelvis, check_human, within_limits
from .mirror import POSE_MIRROR, mirrored_pelvis, mirrored_pose
from .prior import PelvisStates, PosePrior, draw_source, pelvis_state
from .schedules import COMPLETION, FlowSchedule

_MAX_VARIETY = 4
"""With the default schedule, twice the deviation that the flow was trained from."""
_HIGHEST_PELVIS = 1.06
"""Metres, on tiptoe. A body that is higher may be jumping, or standing on something."""
_DEEPEST_JOINT = -0.1
"""Metres. With a seen joint lower than this, the floor is not at zero."""


def _pelvis_states(poses: Motion, hidden: Mask) -> PelvisStates:
    """Each pelvis's tilt, and its height if the pose can be on a floor at zero."""
    default_body = with_proportions(poses, OFFSETS)
    heights = default_body.root[:, 1]
    is_placed = ~(hidden @ LINEAGE.T)
    is_sunk = (is_placed & (default_body.positions[..., 1] < _DEEPEST_JOINT)).any(1)
    is_on_floor = (heights > 0) & (heights < _HIGHEST_PELVIS) & ~is_sunk
    states = pelvis_state(np.where(is_on_floor, heights, np.nan), poses.rotations[:, PELVIS])
    return torch.tensor(states, dtype=torch.float32)


def completed_poses(
    prior: PosePrior,
    poses: Motion,
    hidden: Mask,
    seed: int,
    spreads: Float[np.ndarray, " frames"],
    schedule: FlowSchedule = COMPLETION,
    progress: Progress = silent,
) -> Motion:
    """One hypothesis for each frame: halfway between D-Flow's answers to it and to its mirror image.

    `spreads` scales each frame's source, and zero gives the likeliest answer. The pelvis is kept.
    """
    given = poses.rotations[:, 1:]
    seen = ~hidden[:, 1:]
    cost = seen_rotations(np.vstack([given, mirrored_pose(given)]), np.vstack([seen, seen[:, POSE_MIRROR]]))
    drawn = draw_source(len(poses), seed, schedule.deviation * as_tensor(spreads)[:, None, None])
    pelvis = _pelvis_states(poses, hidden)
    both_pelvises = torch.cat([pelvis, mirrored_pelvis(pelvis)])
    both_drawn = torch.cat([drawn, mirrored_pose(drawn)])
    found = optimise_source(
        prior, cost, both_drawn, schedule, pelvis=lambda: both_pelvises, progress=progress
    )

    plain, other = np.split(found.poses, 2)
    halfway = within_limits(quaternions.slerp(plain, mirrored_pose(other), 0.5))
    rotations = below_pelvis(poses.rotations, np.where(seen[..., None], given, halfway))
    return replace(poses, rotations=rotations, contacts=None)


def _hidden_joints(pose: Motion, hidden: Selection) -> Bool[np.ndarray, " joints"]:
    if len(pose) != 1:
        raise InputError(f"A pose is one frame, not {len(pose)}. Use repair for a clip.")
    (mask,) = as_mask(hidden, 1) | pose.lost_rotations
    mask[PELVIS] = False
    if not mask.any():
        raise InputError("No joint below the pelvis is hidden, so there is nothing to complete.")
    return mask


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
    """`count` completions of a motion of one frame: the likeliest first, then ever less likely, as `variety` says.

    Rotations that are NaN count as hidden.
    """
    if not 0 <= variety <= _MAX_VARIETY:
        raise InputError(f"The variety must be between 0 and {_MAX_VARIETY}, not {variety}.")
    seed_range(seed, count)
    check_human(pose)
    masks = np.tile(_hidden_joints(pose, hidden), (count, 1))
    copies = interpolated(pose, pose.lost_rotations, pose.lost_root)[np.zeros(count, int)]
    if masks[:, 1:].all():
        samples = within_limits(prior.sample(count, seed, pelvis=_pelvis_states(copies, masks)))
        completed = replace(copies, rotations=below_pelvis(copies.rotations, samples), contacts=None)
    else:
        spreads = variety * np.linspace(0, 1, count)
        completed = completed_poses(prior, copies, masks, seed, spreads, schedule, progress)
    return [completed[row : row + 1] for row in range(count)]
