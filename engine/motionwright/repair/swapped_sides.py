"""Undoing the frames in which a detector takes left for right, as it does when limbs cross or a back is turned."""

import numpy as np
from jaxtyping import Bool, Float

from .keypoint_layouts import BODY_25, Keypoints

_GROUPS = (
    ("eye", "ear"),
    ("shoulder",),
    ("elbow",),
    ("wrist",),
    ("hip",),
    ("knee",),
    ("ankle", "big_toe", "small_toe", "heel"),
)
"""The keypoints of a group change sides together."""
_SWAPPED_FRAME = 0.01
"""What it costs to overrule the detector for a frame, as an acceleration in body sizes a frame squared."""
_SWITCH = 0.1
"""What it costs to start or stop overruling it, which keeps noise from doing so where two points are close."""


def _body_size(keypoints: Keypoints) -> float:
    """The root mean square distance of the seen points from their middle, in the median frame."""
    seen = keypoints[keypoints.any((1, 2))]
    pixels = np.where(seen[..., 2:] > 0, seen[..., :2], np.nan)
    return max(float(np.median(np.sqrt(np.nanvar(pixels, 1).sum(-1)))), 1.0)


def _swapped_frames(apart: Float[np.ndarray, "seen 2"], frames: np.ndarray) -> Bool[np.ndarray, " seen"]:
    """Where to negate the vector from right to left so that it accelerates least, by Viterbi's method."""
    signs = np.array([1, -1])
    either = apart[:, None] * signs[:, None]
    # Axes: the frame, then whether each of two or three frames in a row is swapped.
    velocities = (either[1:, None] - either[:-1, :, None]) / np.diff(frames)[:, None, None, None]
    accelerations = np.linalg.norm(velocities[1:, None] - velocities[:-1, :, :, None], axis=-1)
    swapping = _SWAPPED_FRAME * np.array([0, 1])
    arriving = swapping + _SWITCH * (1 - np.eye(2))

    totals = swapping[:, None] + arriving
    choices = []
    for acceleration in accelerations:
        ways = totals[:, :, None] + acceleration + arriving
        choices.append(ways.argmin(0))
        totals = ways.min(0)
    last_but_one, last = np.unravel_index(totals.argmin(), totals.shape)
    backwards = [last, last_but_one]
    for choice in reversed(choices):
        backwards.append(choice[backwards[-1], backwards[-2]])
    return np.array(backwards[::-1], bool)


def with_sides_restored(keypoints: Keypoints) -> tuple[Keypoints, int]:
    """BODY_25 keypoints with each pair on the side that makes it move smoothly, and how many frames changed."""
    restored = keypoints.copy()
    size = _body_size(keypoints)
    for names in _GROUPS:
        left = [BODY_25.index(f"L.{name}") for name in names]
        right = [BODY_25.index(f"R.{name}") for name in names]
        leaders = keypoints[:, [left[0], right[0]]]
        frames = np.flatnonzero((leaders[..., 2] > 0).all(1))
        if len(frames) < 3:
            continue
        apart = (leaders[frames, 0, :2] - leaders[frames, 1, :2]) / size
        swapped = frames[_swapped_frames(apart, frames)][:, None]
        restored[swapped, left + right] = keypoints[swapped, right + left]
    return restored, int((restored != keypoints).any((1, 2)).sum())
