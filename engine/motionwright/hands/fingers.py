"""A motion's fingers: chosen by the model, overruled by the ground and by `HandShape`s, and blended into the old."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.motion import HAND_SHAPE, HandPoses, Motion
from ..body.skeleton import SIDES
from ..pins.pin import KeyPose
from ..solve.scene import LEVEL_GROUND, Scene
from .anatomy import bends_of, poses_of
from .blending import (
    GRASPING,
    HandBends,
    Track,
    bends_along,
    easing_from,
    easing_in,
    taking_over,
    through_poses,
    widened,
    with_openings,
)
from .hand_shape import FLAT, NO_FINGERS, SHAPES, HandShape
from .ownership import at_rest, posed_by_others
from .support import palms_on_ground
from .tracks import Activity, chosen_track

KEPT_NOTE = "The {} hand has fingers of its own, which were kept."

_NOBODY = -1
"""In place of the number of the shape that a frame was told to have."""

_STILL_RADIANS = np.radians(0.5)
"""Fingers that move by less than this are held in a pose."""


@dataclass(frozen=True)
class HandPlan:
    """All that bears on a clip's fingers, besides its motion."""

    activities: Sequence[Activity]
    shapes: Sequence[HandShape] = ()
    scene: Scene = LEVEL_GROUND
    seed: int = 0
    key_poses: Sequence[KeyPose] = ()
    resting: HandPoses | None = None
    """The fingers of the rig at rest, if the clip is for one."""

    @property
    def wanted(self) -> Bool[np.ndarray, " 2"]:
        """Which hands are to have fingers."""
        wanted = np.ones(2, bool)
        for told in self.shapes:
            wanted[told.sides] = told.shape != NO_FINGERS
        return wanted

    def notes(self, frames: int) -> list[str]:
        """One for each shape that a clip of this length has no frame of."""
        outside = [told for told in self.shapes if told.frame >= frames or (told.until or 0) < 0]
        return [f"{told.label} lies outside the clip, and was not used." for told in outside]


def _with_told(track: Track, shapes: Sequence[HandShape], motion: Motion) -> Track:
    """The track with these shapes on their frames, and on as many around them as the fingers need to get there."""
    result = track.copy()
    frames = np.arange(len(motion))
    owners = np.full(track.shape, _NOBODY)
    for number, told in enumerate(shapes):
        if told.shape == NO_FINGERS:
            continue
        own = (frames >= told.frame) & (told.until is None or frames <= told.until)
        around = widened(own, motion)
        for side in told.sides:
            # It takes those frames from a shape that it overrules, but not from one that is only beside it.
            may_take = np.isin(owners[:, side], [_NOBODY, *np.unique(owners[own, side])])
            result[around & may_take, side] = SHAPES.index(told.shape)
            owners[own, side] = number
    return result


def shape_track(motion: Motion, plan: HandPlan) -> Track:
    """The shape of each hand on each frame."""
    track = chosen_track(motion, plan.activities)
    on_ground = np.stack([widened(frames, motion) for frames in palms_on_ground(motion, plan.scene).T], -1)
    track = np.where(on_ground & ~np.isin(track, GRASPING), FLAT, track)
    with_grasps = _with_told(track, plan.shapes, motion)
    return _with_told(with_openings(with_grasps, motion), plan.shapes, motion)


def _posed_bends(motion: Motion, plan: HandPlan) -> HandBends:
    """The fingers of the key poses, and NaN elsewhere.

    Fingers that were left at rest give way to the prompt's, except in the pose that the clip starts in.
    """
    has_prompt = any(activity.text for activity in plan.activities)
    posed = np.full((len(motion), *HAND_SHAPE), np.nan)
    for key in plan.key_poses:
        assert key.pose.hands is not None
        has_wrist = key.pose.skeleton.mask(key.joints)[key.pose.skeleton.wrists]
        starts_the_clip = key.frame == 0 and motion.stride is None
        counts = has_wrist & ((starts_the_clip or not has_prompt) | ~at_rest(key.pose.hands, plan.resting))
        posed[key.frame : key.last + 1][counts] = key.pose.hands[counts]
    return bends_of(posed)


def _new_bends(motion: Motion, plan: HandPlan) -> HandBends:
    bends = bends_along(shape_track(motion, plan), motion, plan.seed)
    return through_poses(bends, _posed_bends(motion, plan), motion) if plan.key_poses else bends


def _replaced(motion: Motion, plan: HandPlan, new: HandPoses, where: Bool[np.ndarray, "*frames 2"]) -> Motion:
    """The motion with the new fingers in these places, and exactly its own in all others."""
    motion = motion.with_notes(*plan.notes(len(motion)))
    if not where.any():
        return motion
    old = np.full(HAND_SHAPE, np.nan) if motion.hands is None else motion.hands
    return replace(motion, hands=np.where(where[..., None, None, None], new, old))


def with_fingers(motion: Motion, plan: HandPlan) -> Motion:
    """The motion with new fingers throughout."""
    if not plan.wanted.any():
        return motion
    return _replaced(motion, plan, poses_of(_new_bends(motion, plan)), plan.wanted)


def with_fingers_after(motion: Motion, plan: HandPlan, before: HandPoses) -> Motion:
    """The motion with fingers that go on from those `before` it. A pose that somebody set and held there stays."""
    last = before[-1:]
    blend = taking_over(bends_of(last), _new_bends(motion, plan), easing_in(motion))
    has_moved = np.linalg.norm(quaternions.difference(before, last), axis=-1) > _STILL_RADIANS
    is_held = posed_by_others(last, plan.resting) & ~has_moved.any((0, 2, 3))
    holding = replace(motion, hands=last.repeat(len(motion), axis=0))
    return _replaced(holding, plan, poses_of(blend), plan.wanted & ~is_held)


def with_fingers_again(motion: Motion, plan: HandPlan, where: Bool[np.ndarray, "frames 2"]) -> Motion:
    """The motion with new fingers in these places, eased into its own. A hand that somebody posed there stays."""
    old = motion.hands
    assert old is not None
    is_kept = where.any(0) & posed_by_others(old[where.any(1)], plan.resting)
    motion = motion.with_notes(
        *(KEPT_NOTE.format(SIDES[side]) for side in np.flatnonzero(is_kept & plan.wanted))
    )
    where = where & plan.wanted & ~is_kept
    if not where.any():
        return motion
    blend = taking_over(bends_of(old), _new_bends(motion, plan), easing_from(~where, motion))
    return _replaced(motion, plan, poses_of(blend), where)
