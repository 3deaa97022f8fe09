"""A root that jumps up or down and stays there, as where a tracker finds its subject again or two takes meet."""

from itertools import pairwise

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.floor import floor_level
from ..body.motion import Motion
from ..body.skeleton import UP

_JUMP_METRES, _AGREEMENT_METRES, _STAYING_SECONDS = 0.06, 0.03, 0.5


def lifts_of(motion: Motion) -> Float[np.ndarray, " frames"]:
    """How far each frame is off the floor after such jumps. One counts only if the feet then rest that much higher."""
    rises, lifts = np.diff(motion.root[:, 1]), np.zeros(len(motion))
    jumps = rises - ndimage.median_filter(rises, 5, mode="mirror")
    cuts = np.flatnonzero(abs(jumps) > _JUMP_METRES)
    heights = np.r_[0, jumps[cuts].cumsum()]
    stretches = [
        (slice(start, stop), height)
        for (start, stop), height in zip(pairwise([0, *cuts + 1, len(motion)]), heights, strict=True)
        if stop - start >= _STAYING_SECONDS * motion.fps
    ]
    if len(stretches) < 2:
        return lifts
    levels = np.array([floor_level(motion[frames]) for frames, _ in stretches])
    sound = abs(levels).argmin()
    for (frames, height), level in zip(stretches, levels, strict=True):
        lift = height - stretches[sound][1]
        if abs(lift) > _JUMP_METRES and abs(level - levels[sound] - lift) < _AGREEMENT_METRES:
            lifts[frames] = lift
    return lifts


def lowered(motion: Motion, lifts: Float[np.ndarray, " frames"]) -> Motion:
    return motion.moved(shift=-lifts[:, None] * UP) if lifts.any() else motion
