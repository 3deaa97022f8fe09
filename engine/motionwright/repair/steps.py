"""How far each joint turns and the root moves from one frame to the next. Detection reads little else."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import runs
from ..body.jacobian import ROOT_SHIFT
from ..body.motion import Motion

Steps = Float[np.ndarray, "steps joints+1 3"]
"""Radians: a rotation vector for each joint, in its parent's axes, then the root's travel."""

RADIANS_PER_METRE = 3.0
"""What the root's travel counts as. A bone of a third of a metre moves its end as far."""
_STILL_RADIANS_A_SECOND = 1e-3
"""Slower than this is dead still, which no tracker measures on a living body."""
_USUAL_SOURCE_FPS = 30
"""Most takes and keyed clips are made at about this rate, whatever they are played at."""
_SMALLEST_CHANGE_OF_POSE = 0.02
"""Radians. A file's last digit makes smaller steps out of slow motion."""
_FEWEST_CHANGES_OF_POSE = 3
"""A fault makes two: away and back."""


def step_between(a: Motion, b: Motion) -> Float[np.ndarray, "frames joints+1 3"]:
    """The step that `apply_step` needs to take `a` to `b`. The root's shift is in metres."""
    turns = quaternions.difference(a.rotations, b.rotations)
    return np.concatenate([turns, (b.root - a.root)[:, None]], 1)


def steps_of(motion: Motion) -> Steps:
    """The step from each frame to the next."""
    turns = quaternions.difference(motion.rotations[:-1], motion.rotations[1:])
    travel = RADIANS_PER_METRE * np.diff(motion.root, axis=0)
    return np.concatenate([turns, travel[:, None]], 1)


def sizes(vectors: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b"]:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def dead_still(steps: Float[np.ndarray, "*b 3"], fps: float) -> Bool[np.ndarray, "*b"]:
    return sizes(steps) < _STILL_RADIANS_A_SECOND / fps


def blur_frames(fps: float) -> int:
    """The frames over which resampling to this rate may have spread what happened in one."""
    return max(1, round(fps / _USUAL_SOURCE_FPS))


def stepped_keys(steps: Steps, fps: float) -> Bool[np.ndarray, "steps joints+1"]:
    """The steps that are changes of pose in stepped blocking: out of a dead hold, and straight into another.

    One such change in one joint could be a fault, so several joints must make it at once, and either the whole
    body holds around it, or the clip has more of them.
    """
    moving = ~dead_still(steps, fps)
    snaps = _only_short_runs(moving, blur_frames(fps) + 1) & (sizes(steps) > _SMALLEST_CHANGE_OF_POSE)
    changes_of_pose = snaps.sum(1) >= 2
    if len(runs(changes_of_pose)) >= _FEWEST_CHANGES_OF_POSE:
        return snaps
    between_holds = _only_short_runs(moving[:, :ROOT_SHIFT].any(1, keepdims=True), blur_frames(fps) + 1)
    return snaps & between_holds & changes_of_pose[:, None]


def _only_short_runs(flags: Bool[np.ndarray, "steps n"], longest: int) -> Bool[np.ndarray, "steps n"]:
    return flags & ~ndimage.binary_opening(flags, np.ones((longest + 1, 1), bool))
