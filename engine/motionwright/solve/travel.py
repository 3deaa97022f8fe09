"""Getting the body to its pins along the floor: a miss there is made up over the whole way, not in a lunge."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.easing import EXACT, smoothest
from ..body.motion import Motion
from ..body.skeleton import LINEAGE
from ..pins.goals import Goals

TOP_SPEED = 7.0
"""Metres a second. Pins that ask for more are approached at this speed, and reported as missed."""
_PACE_CHANGE_SECONDS, _EVEN_STRETCH = 0.2, 0.03
_LIMB_REACH, _LIMB_EASE = 1.0, 0.3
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
    shifts, give = goals.shifts(motion) * (1, 0, 1), _GIVE[goals.joint]
    firmness = (1 + (shifts**2).sum(1) / _LIMB_EASE**2) / give**2
    weights, pulls = np.zeros(len(motion)), np.zeros((len(motion), 3))
    np.add.at(weights, goals.frame, firmness)
    np.add.at(pulls, goals.frame, shifts * firmness[:, None])
    held = (np.arange(len(motion)) == 0) | (False if fixed is None else fixed)
    # In units of the cost of acceleration, which keeps the pace from jumping where a run of pins ends.
    unit = (stretch.max() / (_PACE_CHANGE_SECONDS * motion.fps)) ** 2
    wanted = np.where(held[:, None], 0, pulls / weights.clip(1e-12)[:, None])
    glide = smoothest(
        np.inf, wanted, np.where(held, EXACT, weights * unit), 0 * wanted[1:], unit / stretch**2
    )
    return replace(motion, root=motion.root + glide)


def pulled(motion: Motion, goals: Goals) -> Motion:
    """The root's whole path bent to the goals, whether or not the body is stepping."""
    return travelled(motion, goals, np.full(len(motion) - 1, _EVEN_STRETCH))
