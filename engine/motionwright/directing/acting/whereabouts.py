"""`Whereabouts`: where the body is on the floor when it sets about a strike or a reach."""

from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from ...body.motion import Motion
from ...body.skeleton import HORIZONTAL, PELVIS
from ...pins.cue import Cue
from ...pins.pin import KeyPose, Pin
from ...pins.prop import Prop
from ..directions import Direction
from ..paths import Route
from .script import Script

Point = Float[np.ndarray, " 3"]

_SETTLED_SECONDS = 0.5
"""A body that is placed this near to a frame has no time to go anywhere else."""


def needs_planning(direction: Direction) -> bool:
    return isinstance(direction, Prop) or (isinstance(direction, Pin) and direction.impact)


class Whereabouts:
    """Read from a rehearsal where the user's pins lead the body, and otherwise from the stances planned so far."""

    def __init__(self, script: Script, rehearse: Callable[[Sequence[Direction]], Motion]) -> None:
        """`rehearse` makes the shot with other directions. It is called only if it is needed."""
        self._script = script
        self._rehearse = rehearse
        self._rehearsed = script.directions
        self._rehearsal: Motion | None = None
        self._led = [frames for frames in map(self._placed_frames, script.directions) if frames]
        self._stances: dict[int, Point] = {}

    @property
    def rehearsal(self) -> Motion:
        """The shot without its impacts and cues."""
        if self._rehearsal is None:
            self._rehearsal = self._rehearse(
                [each for each in self._rehearsed if not (needs_planning(each) or isinstance(each, Cue))]
            )
        return self._rehearsal

    def rehearse_again(self, directions: Sequence[Direction]) -> None:
        self._rehearsed = directions
        self._rehearsal = None

    def _placed_frames(self, direction: Direction) -> range:
        """The frames on which a direction says where on the floor the body is."""
        if isinstance(direction, Route):
            if direction.frames is not None:
                return range(int(max(direction.frames)) + 1)
            last = direction.end or self._script.frames[-1]
            return range(direction.start, last + 1) if direction.followed else range(0)
        if isinstance(direction, KeyPose):
            is_placed = direction.placed and direction.pose.skeleton.mask(direction.joints)[PELVIS]
        elif isinstance(direction, Pin):
            is_on_floor = direction.position is not None and set("xz") <= set(direction.axes)
            is_placed = is_on_floor and direction.joint == "pelvis"
        else:
            return range(0)
        return range(direction.frame, direction.last + 1) if is_placed else range(0)

    def is_led_at(self, frame: int) -> bool:
        """Whether the user's pins have already decided where the body is."""
        margin = round(_SETTLED_SECONDS * self.rehearsal.fps)
        return any(frames.start - margin <= frame < frames.stop + margin for frames in self._led)

    def before(self, frame: int) -> Point:
        """The last place on the floor that the body is known to be in."""
        if self.is_led_at(frame):
            return self.rehearsal.root[frame] * HORIZONTAL
        last = self._last_known(frame)
        return self._stances[last] if last in self._stances else self.rehearsal.root[last] * HORIZONTAL

    def seconds_free(self, frame: int) -> float:
        """The time that the body has to get from there."""
        return (frame - self._last_known(frame)) / self.rehearsal.fps

    def _last_known(self, frame: int) -> int:
        led_until = [frames[-1] for frames in self._led if frames[-1] < frame]
        stood_at = [stood for stood in self._stances if stood <= frame]
        return max([self._script.frames.start, *led_until, *stood_at])

    def stand(self, frame: int, place: Point) -> None:
        self._stances[frame] = place * HORIZONTAL
