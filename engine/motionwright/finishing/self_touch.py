"""The wish that a hand rest where it is meant to on its own body. It is soft: pins and clearance come first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.volumes import Balls
from ..solve.conditions.condition import Limit, Status
from ..solve.extras import Outset
from ..solve.own_body import arm_chains, near_goals
from ..solve.rows import NO_ROWS, Rows, Term
from ..solve.spans import spans_of

_CLOSE_ENOUGH_METRES = 0.02
"""A hand that is this near to its place is seen to be on it."""
_LEAST_DAMPING = 7e-2
"""Softer than the clearance, so that a touch cannot pull an arm into the body."""
_MISS_DAMPING = 3.0
"""Times the squared miss. An arm that is too short to reach only leans that way."""
_LEAST_CERTAINTY = 0.2
"""A touch that is less sure is not worth its rows."""


@dataclass(frozen=True, eq=False)
class Touch:
    """One of a hand's balls on one part of the same body."""

    ball: int
    joint: int
    """That of the part."""
    frames: slice
    places: Float[np.ndarray, "n 3"]
    """Of the ball's centre in the joint's frame, on each of those frames."""
    certainty: Float[np.ndarray, " n"]
    """From 0 to 1."""


class SelfTouch(Limit):
    def __init__(self, touches: Sequence[Touch], balls: Balls, outset: Outset) -> None:
        self.actor = outset.actor
        skeleton = outset.motion.skeleton
        shape = (outset.clip_frames.max() + 1, len(skeleton.wrists))
        certainty = np.zeros(shape)
        ball = np.zeros(shape, int)
        joint = np.zeros(shape, int)
        places = np.zeros((*shape, 3))
        for touch in touches:
            where = touch.frames, balls.sides[touch.ball]
            certainty[where] = touch.certainty
            ball[where] = touch.ball
            joint[where] = touch.joint
            places[where] = touch.places

        is_directed = near_goals(outset.motion, outset.goals) | outset.fixed[:, : len(skeleton)]
        is_free = ~(is_directed[:, skeleton.wrists] | is_directed[:, skeleton.elbows])
        certainty = certainty[outset.clip_frames] * is_free
        spans = spans_of(outset.clip_frames, outset.motion.fps)
        span, side = np.nonzero(certainty[spans].max(1) > _LEAST_CERTAINTY)
        self._frames = spans[span, certainty[spans][span, :, side].argmax(1)]
        self._certainty = certainty[self._frames, side]
        rows = outset.clip_frames[self._frames], side
        self._wrists = balls.joints[ball[rows]]
        self._offsets = balls.offsets[ball[rows]]
        self._joints = joint[rows]
        self._places = places[rows]

    def update(self, multipliers: Float[np.ndarray, " n"]) -> None:
        """Its rows pull as well as push, so none leaves."""

    def _points(self, motion: Motion, joints: np.ndarray, offsets: np.ndarray) -> Float[np.ndarray, "n 3"]:
        turned = quaternions.rotate(motion.world_rotations[self._frames, joints], offsets)
        return motion.positions[self._frames, joints] + turned

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """Three rows for each touching hand and span."""
        if not len(self._frames):
            return NO_ROWS, Status.MET
        motion = motions[self.actor]
        hands = self._points(motion, self._wrists, self._offsets)
        places = self._points(motion, self._joints, self._places)
        misses = np.linalg.norm(places - hands, axis=1)
        chains = arm_chains(motion.skeleton)
        axes = np.tile(np.eye(3), (len(hands), 1))
        terms = (
            Term(self.actor, chains[self._wrists].repeat(3, 0), hands.repeat(3, 0), along=axes),
            Term(self.actor, chains[self._joints].repeat(3, 0), places.repeat(3, 0), along=-axes),
        )
        damping = (_MISS_DAMPING * misses**2 + _LEAST_DAMPING) / self._certainty**2
        rows = Rows(self._frames.repeat(3), terms, (places - hands).ravel(), damping.repeat(3))
        return rows, Status.CLOSE if (misses * self._certainty > _CLOSE_ENOUGH_METRES).any() else Status.MET
