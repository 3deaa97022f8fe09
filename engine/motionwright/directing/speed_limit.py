"""Pins that ask for more than a sprint are approached at a sprint, and reported as missed."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.skeleton import XZ
from ..pins.goals import Goals

TOP_SPEED = 7.0
"""Metres a second."""
_LIMB_REACH_METRES = 1.0
"""How far from the pelvis a pin on any other joint may lie."""
_LUNGE_METRES = 0.3
"""What a body covers in no time at all, so that close pins on neighbouring frames are left alone."""


def within_top_speed(goals: Goals, fps: float, start: Float[np.ndarray, " 2"]) -> Goals:
    """The goals, with any that are too far from those before them for the time pulled closer.

    `start` is the body's x and z at frame 0, unless a goal says otherwise.
    """
    placed = goals[goals.fixes_xz]
    if not len(placed):
        return goals
    # Each frame is judged by one goal: the pelvis's, if it has one.
    placed = placed[np.lexsort((placed.joint, placed.frame))]
    frames, first_rows = np.unique(placed.frame, return_index=True)
    placed = placed[first_rows]
    places = placed.position[:, XZ]
    if frames[0] == 0 and placed.on_pelvis[0]:
        start = places[0]

    reach = np.where(placed.on_pelvis, 0, _LIMB_REACH_METRES)
    reach_before = np.r_[0, reach[:-1]]
    allowed = TOP_SPEED * np.diff(frames, prepend=0) / fps + reach + reach_before + _LUNGE_METRES
    if (np.linalg.norm(np.diff(places, axis=0, prepend=start[None]), axis=1) <= allowed).all():
        return goals

    pulls = np.zeros((goals.frame.max() + 1, 3))
    reached = start
    for frame, place, limit in zip(frames, places, allowed, strict=True):
        way = place - reached
        reached = reached + way * limit / max(float(np.linalg.norm(way)), limit)
        pulls[frame, XZ] = reached - place
    return replace(goals, position=goals.position + pulls[goals.frame] * goals.fixes_xz[:, None])
