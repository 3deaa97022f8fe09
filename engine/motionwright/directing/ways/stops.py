"""`Stop`: a run of frames on which the goals say where on the floor the body is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ...body import quaternions
from ...body.easing import runs
from ...body.skeleton import ELBOWS, HEAD, WRISTS, XZ
from ...pins.goals import Goals
from ...sets.tracks import Places
from ...sets.walk_map import Target
from ..acting.script import HINT
from ..paths import Route

_ARMS_REACH_METRES = 0.45
"""How far from a pinned hand or head the body stands."""
_BESIDE_A_WAYPOINT_SECONDS = 0.75
"""A limb that is pinned this near to a pinned pelvis does not decide where the body goes."""


@dataclass(frozen=True, eq=False)
class Stop:
    frames: range
    places: Places
    """Of the pinned point, on each of the frames."""
    target: Target
    """What to go to for the first of them."""
    heading: float | None
    """On the first frame, if it is pinned. Likewise on the last."""
    last_heading: float | None
    name: str
    curve: Route | None = None
    """The curve that leads to it, if it is the end of one."""


def _heading_at(goals: Goals, frame: int) -> float | None:
    rotations = goals.rotation[(goals.frame == frame) & goals.fixes_heading]
    return float(quaternions.heading(rotations[-1])) if len(rotations) else None


def _name_at(goals: Goals, label: str, frame: int) -> str:
    """What to call a stop. One that only steers the model is called after the next pin that the user knows."""
    known = goals[(goals.label != HINT) & (goals.frame >= frame)]
    return str(known.label[known.frame.argmin()] if label == HINT and len(known) else label).rstrip(",")


def within_curves(goals: Goals, curves: Sequence[Route]) -> Bool[np.ndarray, " n"]:
    """The rows that lie between the two ends of one of the curves."""
    is_within = np.zeros(len(goals), bool)
    for curve in curves:
        is_within |= (goals.frame > curve.start) & (goals.frame < (curve.end or 0))
    return is_within


def _deciding_rows(goals: Goals, curves: Sequence[Route], frames: int, fps: float) -> Goals:
    """One placed goal for each frame that has any, in order: the pelvis's if it has one."""
    placed = goals[goals.fixes_xz & ~within_curves(goals, curves)]
    has_pelvis = np.zeros(frames, bool)
    has_pelvis[placed.frame[placed.on_pelvis]] = True
    is_led = ndimage.maximum_filter1d(has_pelvis, 2 * round(_BESIDE_A_WAYPOINT_SECONDS * fps) + 1)
    placed = placed[placed.on_pelvis | ~is_led[placed.frame]]
    placed = placed[np.lexsort((placed.joint, placed.frame))]
    return placed[np.unique(placed.frame, return_index=True)[1]]


def _target(goal: Goals) -> Target:
    reach = _ARMS_REACH_METRES if goal.joint[0] in (*WRISTS, *ELBOWS, HEAD) else 0.0
    point: Float[np.ndarray, " 3"] = goal.position[0]
    return Target(point, aloft=bool(goal.fixes_height[0]), reach=reach)


def stops_of(goals: Goals, curves: Sequence[Route], frames: int, fps: float) -> list[Stop]:
    """The stops in order. The curves' frames are those of the goals, and all have ends."""
    deciding = _deciding_rows(goals, curves, frames, fps)
    is_placed = np.zeros(frames, bool)
    is_placed[deciding.frame] = True
    curve_ending_at = {curve.end: curve for curve in curves}
    stops = []
    for run in runs(is_placed):
        rows = deciding[slice(*deciding.frame.searchsorted([run.start, run.stop]))]
        stop = Stop(
            frames=range(run.start, run.stop),
            places=rows.position[:, XZ],
            target=_target(rows[:1]),
            heading=_heading_at(goals, run.start),
            last_heading=_heading_at(goals, run.stop - 1),
            name=_name_at(goals, rows.label[0], run.start),
            curve=curve_ending_at.get(run.start),
        )
        stops.append(stop)
    return stops
