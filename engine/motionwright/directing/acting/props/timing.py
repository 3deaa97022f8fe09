"""`HoldTiming`: on which frames a prop is held, rests on a surface, or follows the user's own pins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool

from ....body.easing import freedom, smoothstep
from ....body.motion import Motion
from ....body.skeleton import WRISTS
from ....pins.goals import Goals
from ..script import Script
from .hold import Hold
from .reaching import STILL_SECONDS
from .rigid import Rigid
from .uses import Share, Use, eased, frames_of_use

Flags = Bool[np.ndarray, " frames"]

_REACH_SECONDS = 0.65
"""How long a hand takes to a surface, or away from one."""
_FREEING_SECONDS = 0.5
"""The time over which an arm goes from its carrying pose to a pin of the user's."""


@dataclass(frozen=True, eq=False)
class HoldTiming:
    hold: Hold
    script: Script
    take: Motion
    """Only its length, its rate and whether it loops count."""
    goals: Goals

    def frames_of(self, goals: Goals) -> Flags:
        return np.isin(np.arange(len(self.take)), goals.frame)

    @cached_property
    def is_held(self) -> Flags:
        is_held = np.zeros(len(self.take), bool)
        is_held[self.hold.frames] = True
        return is_held

    @cached_property
    def wrist_goals(self) -> Goals:
        """Those of the hands that hold the prop: the user's, and those of its pick-up and put-down."""
        return self.goals[np.isin(self.goals.joint, [WRISTS[side] for side in self.hold.grips.sides])]

    @cached_property
    def unpinned(self) -> Share:
        """0 where the user has pinned one of those hands, and 1 well away from there."""
        is_pinned = self.frames_of(self.wrist_goals[self.wrist_goals.label != self.hold.label])
        return freedom(is_pinned[:, None], _FREEING_SECONDS * self.take.fps)[:, 0]

    def _nearness(self, frame: int, seconds_before: float, seconds_after: float) -> Share:
        """1 around a frame, falling to 0 over these times."""
        fps = self.take.fps
        offsets = np.arange(len(self.take)) - frame
        ramp_frames = (np.where(offsets < 0, seconds_before, seconds_after) * fps).clip(1)
        return 1 - smoothstep((abs(offsets) - round(STILL_SECONDS * fps)) / ramp_frames)

    @cached_property
    def stops(self) -> list[tuple[Rigid, Share]]:
        """The prop's displacement at its pick-up and its put-down, each with how near to it every frame is."""
        hold = self.hold
        between = min(_REACH_SECONDS, (hold.until - hold.frame) / self.take.fps - 2 * STILL_SECONDS)
        stops = []
        if hold.taken_from is not None:
            stops.append((hold.taken_from, self._nearness(hold.frame, _REACH_SECONDS, between)))
        if hold.left_at is not None:
            stops.append((hold.left_at, self._nearness(hold.until, between, _REACH_SECONDS)))
        return stops

    @cached_property
    def at_a_stop(self) -> Share:
        return np.max([np.zeros(len(self.take)), *(nearness for _, nearness in self.stops)], axis=0)

    def is_used_for(self, *uses: Use) -> Flags:
        return frames_of_use(self.script, self.hold, self.take, *uses)

    def share_of(self, *uses: Use) -> Share:
        """1 in the blocks that have one of these uses and 0 in the others, with a smooth change between."""
        return eased(self.is_used_for(*uses), self.take)

    @cached_property
    def aiming(self) -> Share:
        """How far a gun is shouldered, or a bow held out."""
        if not (self.hold.grips.is_gun or self.hold.grips.shape.kind == "bow"):
            return np.zeros(len(self.take))
        return self.share_of(Use.AIM) * self.is_held * (1 - self.at_a_stop) * self.unpinned
