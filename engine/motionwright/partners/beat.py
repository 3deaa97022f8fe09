"""`Beat`: one interaction laid out in the scene and on the clip's frames. `Contact` is what kinds of them differ in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.motion import Motion
from ..body.placement import Placement
from ..body.skeleton import HUMAN, JOINTS, LEFT, SIDES, UP
from ..directing.blocks import Block
from ..directing.directions import Direction
from ..pins.pin import Pin
from ..solve.conditions.touching import Link
from .partner import RIGHT, Pair, Point

LEAD, FOLLOWER = ROLES = (0, 1)
"""The lead offers, gives or strikes."""

STAGING = "The partners' staging"
"""How the name starts of every pin that only brings the two together. Only a missed contact is reported."""


def staging_name(what: str, frame: int) -> str:
    """The solve gives up all the pins of one name together, so each has its own."""
    return f"{STAGING} of {what} at frame {frame}"


class Phases(NamedTuple):
    """What one role is prompted to do before, during and after the contact."""

    before: str
    during: str
    after: str

    @classmethod
    def throughout(cls, prompt: str) -> Self:
        return cls(prompt, prompt, prompt)


TimedBlock = tuple[Block, range]


class Spacing(NamedTuple):
    """From one pelvis to the other, in the scene's units."""

    ahead: float
    to_the_right: float = 0.0


@dataclass(frozen=True, eq=False)
class Beat:
    """Pairs are in the order of `ROLES`."""

    label: str
    partners: Pair
    actors: tuple[int, int]
    """Which of the clip's two motions each role is."""
    stances: tuple[Placement, Placement]
    """Where each stands and faces during the contact, at its own scale."""
    side: int
    """Of the hand that acts."""
    frames: range
    contact: range
    """The frames on which the two touch."""
    fps: float

    def frame_at(self, frame: int, seconds: float) -> int:
        """The frame this long after another, or the nearest one of the beat."""
        return int(np.clip(frame + round(seconds * self.fps), self.frames.start, self.frames[-1]))

    def through_contact(self, seconds_apart: float) -> list[int]:
        """The first and the last frame of the contact, and others between that are at most about this far apart."""
        count = 2 + int(len(self.contact) / self.fps / seconds_apart)
        return np.linspace(self.contact.start, self.contact[-1], count).round().astype(int).tolist()

    def seen_by(self, role: int, point: Point) -> Point:
        """A point of the other's stance, in that of this role."""
        return self.stances[role].from_scene(self.stances[1 - role].to_scene(point))

    def in_own_space(self, role: int, points: np.ndarray) -> np.ndarray:
        """Points of a role's stance, in the space of its motion."""
        return self.partners[role].placement.from_scene(self.stances[role].to_scene(points))

    def turn(self, role: int) -> np.ndarray:
        """The rotation from a role's stance to the space of its motion."""
        return quaternions.yaw(np.float64(self.stances[role].heading - self.partners[role].placement.heading))

    def pin(
        self,
        role: int,
        joint: int,
        frame: int,
        places: np.ndarray,
        offset: Point | None = None,
        axes: str = "xyz",
    ) -> Pin:
        """A pin on one place of the role's stance, or on a track of them."""
        offset = np.zeros(3) if offset is None else offset
        return Pin(
            JOINTS[joint],
            frame,
            self.in_own_space(role, places),
            axes=axes,
            name=staging_name(JOINTS[joint], frame),
            offset=offset,
        )

    def hand_pin(self, role: int, side: int, frames: range, fingers: Point, palm: Point) -> Pin:
        """A pin that points a hand's fingers one way of the stance, with its palm as nearly as may be another."""
        along = unit(fingers)
        facing = unit(palm - dot(palm, along) * along)
        fingers_at_rest = -LEFT if side == RIGHT else LEFT
        wanted = np.column_stack([along, facing, cross(along, facing)])
        at_rest = np.column_stack([fingers_at_rest, -UP, cross(fingers_at_rest, -UP)])
        rotation = quaternions.multiply(self.turn(role), quaternions.from_matrix(wanted @ at_rest.T))
        return Pin(
            JOINTS[HUMAN.wrists[side]],
            frames.start,
            rotation=rotation,
            until=frames[-1],
            name=staging_name(f"the {SIDES[side]} palm", frames.start),
        )

    def timed(self, phases: Phases, during: range) -> list[TimedBlock]:
        """The phases as blocks, with the middle one on these frames. Neighbours with one prompt are one block."""
        edges = (self.frames.start, during.start, during.stop, self.frames.stop)
        timed: list[TimedBlock] = []
        for prompt, (start, stop) in zip(phases, pairwise(edges), strict=True):
            block = Block.literal(prompt)
            goes_on = timed and timed[-1][0] == block
            timed.append((block, range(timed.pop()[1].start if goes_on else start, stop)))
        return timed

    def touching(self, frame_count: int) -> Bool[np.ndarray, " frames"]:
        return np.isin(np.arange(frame_count), self.contact)


class Contact(ABC):
    """How two bodies meet. Each is first made alone from its `directions`, and then both meet their `links`."""

    @abstractmethod
    def spacing(self, partners: Pair, side: int) -> Spacing:
        """How the two stand, on their own proportions and sizes."""

    def blocks(self, beat: Beat, role: int, phases: tuple[Phases, Phases]) -> list[TimedBlock]:
        return beat.timed(phases[role], beat.contact)

    def directions(self, beat: Beat, role: int) -> list[Direction]:
        return []

    def links(self, beat: Beat, frame_count: int) -> list[Link]:
        return []

    def frames_in_place(self, beat: Beat, role: int) -> list[int]:
        """The frames on which the role is on its stance."""
        return [beat.contact.start, beat.contact[-1]]

    def frames_of_looking(self, beat: Beat, role: int) -> list[range]:
        """The frames on which the role looks at the other's face."""
        return [beat.frames]

    def notes(self, beat: Beat) -> list[str]:
        """What these two cannot do as others would."""
        return []

    def reacted(self, beat: Beat, motions: list[Motion]) -> list[Motion]:
        """The clip's two motions, with whatever one does only because of how the other came out."""
        return motions
