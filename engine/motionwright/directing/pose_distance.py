"""How alike the frames of a clip are, which is what finds its period and where to cut a loop."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL

_VELOCITY_SECONDS = 0.1
"""A joint's velocity counts as the way that it goes in this time."""
_LONGEST_PERIOD_SHARE = 2 / 3
"""Of the clip. A longer lag leaves too few pairs of frames to compare."""
_REPEAT_SHARE = 0.5
"""Frames a period apart differ by less than this share of what any two frames do."""


def pose_distances(motion: Motion, rows: slice) -> Float[np.ndarray, "rows frames"]:
    """The root-mean-square distance between joints, place and heading aside, counting velocity as well."""
    into_heading = quaternions.yaw(-motion.headings[:, None])
    places = quaternions.rotate(into_heading, motion.positions - motion.root[:, None] * HORIZONTAL)
    velocities = quaternions.rotate(into_heading, np.gradient(motion.positions, axis=0) * motion.fps)
    poses = np.hstack([places, _VELOCITY_SECONDS * velocities]).reshape(len(motion), -1)
    squares = (poses**2).sum(1)
    squared_distances = squares[rows, None] + squares - 2 * poses[rows] @ poses.T
    return np.sqrt(squared_distances.clip(0) / len(motion.skeleton))


def period_seconds(motion: Motion) -> float | None:
    """The shortest time after which the motion repeats itself closely, if it does."""
    distances = pose_distances(motion, slice(None))
    by_lag = np.array(
        [distances.diagonal(lag).mean() for lag in range(int(len(motion) * _LONGEST_PERIOD_SHARE))]
    )
    inner = by_lag[1:-1]
    is_dip = (inner < by_lag[:-2]) & (inner <= by_lag[2:])
    lags = 1 + np.flatnonzero(is_dip & (inner < _REPEAT_SHARE * by_lag.mean()))
    return float(lags[0] / motion.fps) if len(lags) else None
