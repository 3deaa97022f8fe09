"""A root that jumps up or down and stays there, as where a tracker finds its subject again or two takes meet."""

from itertools import pairwise

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.floor import floor_level
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS, UP

_SMALLEST_METRES = 0.06
"""Of a jump within one frame."""
_AGREEMENT_METRES = 0.03
"""How nearly the level on which the feet rest must change by the height of the jump."""
_SHORTEST_SECONDS = 0.5
"""The body must stay for this long, to show where its feet rest."""
_MEDIAN_STEPS = 5
"""The root's usual rise is the median of this many steps, which a jump does not move."""


def _jumps(heights: Float[np.ndarray, " frames"]) -> Float[np.ndarray, " steps"]:
    """How much more each step rises than those around it."""
    rises = np.diff(heights)
    return rises - ndimage.median_filter(rises, _MEDIAN_STEPS, mode="mirror")


def find_lifts(motion: Motion) -> Float[np.ndarray, " frames"]:
    """How far each frame is off the floor after such jumps.

    A jump counts only if the body keeps its pose through it, and the feet then rest that much higher.
    """
    lifts = np.zeros(len(motion))
    jumps = _jumps(motion.root[:, 1])
    cuts = np.flatnonzero(abs(jumps) > _SMALLEST_METRES)
    if not len(cuts):
        return lifts
    feet = motion.positions[:, CONTACT_JOINTS, 1].mean(1)
    cuts = cuts[abs(_jumps(feet) - jumps)[cuts] < _AGREEMENT_METRES]

    stretches = [slice(start, stop) for start, stop in pairwise([0, *cuts + 1, len(motion)])]
    heights = np.r_[0, jumps[cuts].cumsum()]
    lasting = [
        (frames, height)
        for frames, height in zip(stretches, heights, strict=True)
        if frames.stop - frames.start >= _SHORTEST_SECONDS * motion.fps
    ]
    if len(lasting) < 2:
        return lifts
    levels = np.array([floor_level(motion[frames]) for frames, _height in lasting])
    sound = abs(levels).argmin()
    for (frames, height), level in zip(lasting, levels, strict=True):
        lift = height - lasting[sound][1]
        if abs(lift) > _SMALLEST_METRES and abs(level - levels[sound] - lift) < _AGREEMENT_METRES:
            lifts[frames] = lift
    return lifts


def lowered(motion: Motion, lifts: Float[np.ndarray, " frames"]) -> Motion:
    return motion.moved(shift=-lifts[:, None] * UP) if lifts.any() else motion
