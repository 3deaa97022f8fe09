"""Filling a clip's NaNs with the `direct` model, which knows about time, on whatever floor the clip has."""

from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.skeleton import BODY_PARTS
from ..progress import Progress, part
from ..solve.solver import solve
from .masks import within_limits
from .mirror import mirrored
from .models import Models

_LIKELIEST = 0.1
"""With no prompt the aim is the motion that was lost, and a source near zero comes closest to it."""


def _likeliest(engine: Models, motion: Motion, seed: int, progress: Progress) -> Motion:
    (plain,), (other,) = (
        engine.inpaint(
            view, view.lost_rotations, "", [seed], part(progress, start, start + 0.5), temperature=_LIKELIEST
        )
        for view, start in ((motion, 0), (mirrored(motion), 0.5))
    )
    other = mirrored(other)
    rotations = quaternions.slerp(plain.rotations, other.rotations, 0.5)
    return replace(motion, root=(plain.root + other.root) / 2, rotations=rotations, contacts=None)


def inpainted(
    engine: Models, motion: Motion, prompt: str, seed: int, plant: bool, progress: Progress
) -> Motion:
    """Fills the NaNs. Planting changes only what was filled."""
    hidden, adrift = motion.lost_rotations, motion.lost_root
    motion, lift = grounded(motion)
    if prompt:
        (take,) = engine.inpaint(motion, hidden, prompt, [seed], part(progress, 0, 0.9), temperature=None)
    else:
        take = _likeliest(engine, motion, seed, part(progress, 0, 0.9))
    take = replace(take, rotations=np.hstack([take.rotations[:, :1], within_limits(take.rotations[:, 1:])]))
    take = take.patched(motion, ~hidden, ~adrift)
    if plant and hidden[:, BODY_PARTS["legs"]].any():
        frozen = ~hidden
        frozen[:, 0] |= ~adrift
        take = solve(take, frozen=frozen)
    return take.moved(shift=lift)
