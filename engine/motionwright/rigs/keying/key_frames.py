"""Choosing the frame of a new key, so that the channels of a limb share their key poses, and limbs share theirs."""

from collections import defaultdict

import numpy as np
from jaxtyping import Bool
from scipy.signal import find_peaks

from ...body.contacts import contacts_of
from ...body.motion import Motion
from ...body.skeleton import HUMAN, PELVIS, WRISTS
from .controls import FIRST_PHALANX, ROOT

TRUNK = "trunk"
LEGS = ("left_leg", "right_leg")
_END_OF_LIMB = {
    "left_leg": "left_ankle",
    "right_leg": "right_ankle",
    "left_arm": "left_wrist",
    "right_arm": "right_wrist",
}
_LIMB_OF_JOINT = {joint: limb for limb in _END_OF_LIMB for joint in HUMAN.parts[limb]}

_EXTREME_SPEED = 0.3
"""Metres a second by which a hand or foot must slow down and speed up again, for that to be an extreme."""
_EXTREME_METRES = 0.01
"""How far the hips must rise and fall again, for that to be an extreme."""
_EDGE_SHARE = 0.1
"""A key nearer than this share of a span to one of its ends would do little for the rest of it."""


def limb_of(part: int) -> str:
    """The limb whose key poses a part of the body shares. Fingers share their arm's."""
    if FIRST_PHALANX <= part < ROOT:
        is_right = part - FIRST_PHALANX >= (ROOT - FIRST_PHALANX) // 2
        part = WRISTS[is_right]
    return _LIMB_OF_JOINT.get(part, TRUNK)


def _extremes_and_contacts(motion: Motion) -> dict[str, list[int]]:
    """For each limb, the frames on which an animator would key it first."""
    hip_height = motion.root[:, 1]
    frames = {
        TRUNK: [
            frame
            for sign in (1, -1)
            for frame in find_peaks(sign * hip_height, prominence=_EXTREME_METRES)[0]
        ]
    }
    for limb, end in _END_OF_LIMB.items():
        from_hips = motion.positions[:, HUMAN.index(end)] - motion.positions[:, PELVIS]
        speed = np.linalg.norm(np.gradient(from_hips, axis=0), axis=1) * motion.fps
        frames[limb] = list(find_peaks(-speed, prominence=_EXTREME_SPEED)[0])
    on_ground = contacts_of(motion).reshape(len(motion), 2, 2)
    for limb, foot in zip(LEGS, on_ground.swapaxes(0, 1), strict=True):
        padded = np.pad(foot, ((1, 1), (0, 0)), "edge")
        lands_or_leaves = foot & ~(padded[:-2] & padded[2:])
        frames[limb] = list(np.flatnonzero(lands_or_leaves.any(1)))
    return frames


class KeyFrames:
    """The frames that each limb has key poses on so far, or would best have them on."""

    def __init__(self, motion: Motion) -> None:
        self._is_pose: dict[str, Bool[np.ndarray, " frames"]] = defaultdict(
            lambda: np.zeros(len(motion), bool)
        )
        self._is_any_pose = np.zeros(len(motion), bool)
        for limb, frames in _extremes_and_contacts(motion).items():
            self._is_pose[limb][frames] = True

    def between(self, limb: str, start: int, end: int, worst: int) -> int:
        """The frame for a new key between two others, near the `worst` frame. It is a key pose from now on."""
        margin = max(1, int(_EDGE_SHARE * (end - start)))
        frames = np.arange(start + margin, end - margin + 1)
        for is_shared in (self._is_pose[limb], self._is_any_pose):
            if is_shared[frames].any():
                frames = frames[is_shared[frames]]
                break
        ideal = (start + end + 2 * worst) / 4
        frame = int(frames[abs(frames - ideal).argmin()])
        self._is_pose[limb][frame] = True
        self._is_any_pose[frame] = True
        return frame
