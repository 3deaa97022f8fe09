"""The limit on how far each joint turns."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import cross
from ...body.jacobian import ROOT_SHIFT, parent_rotations
from ...body.motion import Motion
from ..compliance import Compliance
from ..limits import joint_limits
from ..rows import NO_ROWS, Rows, Term
from .condition import Limit, Status

_SLACK_RADIANS = 0.02
"""About a degree past a limit cannot be seen, and allowing it saves steps."""
_DAMPING = 1e-4
"""Neighbouring frames' rows are nearly the same; this keeps them from fighting."""
_SECOND_ORDER = 1 / 11
"""The Jacobian of Log has 1/12 here at no turn and 1/10 at half a turn. Limits lie between the two."""


def _gradient_of_log(
    rotvecs: Float[np.ndarray, "n 3"], axes: Float[np.ndarray, "n 3"]
) -> Float[np.ndarray, "n 3"]:
    """How one component of a rotation vector grows when a small turn follows the rotation."""
    return axes + cross(rotvecs, axes) / 2 + _SECOND_ORDER * cross(rotvecs, cross(rotvecs, axes))


class JointLimits(Limit):
    """A joint that starts past its limit may stay there, but go no further."""

    def __init__(self, motion: Motion, compliance: Compliance, actor: int = 0) -> None:
        self.actor = actor
        start = quaternions.log(motion.rotations)
        lower, upper = joint_limits(motion.skeleton)
        self._lower = np.minimum(lower, start)
        self._upper = np.maximum(upper, start)
        self._can_turn = compliance[:, :ROOT_SHIFT] > 0
        self._start = motion
        self.active = np.zeros(start.shape, bool)

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """A row for each active component of a rotation vector, against the nearer of its two bounds."""
        motion = motions[self.actor]
        if motion is self._start:
            return NO_ROWS, Status.MET
        rotvecs = quaternions.log(motion.rotations)
        is_high = 2 * rotvecs > self._lower + self._upper
        excess = np.where(is_high, rotvecs - self._upper, self._lower - rotvecs)
        is_broken = (excess > _SLACK_RADIANS) & self._can_turn
        self.active |= is_broken

        frame, joint, axis = np.nonzero(self.active)
        inward = np.where(is_high[self.active], -1, 1)[:, None] * np.eye(3)[axis]
        gradient = _gradient_of_log(rotvecs[frame, joint], inward)
        nowhere = np.zeros_like(gradient)
        term = Term(
            self.actor,
            chain=np.eye(len(motion.skeleton), dtype=bool)[joint],
            point=nowhere,
            along=nowhere,
            about=quaternions.rotate(parent_rotations(motion, frame, joint), gradient),
        )
        rows = Rows(frame, (term,), excess[self.active], np.full(len(frame), _DAMPING))
        return rows, Status.FAR if is_broken.any() else Status.MET
