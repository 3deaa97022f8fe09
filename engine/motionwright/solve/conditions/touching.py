"""The task of bringing two points together, on one body or on two."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ...body import quaternions
from ...body.motion import Motion
from ...body.placement import Placement
from ..rows import Rows, Term
from .condition import LEAST_DAMPING, TASK_DAMPING, Status, Task, task_status


@dataclass(frozen=True)
class BodyPoint:
    actor: int
    joint: int
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    """From the joint, in the T-pose."""

    def track(self, motions: Sequence[Motion]) -> Float[np.ndarray, "frames 3"]:
        """Where it is at each frame, in its actor's own space."""
        motion = motions[self.actor]
        offsets = quaternions.rotate(motion.world_rotations[:, self.joint], np.array(self.offset))
        return motion.positions[:, self.joint] + offsets


@dataclass(frozen=True, eq=False)
class Link:
    """Two points above the legs that meet on the frames marked, wherever that costs both bodies least."""

    first: BodyPoint
    second: BodyPoint
    during: Bool[np.ndarray, " frames"]
    name: str


class Touching(Task):
    """Distances are in the scene's axes and in the metres of the first point's actor."""

    def __init__(self, link: Link, placements: Sequence[Placement]) -> None:
        self.link = link
        self.placements = placements
        self.frames = np.flatnonzero(link.during)
        self.labels = np.full(len(self.frames), link.name, object)
        self._metre = placements[link.first.actor].scale
        self._accepted_gaps = np.zeros((len(self.frames), 3))

    def _gaps(self, motions: Sequence[Motion]) -> Float[np.ndarray, "n 3"]:
        """From the first point to the second."""
        first, second = (
            self.placements[point.actor].to_scene(point.track(motions)[self.frames])
            for point in (self.link.first, self.link.second)
        )
        return (second - first) / self._metre

    def errors(self, motions: Sequence[Motion]) -> Float[np.ndarray, "n 6"]:
        moves = self._gaps(motions) - self._accepted_gaps
        return np.hstack([moves, np.zeros_like(moves)])

    def _term(self, motions: Sequence[Motion], point: BodyPoint, sign: int) -> Term:
        placement = self.placements[point.actor]
        scene_axes = placement.directions_from_scene(np.eye(3)) * placement.scale / self._metre
        chain = motions[point.actor].skeleton.lineage[point.joint]
        return Term(
            point.actor,
            chain=np.tile(chain, (3 * len(self.frames), 1)),
            point=point.track(motions)[self.frames].repeat(3, 0),
            along=np.tile(sign * scene_axes, (len(self.frames), 1)),
        )

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        """Three rows a frame: the first point's move less the second's is the gap."""
        errors = self.errors(motions)
        terms = (self._term(motions, self.link.first, 1), self._term(motions, self.link.second, -1))
        damping = TASK_DAMPING * (errors**2).sum(1) + LEAST_DAMPING
        return Rows(self.frames.repeat(3), terms, errors[:, :3].ravel(), damping.repeat(3)), task_status(
            errors
        )

    def give_up(self, motions: Sequence[Motion], labels: Collection[str]) -> None:
        if self.link.name in labels:
            self._accepted_gaps = self._gaps(motions)
