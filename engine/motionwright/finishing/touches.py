"""Where the hands of a motion touch its own body, and the same places on a body of another build."""

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import runs, share_between
from ..body.motion import Motion
from ..body.volume_fitting import usual_volumes
from ..body.volumes import TRUNK, Balls, Hull, Volumes
from .self_touch import Touch

_GAPS = (0.05, 0.02)
"""Metres. As a hand comes from the first to the second, it is more and more surely meant to touch."""
_SPEEDS = (0.5, 0.2)
"""Metres a second over the skin, likewise. A faster hand is only passing, unless it meets the other hand."""
_ELBOW_BENDS = (np.radians(30), np.radians(45))
"""Likewise. A straighter arm only hangs beside its thigh."""
_STEADYING_SECONDS = 0.3
"""A hand must rest for about this long."""
_SMOOTHING_SECONDS = 0.2
"""The deviation of the blur on the way from one body's place to the other's."""
_RESTED_ON = (*TRUNK, "head", "left_thigh", "right_thigh")


def _resting(local: Float[np.ndarray, "frames 3"], fps: float) -> Float[np.ndarray, " frames"]:
    """From 0 for a point that passes over a hull to 1 for one that rests on it."""
    speeds = np.linalg.norm(np.gradient(local, axis=0), axis=-1) * fps
    fastest = ndimage.maximum_filter1d(speeds, max(1, round(_STEADYING_SECONDS * fps)))
    return share_between(fastest, _SPEEDS)


def _same_places(
    points: Float[np.ndarray, "n 3"], source: Hull, target: Hull, heights: Float[np.ndarray, " n"], fps: float
) -> Float[np.ndarray, "n 3"]:
    """A point's track at these heights over the target, on the part of it that it is over on the source."""
    directions = (points - source.centre) / source.half_size * target.half_size
    on_surface = target.surface_towards(directions)
    places = on_surface + heights[:, None] * target.outward(on_surface)
    # Only the change is smoothed: the track keeps its own timing, and takes none of the hull's edges.
    return points + ndimage.gaussian_filter1d(places - points, _SMOOTHING_SECONDS * fps, 0, mode="nearest")


def find_touches(source: Motion, volumes: Volumes) -> list[Touch]:
    """The touches of a motion that is taken to be a slim person's, placed on these volumes."""
    skeleton = source.skeleton
    bends = np.linalg.norm(quaternions.log(source.rotations[:, skeleton.elbows]), axis=-1)
    is_bent = share_between(bends, _ELBOW_BENDS)
    if len(source) < 2 or not is_bent.any():
        return []

    usual = usual_volumes(source.offsets if source.offsets.ndim == 2 else source.offsets[0])
    of_hands = np.flatnonzero(np.isin(usual.balls.joints, skeleton.wrists))
    balls = Balls(usual.balls.joints[of_hands], usual.balls.offsets[of_hands], usual.balls.radii[of_hands])
    is_right_hand = usual.hull_mask("right_hand")
    pairs = usual.hull_mask(*_RESTED_ON)[:, None] | (is_right_hand[:, None] & (balls.sides == 0))
    near = usual.nearness(source, balls.centres(source), balls.radii, _GAPS[0], pairs)

    touches = []
    names = list(usual.hulls)
    for side in range(2):
        gaps = np.where(balls.sides == side, -near.depths, np.inf).clip(max=_GAPS[0])
        for frames in runs((gaps.min((1, 2)) < _GAPS[0]) & (is_bent[:, side] > 0)):
            hull, ball = np.unravel_index(gaps[frames].mean(0).argmin(), gaps.shape[1:])
            local = near.local[:, hull, ball]
            gap = gaps[frames, hull, ball]
            certainty = share_between(gap, _GAPS) * is_bent[frames, side]
            if not is_right_hand[hull]:
                certainty *= _resting(local, source.fps)[frames]
            if certainty.any():
                name = names[hull]
                heights = volumes.balls.radii[of_hands[ball]] + gap.clip(0) * (1 - certainty)
                places = _same_places(
                    local[frames], usual.hulls[name], volumes.hulls[name], heights, source.fps
                )
                touches.append(
                    Touch(int(of_hands[ball]), volumes.hulls[name].joint, frames, places, certainty)
                )
    return touches
