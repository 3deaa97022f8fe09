"""PoseRFM's measures of a pose prior: FID, average pairwise distance (APD) and distance to the nearest pose."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from motionwright.body import quaternions
from motionwright.body.motion import Motion

from ..corpus.clip import Clip
from .retrieval import frechet

Poses = Float[np.ndarray, "n 21 4"]

_TRAINING_POSES, _CANDIDATES = 50_000, 32


def recorded_poses(clips: Sequence[Clip], count: int) -> Poses:
    """Evenly from all recorded frames."""
    poses = np.concatenate([clip.rotations for clip in clips if clip.recorded])
    return poses[:: max(len(poses) // count, 1)][:count, 1:]


def _positions(poses: Poses) -> Float[np.ndarray, "n 21 3"]:
    rotations = np.insert(poses, 0, quaternions.IDENTITY, axis=1)
    return Motion(np.zeros((len(poses), 3)), rotations).positions[:, 1:]


def _nearest(poses: Poses, known: Poses) -> float:
    """The mean joint angle to the nearest known pose, among those nearest in plain quaternion distance."""
    poses, known = (q.astype(np.float32) * np.sign(q[..., :1], dtype=np.float32) for q in (poses, known))
    flat, total = known.reshape(len(known), -1), 0.0
    for pose in poses:
        near = known[np.argpartition(-flat @ pose.ravel(), min(_CANDIDATES, len(known) - 1))[:_CANDIDATES]]
        total += np.linalg.norm(quaternions.difference(near, pose), axis=-1).mean(1).min()
    return float(total / len(poses))


def pose_scores(poses: Poses, held_out: Sequence[Clip], training: Sequence[Clip]) -> dict[str, float]:
    """FID is on joint positions from the pelvis, against held-out poses."""
    positions, real = _positions(poses), _positions(recorded_poses(held_out, _TRAINING_POSES))
    others = positions[np.random.default_rng(0).permutation(len(poses))]
    scores = {
        "Pose FID": frechet(positions.reshape(-1, 63), real.reshape(-1, 63)),
        "Pose APD, cm": 100 * float(np.linalg.norm(positions - others, axis=-1).mean()),
    }
    if training:
        scores["Nearest training pose, rad"] = _nearest(poses, recorded_poses(training, _TRAINING_POSES))
    return scores
