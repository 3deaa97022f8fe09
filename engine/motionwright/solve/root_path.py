"""Carrying and turning the whole body to its goals, so that a miss is made up over the way and not in a lunge."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.easing import EXACT, smoothest
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, XZ, Skeleton
from ..pins.goals import Goals

_PACE_CHANGE_SECONDS = 0.2
"""The time over which the added pace may change."""
_EVEN_STRETCH_METRES = 0.03
"""How readily each frame's step stretches when all stretch alike."""
_STRETCH_BY_PACE = 0.1
"""How readily a second of travel stretches, as a share of its length."""
_CREEPING_PACE = 0.01
"""Metres a second added to every pace, so that a body that stands can still be moved a little."""
_PELVIS_SLACK_METRES = 0.01
_WRIST_SLACK_METRES = 0.22
"""The further miss that a joint at the end of the longest chain takes up without the root."""
_SLACK_GROWTH = 1.5
"""The power of its depth in the skeleton by which a joint's slack grows: the spine has little, the arm much."""
_EASY_REACH_METRES = 0.3
"""A miss longer than this pulls on the root harder than in proportion."""
_TURNING_SECONDS = 0.4
"""The time constant of a turn to a pinned heading."""


def _slack(skeleton: Skeleton) -> Float[np.ndarray, " joints"]:
    """The miss, in metres, that each joint takes up easily without the root."""
    depth = skeleton.lineage.sum(1) - 1
    return _PELVIS_SLACK_METRES + _WRIST_SLACK_METRES * (depth / depth.max()) ** _SLACK_GROWTH


def _with_stretched_steps(
    motion: Motion,
    goals: Goals,
    stretch: Float[np.ndarray, " frames-1"],
    fixed: Bool[np.ndarray, " frames"] | bool = False,
) -> Motion:
    """The motion with the root's steps lengthened or turned towards the goals.

    `stretch` is how readily each step gives, in metres. The first frame stays, as do the `fixed` ones.
    """
    goals = goals[goals.fixes_x_or_z]
    if not len(goals) or len(motion) < 2:
        return motion
    shifts = goals.shifts(motion) * HORIZONTAL
    firmness = (1 + (shifts**2).sum(1) / _EASY_REACH_METRES**2) / _slack(motion.skeleton)[goals.joint] ** 2

    # Each frame wants the mean of its goals' shifts, weighted by how firm they are.
    weights = np.zeros(len(motion))
    wanted = np.zeros((len(motion), 3))
    np.add.at(weights, goals.frame, firmness)
    np.add.at(wanted, goals.frame, shifts * firmness[:, None])
    wanted[goals.frame] /= weights[goals.frame, None]
    stays = (np.arange(len(motion)) == 0) | fixed
    wanted[stays] = 0

    # `smoothest` charges 1 for acceleration. In those units the pace does not jump where a run of pins ends.
    unit = (stretch.max() / (_PACE_CHANGE_SECONDS * motion.fps)) ** 2
    weights = np.where(stays, EXACT, weights * unit)
    glide = smoothest(np.inf, wanted, weights, np.zeros_like(wanted[1:]), unit / stretch**2)
    return replace(motion, root=motion.root + glide)


def stretch_strides(motion: Motion, goals: Goals, fixed: Bool[np.ndarray, " frames"]) -> Motion:
    """The motion with only the strides that it already takes stretched: someone who stands leans instead."""
    pace = np.linalg.norm(np.diff(motion.root[:, XZ], axis=0), axis=1) * motion.fps
    # The steps' errors add up as a random walk, hence the root of the rate.
    stretch = _STRETCH_BY_PACE * (pace + _CREEPING_PACE) / motion.fps**0.5
    return _with_stretched_steps(motion, goals, stretch, fixed)


def bend_root_path(motion: Motion, goals: Goals) -> Motion:
    """The motion with the root's whole path bent to the goals, whether or not the body is stepping."""
    return _with_stretched_steps(motion, goals, np.full(len(motion) - 1, _EVEN_STRETCH_METRES))


def turn_to_headings(motion: Motion, goals: Goals) -> Motion:
    """The body turned about its root to its pinned headings. The first frame stays unless it is pinned."""
    goals = goals[goals.fixes_heading]
    if goals.fixes_rotation.all():
        return motion
    goals = goals[np.argsort(goals.frame, kind="stable")]
    misses = quaternions.heading(goals.rotation) - motion.headings[goals.frame]
    turns = np.zeros((len(motion), 1))
    turns[goals.frame, 0] = np.unwrap(np.r_[0, misses])[1:]
    weights = np.zeros(len(motion))
    weights[[0, *goals.frame]] = EXACT
    return motion.turned_about_root(smoothest(_TURNING_SECONDS * motion.fps, turns, weights)[:, 0])
