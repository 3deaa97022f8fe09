"""A motion's fingers: chosen by the model, overruled by the ground and by `HandShape`s, and blended into the old."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.easing import freedom
from ..body.motion import HAND_SHAPE, HandPoses, Motion
from ..solve.scene import LEVEL_GROUND, Scene
from .anatomy import bends_of, poses_of
from .blending import (
    CHANGE_SECONDS,
    GRASPING,
    HandBends,
    Track,
    bends_along,
    easing_in,
    taking_over,
    widened,
    with_openings,
)
from .choosing import Activity, chosen_track
from .hand_shape import FLAT, NO_FINGERS, SHAPES, HandShape
from .ownership import posed_by_others
from .support import palms_on_ground

_STILL_RADIANS = np.radians(0.5)
"""Fingers that move by less than this are held in a pose."""


@dataclass(frozen=True)
class HandPlan:
    """All that bears on a clip's fingers, besides its motion."""

    activities: Sequence[Activity]
    shapes: Sequence[HandShape] = ()
    scene: Scene = LEVEL_GROUND
    seed: int = 0

    @property
    def wanted(self) -> Bool[np.ndarray, " 2"]:
        """Which hands are to have fingers."""
        wanted = np.ones(2, bool)
        for told in self.shapes:
            wanted[told.sides] = told.shape != NO_FINGERS
        return wanted


def _with_told(track: Track, shapes: Sequence[HandShape], motion: Motion) -> Track:
    """The track with these shapes on their frames, and on as many around them as the fingers need to get there."""
    result = track.copy()
    frames = np.arange(len(motion))
    told = [shape for shape in shapes if shape.shape != NO_FINGERS]
    stretches = [(frames >= shape.frame) & (shape.until is None or frames <= shape.until) for shape in told]
    # The frames around one shape must not take any of another's own.
    for marked in ([widened(stretch, motion) for stretch in stretches], stretches):
        for shape, stretch in zip(told, marked, strict=True):
            result[np.ix_(stretch, shape.sides)] = SHAPES.index(shape.shape)
    return result


def shape_track(motion: Motion, plan: HandPlan) -> Track:
    """The shape of each hand on each frame."""
    track = chosen_track(motion, plan.activities)
    on_ground = np.stack([widened(frames, motion) for frames in palms_on_ground(motion, plan.scene).T], -1)
    track = np.where(on_ground & ~np.isin(track, GRASPING), FLAT, track)
    with_grasps = _with_told(track, plan.shapes, motion)
    return _with_told(with_openings(with_grasps, motion), plan.shapes, motion)


def _new_bends(motion: Motion, plan: HandPlan) -> HandBends:
    return bends_along(shape_track(motion, plan), motion, plan.seed)


def _replaced(motion: Motion, new: HandPoses, where: Bool[np.ndarray, "*frames 2"]) -> Motion:
    """The motion with the new fingers in these places, and exactly its own in all others."""
    if not where.any():
        return motion
    old = np.full(HAND_SHAPE, np.nan) if motion.hands is None else motion.hands
    return replace(motion, hands=np.where(where[..., None, None, None], new, old))


def with_fingers(motion: Motion, plan: HandPlan) -> Motion:
    """The motion with new fingers throughout."""
    if not plan.wanted.any():
        return motion
    return _replaced(motion, poses_of(_new_bends(motion, plan)), plan.wanted)


def with_fingers_after(
    motion: Motion, plan: HandPlan, before: HandPoses, resting: HandPoses | None
) -> Motion:
    """The motion with fingers that go on from those `before` it. A pose that somebody set and held there stays."""
    last = before[-1:]
    blend = taking_over(bends_of(last), _new_bends(motion, plan), easing_in(motion))
    has_moved = np.linalg.norm(quaternions.difference(before, last), axis=-1) > _STILL_RADIANS
    is_held = posed_by_others(last, resting) & ~has_moved.any((0, 2, 3))
    holding = replace(motion, hands=last.repeat(len(motion), axis=0))
    return _replaced(holding, poses_of(blend), plan.wanted & ~is_held)


def with_fingers_again(
    motion: Motion, plan: HandPlan, where: Bool[np.ndarray, "frames 2"], resting: HandPoses | None
) -> Motion:
    """The motion with new fingers in these places, eased into its own. A hand that somebody posed there stays."""
    assert motion.hands is not None
    is_free = plan.wanted & ~posed_by_others(motion.hands[where.any(1)], resting)
    where = where & is_free
    if not where.any():
        return motion
    cycles = 1 if motion.stride is None else 3
    own_cycle = slice(cycles // 2 * len(motion), (cycles // 2 + 1) * len(motion))
    share = freedom(np.tile(~where, (cycles, 1)), CHANGE_SECONDS * motion.fps)[own_cycle]
    blend = taking_over(bends_of(motion.hands), _new_bends(motion, plan), share)
    return _replaced(motion, poses_of(blend), where)
