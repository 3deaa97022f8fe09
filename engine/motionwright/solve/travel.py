"""Getting the body to its pins along the floor: a miss there is made up over the whole way, not in a lunge."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import linalg

from ..body.motion import Motion
from ..body.skeleton import LINEAGE
from .goals import Goals

TOP_SPEED = 7.0
"""Metres a second. Pins that ask for more are approached at this speed, and reported as missed."""
_LIMB_REACH = 1.0
_GIVE = 0.01 + 0.22 * (LINEAGE[:, 1:].sum(1) / 7) ** 1.5
"""The miss, in metres, that each joint takes up easily without the root: more, the further out it is."""


def within_top_speed(goals: Goals, fps: float, start: Float[np.ndarray, " 2"]) -> Goals:
    """The goals, with any that are too far from those before them for the time pulled closer."""
    placed = goals[goals.on_floor]
    placed = placed[np.lexsort((placed.joint, placed.frame))]
    frames, rows = np.unique(placed.frame, return_index=True)
    places, slack = placed.position[rows][:, ::2], _LIMB_REACH * (placed.joint[rows] > 0)
    origin = places[0] if len(frames) and frames[0] == 0 and not slack[0] else start
    allowed = TOP_SPEED * np.diff(frames, prepend=0) / fps + slack + np.r_[0, slack][:-1] + 0.3
    if (np.linalg.norm(np.diff(places, axis=0, prepend=origin[None]), axis=1) <= allowed).all():
        return goals
    pulls = np.zeros((goals.frame.max() + 1, 3))
    for frame, place, limit in zip(frames, places, allowed, strict=True):
        origin = origin + (place - origin) * limit / max(float(np.linalg.norm(place - origin)), limit)
        pulls[frame, ::2] = origin - place
    return replace(goals, position=goals.position + pulls[goals.frame] * goals.on_floor[:, None])


def travelled(
    motion: Motion, goals: Goals, stretch: Float[np.ndarray, " frames-1"], fixed: np.ndarray | None = None
) -> Motion:
    """The root's steps lengthened or turned towards the pins. `stretch` is how readily each gives, in metres.

    The first frame stays where it is, as do the `fixed` ones.
    """
    goals = goals[goals.position_axes[:, ::2].any(1)]
    if not len(goals) or len(motion) < 2:
        return motion
    weights, links = _GIVE[goals.joint] ** -2, stretch**-2.0
    bands, rhs = np.zeros((2, len(motion))), np.zeros((len(motion), 3))
    np.add.at(bands[0], goals.frame, weights)
    np.add.at(rhs, goals.frame, goals.shifts(motion) * weights[:, None] * (1, 0, 1))
    bands[0] += np.r_[1e12, links] + np.r_[links, 0] + (0 if fixed is None else 1e12 * fixed)
    bands[1, :-1] = -links
    return replace(motion, root=motion.root + linalg.solveh_banded(bands, rhs, lower=True))
