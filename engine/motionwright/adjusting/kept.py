"""Carrying rotations that a user set by hand over to a take that was made afresh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body.easing import eased_onto
from ..body.motion import Motion
from ..directing.directions import Direction
from ..finishing.fitting import Body
from ..repair.cycles import Unrolled
from ..solve.key_poses import EASE_SECONDS
from .source import Source


def with_rotations_kept(
    take: Motion,
    rotations: Float[np.ndarray, "frames joints 4"],
    kept: Bool[np.ndarray, "frames joints"],
    directions: Sequence[Direction],
    body: Body | None,
) -> Motion:
    """The take easing through these local rotations where they are `kept`, with its other joints on its pins."""
    if not kept.any():
        return take
    source = Source.of(take, directions, body)
    unrolled = Unrolled(take)
    frames = unrolled.frames
    eased = eased_onto(take.rotations[frames], rotations[frames], kept[frames], EASE_SECONDS * take.fps)
    return source.finished(replace(source.motion, rotations=eased[unrolled.middle]), source.goals, kept)
