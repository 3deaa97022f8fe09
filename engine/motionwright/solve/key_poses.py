"""Goals that need no iteration: a joint whose own and parent's rotations are both pinned has only one answer."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.easing import EXACT, eased_onto, smoothest
from ..body.jacobian import ROOT_SHIFT
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..pins.goals import Goals

EASE_SECONDS = 0.15
"""The time constant with which a set rotation fades into the frames around it."""


class Keyed(NamedTuple):
    motion: Motion
    """Eased through the rotations and roots that were set."""
    remaining: Goals
    fixed: Bool[np.ndarray, "frames joints+1"]
    """The local rotations that were set and, in the last column, the root's position."""


def _with_root_on(motion: Motion, goals: Goals) -> Motion:
    """The motion with its root eased onto these goals of the pelvis, an axis at a time."""
    shifts = np.zeros((3, len(motion), 1))
    weights = np.zeros((3, len(motion)))
    shifts[:, goals.frame, 0] = goals.shifts(motion).T
    weights[:, goals.frame] = EXACT * goals.position_axes.T
    return replace(motion, root=motion.root + smoothest(EASE_SECONDS * motion.fps, shifts, weights)[..., 0].T)


def set_key_poses(motion: Motion, goals: Goals) -> Keyed:
    skeleton = motion.skeleton
    turns = goals[goals.fixes_rotation]
    is_turned = np.zeros((len(motion), len(skeleton)), bool)
    is_turned[turns.frame, turns.joint] = True
    is_set = is_turned & is_turned[:, skeleton.parent_or_self]
    fixed = np.column_stack([is_set, np.zeros(len(motion), bool)])
    if not is_set.any():
        return Keyed(motion, goals, fixed)

    wanted = np.tile(quaternions.IDENTITY, (*is_set.shape, 1))
    wanted[turns.frame, turns.joint] = turns.rotation
    keyed_frames = is_set.any(1)
    wanted[keyed_frames] = local_rotations(wanted[keyed_frames], skeleton)
    rotations = eased_onto(motion.rotations, wanted, is_set, EASE_SECONDS * motion.fps)

    # With both legs set, the feet follow from the root, so it must be in place before they are planted.
    legs_are_set = is_set[:, skeleton.hips + skeleton.knees].all(1)
    places_root = goals.on_pelvis & goals.position_axes.any(1) & legs_are_set[goals.frame]
    motion = _with_root_on(replace(motion, rotations=rotations), goals[places_root])
    fixed[goals.frame[places_root], ROOT_SHIFT] = True

    unmet = replace(
        goals,
        position_axes=goals.position_axes & ~places_root[:, None],
        rotation_axes=goals.rotation_axes & ~is_set[goals.frame, goals.joint, None],
    )
    return Keyed(motion, unmet[unmet.position_axes.any(1) | unmet.rotation_axes.any(1)], fixed)
