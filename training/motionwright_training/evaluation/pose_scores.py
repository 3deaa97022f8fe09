"""PoseRFM's measures of a pose prior: FID, average pairwise distance (APD) and distance to the nearest pose."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.body.skeleton import PELVIS

from ..corpus.clip import Clip
from .retrieval import frechet

Poses = Float[np.ndarray, "n 21 4"]

_RECORDED_POSES = 50_000
"""How many are compared with."""
_CANDIDATES = 32
"""The nearest in plain quaternion distance, among which the nearest in angle is looked for."""


def recorded_poses(clips: Sequence[Clip], count: int) -> Poses:
    """Up to `count` poses, evenly from all recorded frames."""
    rotations = np.concatenate([clip.rotations for clip in clips if clip.recorded])
    stride = max(len(rotations) // count, 1)
    return rotations[::stride][:count, 1:]


def _positions(poses: Poses) -> Float[np.ndarray, "n 21 3"]:
    """The joints under an upright pelvis at the origin."""
    rotations = np.insert(poses, PELVIS, quaternions.IDENTITY, axis=1)
    return Motion(np.zeros((len(poses), 3)), rotations).positions[:, 1:]


def _with_positive_w(poses: Poses) -> Poses:
    return (poses * np.sign(poses[..., :1])).astype(np.float32)


def _nearest_angle(poses: Poses, known: Poses) -> float:
    """The mean joint angle from a pose to the nearest known one."""
    known = _with_positive_w(known)
    rows = known.reshape(len(known), -1)
    angles = []
    for pose in _with_positive_w(poses):
        candidates = np.argpartition(-(rows @ pose.ravel()), min(_CANDIDATES, len(known) - 1))[:_CANDIDATES]
        turns = quaternions.difference(known[candidates], pose)
        angles.append(np.linalg.norm(turns, axis=-1).mean(1).min())
    return float(np.mean(angles))


def pose_scores(poses: Poses, held_out: Sequence[Clip], training: Sequence[Clip]) -> dict[str, float]:
    """The scores by name. FID is on joint positions from the pelvis, against held-out poses."""
    positions = _positions(poses)
    real = _positions(recorded_poses(held_out, _RECORDED_POSES))
    shuffled = positions[np.random.default_rng(0).permutation(len(poses))]
    scores = {
        "Pose FID": frechet(positions.reshape(len(positions), -1), real.reshape(len(real), -1)),
        "Pose APD, cm": 100 * float(np.linalg.norm(positions - shuffled, axis=-1).mean()),
    }
    if training:
        scores["Nearest training pose, rad"] = _nearest_angle(
            poses, recorded_poses(training, _RECORDED_POSES)
        )
    return scores
