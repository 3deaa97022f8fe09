"""Completing a pose: several plausible rotations for its hidden joints, with the others left as they are."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.skeleton import HIPS, KNEES
from ..errors import InputError
from ..progress import Progress, silent
from ..seeds import seed_range
from .completion import completed_poses
from .interpolation import interpolated
from .masks import Selection, as_mask, within_limits
from .models import Models
from .schedules import COMPLETION, FlowSchedule

_MAX_VARIETY, _MODEL_SHARE, _PELVIS_HEIGHTS = 4, 0.45, (0.05, 1.6)


def with_second_opinion(
    engine: Models,
    pose: Motion,
    hidden: Bool[np.ndarray, " 22"],
    found: Float[np.ndarray, "count 21 4"],
    seed: int,
) -> Float[np.ndarray, "count 21 4"]:
    """Legs depend on the pelvis's height and tilt, which `direct` sees and the prior does not. Arms gain nothing."""
    opened, _lift = grounded(replace(pose.opened(hidden), contacts=None))
    if not (hidden[HIPS + KNEES].any() and _PELVIS_HEIGHTS[0] < opened.root[0, 1] < _PELVIS_HEIGHTS[1]):
        return found
    guess = engine.inpaint(opened, hidden[None], "", [seed], silent, temperature=0.1)[0].rotations[0, 1:]
    return within_limits(quaternions.turned(found, _MODEL_SHARE * quaternions.difference(found[0], guess)))


def complete(
    engine: Models,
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
    mask = (as_mask(hidden, 1) | pose.lost_rotations)[0] & (np.arange(22) > 0)
    if not mask.any():
        raise InputError("No joint below the pelvis is hidden, so there is nothing to complete.")
    pose = interpolated(pose, pose.lost_rotations, pose.lost_root)
    if mask[1:].all():
        found = within_limits(engine.pose_prior.sample(count, seed))
    else:
        poses, masks = pose.rotations[:, 1:].repeat(count, 0), np.tile(mask[1:], (count, 1))
        boldness = variety * np.linspace(0, 1, count)
        found = completed_poses(engine.pose_prior, poses, masks, seed, boldness, schedule, progress)
        found = with_second_opinion(engine, pose, mask, found, seed)
    rotations = np.where(mask[:, None], np.pad(found, ((0, 0), (1, 0), (0, 0))), pose.rotations)
    return [replace(pose, rotations=one[None], contacts=None) for one in rotations]
