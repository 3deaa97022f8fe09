"""Breaks: steps at which a joint's velocity changes by far more than it does nearby.

Fast is not broken. A punch or a keyed snap builds up and settles, and the rest of the body is lively with it.
So what counts is how far a joint leaves its course, less the accelerations just outside that stretch.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import ANKLES, COLLARS, JOINT_COUNT, TOES
from .steps import RADIANS_PER_METRE, Steps, blur_frames, sizes

SMALLEST_JUMP = 0.3
"""Radians, or 17 degrees, beyond what the unrest explains."""
LEEWAY = np.ones(JOINT_COUNT + 1)
"""Divides each joint's jumps. Trackers swing short bones about even in a good take, and it hardly shows."""
LEEWAY[TOES] = 5
LEEWAY[COLLARS] = 1.5
LEEWAY[ANKLES] = 1.2
_UNREST_STEPS = 3
"""The accelerations that are averaged on each side of a stretch, at 30 frames a second or fewer."""
_LIVELY_JOINTS = 3
"""The body is as lively as its third liveliest joint. One or two may be at fault themselves."""

StepNumbers = Int[np.ndarray, " n"]
PerJoint = Float[np.ndarray, "n joints+1"]


def _delayed(values: np.ndarray, steps: int) -> np.ndarray:
    """Each row replaced by the one `steps` before it, with the ends held."""
    return values[(np.arange(len(values)) - steps).clip(0, len(values) - 1)]


@dataclass(frozen=True)
class Breaks:
    """A stretch is given by its `first` step and its number of steps."""

    motion: Motion
    steps: Steps
    away: Bool[np.ndarray, "steps joints+1"]
    """Where a step differs so much from the one before that a fault could begin with it."""
    back: Bool[np.ndarray, "steps joints+1"]
    """The same with the step after, where a fault could end."""
    unrest_before: Float[np.ndarray, "steps joints+1"]
    """The mean size of the accelerations just before each step, in radians over `blur_frames` squared."""
    unrest_after: Float[np.ndarray, "steps joints+1"]

    @classmethod
    def of(cls, motion: Motion, steps: Steps, explained: Bool[np.ndarray, "steps joints+1"]) -> Self:
        """No fault begins or ends with a step that is `explained`."""
        blur = blur_frames(motion.fps)
        into = sizes(steps - _delayed(steps, 1))
        out_of = _delayed(into, -1)
        into[0] = sizes(steps[0])
        out_of[-1] = sizes(steps[-1])

        # Noise would swamp the accelerations at a high rate, so they are taken between means of several steps.
        velocities = blur * ndimage.uniform_filter1d(steps, blur, 0, mode="nearest") if blur > 1 else steps
        accelerations = sizes(velocities - _delayed(velocities, blur))
        reaches = [blur * count for count in range(1, _UNREST_STEPS + 1)]
        before = np.mean([_delayed(accelerations, reach) for reach in reaches], 0)
        after = np.mean([_delayed(accelerations, -reach - blur) for reach in reaches], 0)
        before[: 2 * blur] = after[: 2 * blur]
        after[-2 * blur :] = before[-2 * blur :]

        smallest = LEEWAY * SMALLEST_JUMP / (blur + 1)
        away = (into > smallest + before / blur / 2) & ~explained
        back = (out_of > smallest + after / blur / 2) & ~explained
        return cls(motion, steps, away, back, before, after)

    def bounded(self, count: int) -> tuple[StepNumbers, Bool[np.ndarray, "n joints+1"]]:
        """The first step of each stretch of `count` steps with a break at both ends, and the joints that break."""
        both = self.away[: max(len(self.steps) - count + 1, 0)] & self.back[count - 1 :]
        first = np.flatnonzero(both.any(1))
        return first, both[first]

    def unrest(self, first: StepNumbers, count: int) -> tuple[PerJoint, Float[np.ndarray, "n 1"]]:
        """The size of the accelerations just outside each stretch: each joint's, and the whole body's."""
        own = (self.unrest_before[first] + self.unrest_after[first + count - 1]) / 2
        return own, np.sort(own / LEEWAY, 1)[:, -_LIVELY_JOINTS, None]

    def velocities(self, first: StepNumbers, count: int) -> tuple[Steps, Steps]:
        """The steps just before and just after each stretch. At an end of the clip, the other stands in."""
        before = np.where(first > 0, first - 1, first + count)
        after = np.where(first + count < len(self.steps), first + count, first - 1)
        last = len(self.steps) - 1
        return self.steps[before.clip(0, last)], self.steps[after.clip(0, last)]

    def moves(self, first: StepNumbers, count: int) -> Steps:
        """The whole step from the start of each stretch to `count` frames later."""
        rotations = self.motion.rotations
        turns = quaternions.difference(rotations[first], rotations[first + count])
        travel = RADIANS_PER_METRE * (self.motion.root[first + count] - self.motion.root[first])
        return np.concatenate([turns, travel[:, None]], 1)

    def left_over(self, first: StepNumbers, count: int) -> Steps:
        """How far each stretch ends from where the velocities outside it would lead."""
        before, after = self.velocities(first, count)
        return self.moves(first, count) - count * (before + after) / 2
