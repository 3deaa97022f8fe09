"""What a prop asks of the solve: to stay out of the body and the ground, and to keep a second hand on it."""

from collections.abc import Collection, Sequence

import numpy as np
from jaxtyping import Bool, Float

from ....body import quaternions
from ....body.motion import Motion
from ....body.skeleton import ELBOWS, JOINT_COUNT, SHOULDERS, UP, WRISTS
from ....body.volumes import TRUNK
from ....solve.conditions.condition import LEAST_DAMPING, TASK_DAMPING, Status, Task, task_status
from ....solve.conditions.pins import RADIAN_IN_METRES
from ....solve.conditions.self_clearance import WATCHED_METRES, Clearance
from ....solve.extras import Outset
from ....solve.rows import NO_ROWS, Rows, Term
from ....solve.spans import spans_of
from .grips import volumes_of
from .hold import Hold
from .rigid import Rigid
from .sampling import balls_along

_HULLS = (*TRUNK, "head", "left_thigh", "right_thigh", "left_shin", "right_shin")
_UNDER_A_TABLE_METRES = 0.35
"""A ball that is further below a table top is passing under it."""


def _arm(side: int, rows: int) -> Bool[np.ndarray, "rows joints"]:
    """The joints that give way."""
    return np.tile(np.isin(range(JOINT_COUNT), [SHOULDERS[side], ELBOWS[side], WRISTS[side]]), (rows, 1))


class PropClearance(Clearance):
    """Balls along the prop, against the body's hulls and, as one more hull, the ground."""

    def __init__(self, hold: Hold, applies: Bool[np.ndarray, " frames"], outset: Outset) -> None:
        self._centres, self._radii = balls_along(hold.wrists[0].inverse().point(hold.grips.shape.points))
        super().__init__(spans_of(outset.clip_frames, outset.motion.fps), len(self._radii))
        self._side = hold.grips.prop.side
        self._volumes = volumes_of(hold.grips.body)
        self._applies = applies[outset.clip_frames] & ~outset.fixed[:, SHOULDERS[self._side]]
        self._outset = outset
        self._surfaces = hold.surfaces

    def _support_heights(
        self, centres: Float[np.ndarray, "frames balls 3"]
    ) -> Float[np.ndarray, "frames balls"]:
        """Those of the ground, or of a table that a ball is over or has dipped into."""
        heights = self._outset.scene.height(centres)
        for surfaces in self._surfaces:
            tops = surfaces.tops_under(centres)
            heights = np.where(
                centres[..., 1] > tops - _UNDER_A_TABLE_METRES, np.maximum(heights, tops), heights
            )
        return heights

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        motion = motions[self._outset.actor]
        volumes = self._volumes
        centres = Rigid.of_joint(motion, WRISTS[self._side])[:, None].point(self._centres)
        near = volumes.nearness(
            motion, centres, self._radii, WATCHED_METRES, volumes.hull_mask(*_HULLS)[:, None]
        )
        in_ground = self._support_heights(centres) + self._radii - centres[..., 1]
        depths = np.concatenate([near.depths, in_ground[:, None]], 1)
        depths[~self._applies] = -np.inf
        frame, hull, ball, status = self._deepest(depths)
        if not len(frame):
            return NO_ROWS, status

        outward = np.tile(UP, (len(frame), 1))
        on_body = hull < len(volumes.hulls)
        local = near.local[frame[on_body], hull[on_body], ball[on_body]]
        outward[on_body] = volumes.outward(motion, frame[on_body], hull[on_body], local)
        term = Term(self._outset.actor, _arm(self._side, len(frame)), centres[frame, ball], along=outward)
        return self._rows(frame, (term,), depths[frame, hull, ball]), status


def second_hand_errors(motion: Motion, hold: Hold) -> Float[np.ndarray, "frames 6"]:
    """How far the second wrist must move, and then turn, to be on the prop."""
    first, second = (Rigid.of_joint(motion, WRISTS[side]) for side in hold.grips.sides)
    wanted = first @ (hold.wrists[0].inverse() @ hold.wrists[1])
    return np.hstack(
        [wanted.position - second.position, quaternions.difference(second.rotation, wanted.rotation)]
    )


class SecondHand(Task):
    """The second wrist keeps its place on the prop. Either arm may give way, so the two are free to move together."""

    def __init__(self, hold: Hold, applies: Bool[np.ndarray, " frames"], outset: Outset) -> None:
        self._hold = hold
        self._actor = outset.actor
        can_move = ~outset.fixed[:, SHOULDERS[hold.grips.sides[1]]]
        self._frames = np.flatnonzero(applies[outset.clip_frames] & can_move)
        self._accepted = np.zeros((len(self._frames), 6))
        self.labels = np.full(len(self._frames), hold.label, object)

    def errors(self, motions: Sequence[Motion]) -> Float[np.ndarray, "n 6"]:
        return second_hand_errors(motions[self._actor], self._hold)[self._frames] - self._accepted

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """Six rows a frame: the second wrist's move and turn, less those that the first gives to that point."""
        if not len(self._frames):
            return NO_ROWS, Status.MET
        motion = motions[self._actor]
        errors = self.errors(motions)
        in_metres = errors * np.repeat([1, RADIAN_IN_METRES], 3)
        frames = self._frames.repeat(6)
        first, second = self._hold.grips.sides
        points = motion.positions[frames, WRISTS[second]]
        along = np.tile(np.eye(6, 3), (len(errors), 1))
        about = np.tile(RADIAN_IN_METRES * np.eye(6, 3, -3), (len(errors), 1))
        lineage = motion.skeleton.lineage
        terms = tuple(
            Term(
                self._actor,
                np.tile(lineage[WRISTS[side]], (len(frames), 1)),
                points,
                sign * along,
                sign * about,
            )
            for side, sign in ((second, 1), (first, -1))
        )
        damping = TASK_DAMPING * (in_metres**2).sum(1) + LEAST_DAMPING
        return Rows(frames, terms, in_metres.ravel(), damping.repeat(6)), task_status(errors)

    def give_up(self, motions: Sequence[Motion], labels: Collection[str]) -> None:
        if self._hold.label in labels:
            self._accepted = self._accepted + self.errors(motions)
