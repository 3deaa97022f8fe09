"""Following a floor whose height drifts, as that of an inertial suit does, without flattening a ramp or a stair."""

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from .take_support import Heights, Support

_BIN_SECONDS = 0.5
"""The floor's height is measured once in this time, which holds a step."""

_FASTEST_DRIFT = 0.01
"""Metres a second. A suit drifts more slowly than this, and a walk up a ramp climbs faster."""

_LOWEST_STEP_METRES = 0.08
"""Feet this far from the floor stand on something else."""

_SMOOTHING_SECONDS = 1.5
"""Several steps, so that the floor follows none of them alone."""

_LEAST_DRIFT_METRES = 0.04
"""Less than this over a whole take is left to planting."""


def _followed(levels: Float[np.ndarray, " bins"]) -> Float[np.ndarray, " bins"]:
    """The floor from the first of these measured levels on. It follows them slowly, and passes over NaN."""
    floor = np.empty_like(levels)
    height = levels[0]
    reach = 0.0
    for index, level in enumerate(levels):
        reach += _FASTEST_DRIFT * _BIN_SECONDS
        if abs(level - height) < _LOWEST_STEP_METRES:
            height += np.clip(level - height, -reach, reach)
            reach = 0.0
        floor[index] = height
    return floor


def drifting_floor(support: Support, level: float, fps: float) -> Heights:
    """The floor on each frame, if it drifts from this level; otherwise the level itself."""
    frames = len(support.soles)
    steady = np.full(frames, level)
    if frames / fps * _FASTEST_DRIFT < _LEAST_DRIFT_METRES or not support.bearing.any():
        return steady
    bin_frames = max(1, round(_BIN_SECONDS * fps))
    starts = np.arange(0, frames, bin_frames)
    levels = np.fmin.reduceat(np.where(support.standing | support.bearing, support.soles, np.nan), starts)
    anchor = int(np.nanargmin(abs(levels - level)))
    if abs(levels[anchor] - level) > _LOWEST_STEP_METRES:
        return steady
    backwards = _followed(levels[anchor::-1])
    forwards = _followed(levels[anchor:])
    followed = np.concatenate([backwards[:0:-1], forwards])
    floor = ndimage.gaussian_filter1d(followed, _SMOOTHING_SECONDS / _BIN_SECONDS, mode="nearest")
    if np.ptp(floor) < _LEAST_DRIFT_METRES:
        return steady
    return np.interp(np.arange(frames), starts + bin_frames / 2, floor)
