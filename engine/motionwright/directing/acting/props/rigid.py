"""`Rigid`: a place and a rotation, such as a wrist's, or a prop's displacement."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.arrays import length
from ....body.easing import runs
from ....body.motion import Motion


@dataclass(frozen=True, eq=False)
class Rigid:
    position: Float[np.ndarray, "*b 3"]
    rotation: Float[np.ndarray, "*b 4"]

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(3), quaternions.IDENTITY)

    @classmethod
    def of_joint(cls, motion: Motion, joint: int) -> Self:
        return cls(motion.positions[:, joint], motion.world_rotations[:, joint])

    @classmethod
    def taking(cls, point: np.ndarray, to: np.ndarray, rotation: np.ndarray) -> Self:
        """The move with this rotation that takes a point to another."""
        return cls(to - quaternions.rotate(rotation, point), rotation)

    @classmethod
    def stacked(cls, each: list[Self]) -> Self:
        return cls(np.stack([one.position for one in each]), np.stack([one.rotation for one in each]))

    def __getitem__(self, rows: int | slice | np.ndarray | tuple[slice | None, ...] | None) -> Self:
        return type(self)(self.position[rows], self.rotation[rows])

    def __matmul__(self, first: "Rigid") -> Self:
        return type(self)(self.point(first.position), quaternions.multiply(self.rotation, first.rotation))

    def inverse(self) -> Self:
        back = quaternions.inverse(self.rotation)
        return type(self)(-quaternions.rotate(back, self.position), back)

    def point(self, points: np.ndarray) -> np.ndarray:
        return self.position + self.direction(points)

    def direction(self, directions: np.ndarray) -> np.ndarray:
        return quaternions.rotate(self.rotation, directions)

    def shifted(self, shift: np.ndarray) -> Self:
        return type(self)(self.position + shift, self.rotation)

    def towards(self, other: "Rigid", share: Float[np.ndarray, " frames"]) -> Self:
        """A track that is this share of the way to the other."""
        turns = quaternions.multiply(other.rotation, quaternions.inverse(self.rotation))
        return type(self)(
            self.position + share[:, None] * (other.position - self.position),
            quaternions.multiply(
                share_of_turns(np.broadcast_to(turns, (len(share), 4)), share), self.rotation
            ),
        )


def share_of_turns(turns: Float[np.ndarray, "frames 4"], share: Float[np.ndarray, " frames"]) -> np.ndarray:
    """This share of each turn. A turn that passes half a circle meanwhile keeps going the same way round."""
    turns = quaternions.continuous(turns[:, None])[:, 0]
    for run in runs((share > 0) & (share < 1)):
        if (share[run] * (1 - share[run]) * turns[run, 0]).sum() < 0:
            turns[run] *= -1
    sines = length(turns[:, 1:])
    return quaternions.exp(share[:, None] * turns[:, 1:] / sines * 2 * np.arctan2(sines, turns[:, :1]))
