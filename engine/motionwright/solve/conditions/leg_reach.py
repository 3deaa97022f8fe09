"""The limit that keeps each hip within a leg's length of its planted or pinned foot."""

from collections.abc import Sequence

import numpy as np

from ...body.arrays import length, unit
from ...body.jacobian import ROOT_SHIFT
from ...body.motion import Motion
from ...body.skeleton import PELVIS
from ..compliance import Compliance, full_compliance
from ..feet.plan import FootPlan
from ..rows import Rows, Term
from .condition import TASK_DAMPING, Limit, Status

_SLACK_METRES = 1e-3
_PLANTED_DAMPING = TASK_DAMPING / 100
"""A planted foot holds harder than a pin pulls. A pinned one holds like any pin."""
_LEAST_DAMPING = 1e-7
_FREE_ENOUGH = 0.7
"""The share of the root's compliance below which it is beside a fixed frame, where a pull would jolt."""


class LegReach(Limit):
    def __init__(self, motion: Motion, compliance: Compliance, plan: FootPlan, actor: int = 0) -> None:
        self.actor = actor
        self._plan = plan
        root_share = compliance[:, ROOT_SHIFT, :1] / full_compliance(motion.skeleton)[ROOT_SHIFT, 0]
        self._applies = plan.held & (root_share > _FREE_ENOUGH)
        self.active = np.zeros((len(motion), 2), bool)

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """A row for each active leg, which pulls its hip towards its ankle."""
        motion = motions[self.actor]
        hips = motion.positions[:, motion.skeleton.hips]
        to_ankles = self._plan.ankles - hips
        overreach = length(to_ankles)[..., 0] - self._plan.reach
        is_broken = (overreach > _SLACK_METRES) & self._applies
        self.active |= is_broken

        frame, _side = np.nonzero(self.active)
        excess = overreach[self.active]
        chain = motion.skeleton.lineage[np.full(len(frame), PELVIS)]
        term = Term(self.actor, chain, hips[self.active], along=unit(to_ankles[self.active]))
        weight = np.where(self._plan.pinned[self.active], TASK_DAMPING, _PLANTED_DAMPING)
        rows = Rows(frame, (term,), excess, weight * excess**2 + _LEAST_DAMPING)
        return rows, Status.CLOSE if is_broken.any() else Status.MET
