"""Two who keep their distance."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..directing.blocks import Block
from .beat import ROLES, Beat, Contact, Phases, Spacing, TimedBlock
from .partner import Pair

_STAYING_SECONDS = 2.5
"""A body that is put on its stance this often does not drift, and is free to shift its weight between."""


@dataclass(frozen=True)
class Conversation(Contact):
    arm_lengths: float
    """The room between the two bodies, by the longer arm."""
    turn_seconds: float
    """About how long each holds the floor."""

    def spacing(self, partners: Pair, side: int) -> Spacing:
        room = self.arm_lengths * max(partner.arm_length(side) for partner in partners)
        return Spacing(room + sum(partner.front for partner in partners))

    def blocks(self, beat: Beat, role: int, phases: tuple[Phases, Phases]) -> list[TimedBlock]:
        """The two take turns at the lead's part and the follower's."""
        turns = max(1, round(len(beat.frames) / beat.fps / self.turn_seconds))
        edges = np.linspace(beat.frames.start, beat.frames.stop, turns + 1).round().astype(int).tolist()
        return [
            (Block.literal(phases[(role + turn) % len(ROLES)].during), range(*ends))
            for turn, ends in enumerate(pairwise(edges))
        ]

    def frames_in_place(self, beat: Beat, role: int) -> list[int]:
        return beat.through_contact(_STAYING_SECONDS)
