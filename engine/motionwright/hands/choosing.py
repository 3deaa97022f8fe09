"""Which shape each hand has on each frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.motion import Motion
from .blending import Track
from .hand_shape import RELAXED


@dataclass(frozen=True)
class Activity:
    """What the body does over some frames of a clip."""

    text: str
    frames: slice


def chosen_track(motion: Motion, activities: Sequence[Activity]) -> Track:
    return np.full((len(motion), 2), RELAXED)
