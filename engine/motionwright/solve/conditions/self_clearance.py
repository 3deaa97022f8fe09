"""The limit that keeps a body's arms out of its trunk, its head, its legs and each other. Only the arms give way."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from ...body.motion import Motion
from ..own_body import OwnBody, arm_chains
from ..rows import NO_ROWS, Rows, Term
from ..spans import Spans
from .condition import Limit, Status

_SLACK_METRES = 0.006
"""Skin gives by this much, and allowing it saves steps."""
_AIMED_GAP_METRES = 0.009
"""A row aims this far clear, so that the frames between two rows are clear too."""
WATCHED_METRES = 0.08
"""An active row whose ball has gone further clear than this leaves at once."""
_LEAST_DAMPING = 3e-2
"""Soft enough that an arm comes to the body and leaves it without a jolt."""
_DEPTH_DAMPING = 0.3
"""Times the squared depth. Deep inside a hull, the nearest way out is less surely the right one."""


class Clearance(Limit):
    """Balls against hulls. A subclass says which, and who gives way."""

    def __init__(self, spans: Spans, ball_count: int) -> None:
        self._spans = spans
        self.active = np.zeros((len(spans), ball_count), bool)

    @property
    def watched(self) -> float:
        """The gap within which depths must be known."""
        return WATCHED_METRES if self.active.any() else 0.0

    def _deepest(
        self, depths: Float[np.ndarray, "frames hulls balls"]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, Status]:
        """The frame, the hull and the ball of each active row, after the set has been brought up to date."""
        by_span = depths.max(1)[self._spans]
        deepest = by_span.max(1)
        self.active = (self.active & (deepest > -WATCHED_METRES)) | (deepest > 0)
        span, ball = np.nonzero(self.active)
        frame = self._spans[span, by_span[span, :, ball].argmax(1)]
        status = Status.CLOSE if (deepest > _SLACK_METRES).any() else Status.MET
        return frame, depths[frame, :, ball].argmax(1), ball, status

    @staticmethod
    def _rows(frame: np.ndarray, terms: tuple[Term, ...], depths: np.ndarray) -> Rows:
        return Rows(frame, terms, depths + _AIMED_GAP_METRES, _DEPTH_DAMPING * depths**2 + _LEAST_DAMPING)


class SelfClearance(Clearance):
    def __init__(self, body: OwnBody, spans: Spans, actor: int = 0) -> None:
        super().__init__(spans, len(body.volumes.balls))
        self.actor = actor
        self._body = body

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """A row for each active ball, which pushes it out of the hull that it is deepest in."""
        motion = motions[self.actor]
        volumes = self._body.volumes
        near = self._body.overlaps(motion, self.watched)
        frame, hull, ball, status = self._deepest(near.depths)
        if not len(frame):
            return NO_ROWS, status

        outward = volumes.outward(motion, frame, hull, near.local[frame, hull, ball])
        yielding = arm_chains(motion.skeleton)
        points = near.centres[frame, ball]
        terms = (
            Term(self.actor, yielding[volumes.balls.joints[ball]], points, along=outward),
            Term(self.actor, yielding[volumes.hull_joints[hull]], points, along=-outward),
        )
        return self._rows(frame, terms, near.depths[frame, hull, ball]), status
