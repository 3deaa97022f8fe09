"""Conditions that a caller adds to the solve, beside those that every actor has.

A condition belongs to one run of the solve: it knows its actor's number and the frames of that run, which for a
loop are several cycles. So a caller hands over a function that makes its conditions when a run starts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

from ..body.motion import Motion
from ..pins.goals import Goals
from .conditions.condition import Limit, Task
from .scene import Scene


@dataclass(frozen=True, eq=False)
class Outset:
    """One actor just before the Newton steps, in its own space. Frames are those of the run."""

    actor: int
    """Which of the motions it is."""
    motion: Motion
    """On its body, carried towards its goals, with its key poses set."""
    goals: Goals
    fixed: Bool[np.ndarray, "frames joints+1"]
    """The local rotations, and last the root's position, that the steps cannot change."""
    scene: Scene
    clip_frames: Int[np.ndarray, " frames"]
    """The frame of the caller's clip that each frame shows. Index the caller's tracks with it."""
    cycle_shifts: Float[np.ndarray, "frames 3"]
    """How far a loop has travelled in whole cycles at each frame, to add to those tracks. Zero if it is no loop."""
    is_placed: Bool[np.ndarray, "frames joints"]
    """Where a joint is near in time to a pin on its position or to a link, and so is meant to be where it is."""


MakeConditions = Callable[[Outset], Sequence[Task | Limit]]
