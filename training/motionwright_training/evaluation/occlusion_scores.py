"""Filling hidden limbs, in single poses and in clips, beside the baselines. Only hidden joints count."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from motionwright import Engine, Motion
from motionwright.body import quaternions
from motionwright.body.skeleton import PELVIS, joint_mask
from motionwright.progress import silent
from motionwright.repair.completion import completed_poses
from motionwright.repair.inpainting import inpainted
from motionwright.repair.interpolation import interpolated
from motionwright.repair.limbs import with_limbs_filled
from motionwright.repair.prior import pelvis_state
from motionwright.repair.schedules import COMPLETION, PAPER_COMPLETION, FlowSchedule

from ..corpus.clip import Clip
from .repair_errors import Scores, error_mm

OCCLUSIONS = {"a leg": "left_leg", "both legs": "legs", "both arms": "arms"}

_SEARCH_STRIDE = 5
"""The search knows every fifth training frame."""
_PELVIS_WEIGHTS = np.sqrt([400, 32, 32, 32], dtype=np.float32)
"""Of height and tilt against the seen joints' rotation matrices: the best for the search on the tuning poses."""
_BY_FRAME_STRIDE = 20
"""The prior is run on every so many frames of a clip."""
_GAP_SECONDS = (2.0, 3.0)
_STRETCH_SECONDS = (2.0, 2.6)
"""About as long as a tracker usually loses a limb."""

Joints = Bool[np.ndarray, " joints"]


def _with_pose(motion: Motion, rotations: np.ndarray, hidden: np.ndarray) -> Motion:
    return replace(motion, rotations=np.where(hidden[..., None], rotations, motion.rotations))


def _completed(
    engine: Engine,
    poses: Motion,
    hidden: np.ndarray,
    spread: float = 0.0,
    schedule: FlowSchedule = COMPLETION,
) -> Motion:
    """With no spread, `Engine.complete`'s first hypothesis for each frame. With a spread of one, its last."""
    masks = np.broadcast_to(hidden, poses.rotations.shape[:2])
    return completed_poses(engine.pose_prior, poses, masks, 0, np.full(len(poses), spread), schedule)


def _search_keys(root: np.ndarray, rotations: np.ndarray, hidden: Joints, with_pelvis: bool) -> np.ndarray:
    seen = np.flatnonzero(~hidden)[1:]
    keys = quaternions.to_matrix(rotations[:, seen].astype(np.float32)).reshape(len(root), -1)
    pelvis = _PELVIS_WEIGHTS * pelvis_state(root[:, 1], rotations[:, PELVIS]).astype(np.float32)
    return np.hstack([keys, pelvis]) if with_pelvis else keys


def _nearest(
    poses: Motion, training: Sequence[Clip], hidden: Joints, with_pelvis: bool
) -> Float[np.ndarray, "poses joints 4"]:
    """The rotations of the training frame whose seen joints, and perhaps pelvis, are nearest each pose's."""
    root = np.concatenate([clip.root[::_SEARCH_STRIDE] for clip in training])
    rotations = np.concatenate([clip.rotations[::_SEARCH_STRIDE] for clip in training])
    known = _search_keys(root, rotations, hidden, with_pelvis)
    asked = _search_keys(poses.root, poses.rotations, hidden, with_pelvis)
    return rotations[((known**2).sum(1) - 2 * asked @ known.T).argmin(1)]


def completion_scores(engine: Engine, poses: Motion, training: Sequence[Clip] = ()) -> Scores:
    mean = engine.pose_prior.moments.typical(poses.offsets, poses.fps).rotations
    for name, part in OCCLUSIONS.items():
        hidden = joint_mask([part])
        first = _completed(engine, poses, hidden)
        last = _completed(engine, poses, hidden, spread=1.0)
        guesses = {
            "mean pose": _with_pose(poses, mean, hidden),
            "first hypothesis": first,
            "last hypothesis": last,
        }
        for search, with_pelvis in {"nearest pose": False, "nearest pose and pelvis": True}.items():
            if training:
                guesses[search] = _with_pose(poses, _nearest(poses, training, hidden, with_pelvis), hidden)
        for method, guess in guesses.items():
            yield f"Pose, {name}: {method}, mm", error_mm(guess, poses, hidden)
        yield f"Pose, {name}: from the first hypothesis to the last, mm", error_mm(first, last, hidden)


def schedule_scores(engine: Engine, poses: Motion) -> Scores:
    """D-Flow's first hypothesis by the default schedule and by the paper's, which takes minutes."""
    hidden = np.stack([joint_mask([part]) for part in OCCLUSIONS.values()]).repeat(len(poses), 0)
    poses = poses[np.resize(np.arange(len(poses)), len(hidden))]
    for name, schedule in {"default": COMPLETION, "paper": PAPER_COMPLETION}.items():
        yield f"Schedule, {name}, mm", error_mm(_completed(engine, poses, hidden, 0, schedule), poses, hidden)


def _during(motion: Motion, seconds: tuple[float, float]) -> Bool[np.ndarray, "frames 1"]:
    times = np.arange(len(motion))[:, None] / motion.fps
    return (seconds[0] <= times) & (times < seconds[1])


def clip_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """What is hidden is NaN, so nothing of it can leak. In the gap the root is lost too."""
    for clip in clips:
        truth = replace(clip, contacts=None)
        for name, part in OCCLUSIONS.items():
            hidden = joint_mask([part])
            yield f"Clip, {name}: repair, mm", error_mm(engine.repair(truth.with_gaps(hidden)), truth, hidden)
            stretch = hidden & _during(truth, _STRETCH_SECONDS)
            lost = truth.with_gaps(stretch)
            bridged = interpolated(lost, stretch, lost.lost_root)
            yield f"Clip, {name} for 0.6 s: repair, mm", error_mm(engine.repair(lost), truth, stretch)
            yield f"Clip, {name} for 0.6 s: interpolation, mm", error_mm(bridged, truth, stretch)
        gap = _during(truth, _GAP_SECONDS)
        lost = truth.with_gaps(gap, gap[:, 0])
        bridged = interpolated(lost, lost.lost_rotations, lost.lost_root)
        yield "Clip, 1 s gap: repair, mm", error_mm(engine.repair(lost), truth, gap)
        yield "Clip, 1 s gap: interpolation, mm", error_mm(bridged, truth, gap)


def rival_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """The other ways to fill a clip's hidden limbs, unplanted."""
    for clip in clips:
        truth = replace(clip, contacts=None)
        sparse = truth[::_BY_FRAME_STRIDE]
        for name, part in OCCLUSIONS.items():
            hidden = joint_mask([part])
            by_text_model = inpainted(engine.inpaint, truth.with_gaps(hidden), "", 0, True, silent)
            by_limb_network = with_limbs_filled(truth, np.broadcast_to(hidden, truth.rotations.shape[:2]))
            yield f"Clip, {name}: limb network, mm", error_mm(by_limb_network, truth, hidden)
            yield f"Clip, {name}: direct, mm", error_mm(by_text_model, truth, hidden)
            yield (
                f"Clip, {name}: D-Flow by frame, mm",
                error_mm(_completed(engine, sparse, hidden), sparse, hidden),
            )
