"""Goals that need no iteration: a joint whose own and parent's rotations are both pinned has only one answer."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.easing import EXACT, eased_onto, smoothest
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import HIPS, KNEES, PARENTS
from ..pins.goals import Goals

EASE_SECONDS = 0.15
ROOT_SHIFT = 22
"""The column, after the 22 rotations, that stands for the root's position in masks of what is fixed."""


def posed(motion: Motion, goals: Goals) -> tuple[Motion, Goals, Bool[np.ndarray, "frames 23"]]:
    """The motion eased through those goals, the goals that remain, and what is now fixed at each frame."""
    turned, world = np.zeros((len(motion), 22), bool), np.tile(quaternions.IDENTITY, (len(motion), 22, 1))
    whole = goals.rotation_axes.all(1)
    turned[goals.frame[whole], goals.joint[whole]] = True
    world[goals.frame[whole], goals.joint[whole]] = goals.rotation[whole]
    settled = turned & turned[:, [0, *PARENTS[1:]]]
    fixed = np.column_stack([settled, np.zeros(len(motion), bool)])
    if not settled.any():
        return motion, goals, fixed

    ease, keyed = EASE_SECONDS * motion.fps, settled.any(1)
    world[keyed] = local_rotations(world[keyed])
    motion = replace(motion, rotations=eased_onto(motion.rotations, world, settled, ease))

    # With both legs posed, the feet follow from the root, so it must be in place before they are planted.
    placing = (goals.joint == 0) & goals.position_axes.any(1) & settled[:, HIPS + KNEES].all(1)[goals.frame]
    places = goals[placing]
    shifts, weights = np.zeros((3, len(motion), 1)), np.zeros((3, len(motion)))
    shifts[:, places.frame, 0] = places.shifts(motion).T
    weights[:, places.frame] = EXACT * places.position_axes.T
    fixed[places.frame, ROOT_SHIFT] = True
    motion = replace(motion, root=motion.root + smoothest(ease, shifts, weights)[..., 0].T)

    left = replace(
        goals,
        position_axes=goals.position_axes & ~placing[:, None],
        rotation_axes=goals.rotation_axes & ~settled[goals.frame, goals.joint, None],
    )
    return motion, left[left.position_axes.any(1) | left.rotation_axes.any(1)], fixed
