"""The limit that keeps a large head or a helmet out of the ground, by bending the neck and the spine."""

from collections.abc import Sequence

import numpy as np

from ...body import quaternions
from ...body.motion import Motion
from ...body.skeleton import UP
from ...body.volumes import Hull
from ..rows import NO_ROWS, Rows, Term
from ..scene import Scene
from ..spans import Spans
from .condition import Status
from .self_clearance import Clearance

_USUAL_RADIUS = 0.14
"""Metres. A motion that was made for a person has room for a head of this size."""


def is_large(head: Hull) -> bool:
    return bool((head.half_size > _USUAL_RADIUS).any())


class HeadAboveGround(Clearance):
    """The head is taken for an ellipsoid. One that is under the ground, as in water, rises only by its extra size."""

    def __init__(self, head: Hull, scene: Scene, start: Motion, spans: Spans, actor: int) -> None:
        super().__init__(spans, ball_count=1)
        self.actor = actor
        self._head = head
        self._scene = scene
        self._floor = np.minimum(self._heights(start) - _USUAL_RADIUS, 0)

    def _centres(self, motion: Motion) -> np.ndarray:
        joint = self._head.joint
        return motion.positions[:, joint] + quaternions.rotate(
            motion.world_rotations[:, joint], self._head.centre
        )

    def _heights(self, motion: Motion) -> np.ndarray:
        centres = self._centres(motion)
        return centres[:, 1] - self._scene.height(centres)

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        motion = motions[self.actor]
        up_in_head = quaternions.rotate(quaternions.inverse(motion.world_rotations[:, self._head.joint]), UP)
        below = np.linalg.norm(up_in_head * self._head.half_size, axis=-1)
        depths = self._floor + below - self._heights(motion)
        frame, _hull, _ball, status = self._deepest(depths[:, None, None])
        if not len(frame):
            return NO_ROWS, status
        skeleton = motion.skeleton
        chain = np.tile(skeleton.mask(["spine", "neck_and_head"]), (len(frame), 1))
        term = Term(self.actor, chain, self._centres(motion)[frame], along=np.tile(UP, (len(frame), 1)))
        return self._rows(frame, (term,), depths[frame]), status
