"""The repair tasks beside their baselines. Errors are mean distances of joints from the truth, in mm.

The defaults were tuned on the even-numbered `val` clips, so scores come from the odd-numbered ones.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from motionwright import Engine, Motion, Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import ANKLES, ELBOWS, FPS, JOINTS, KNEES, joint_mask
from motionwright.body.splicing import chained
from motionwright.repair.camera import Camera, attachments
from motionwright.repair.completion import completed_poses
from motionwright.repair.detection import KINDS
from motionwright.repair.fit import fit_skeleton
from motionwright.repair.hypotheses import with_second_opinion
from motionwright.repair.interpolation import interpolated
from motionwright.repair.schedules import COMPLETION, DENOISING, PAPER_COMPLETION, FlowSchedule

from ..corpus.clip import Clip
from .injected_faults import with_fault

Scores = Iterator[tuple[str, float]]
"""A label may come many times; its figure is the mean."""

OCCLUSIONS = {"a leg": "left_leg", "both legs": "legs", "both arms": "arms"}
_HYPOTHESES, _CLIP_FRAMES, _POSES_PER_CLIP = 5, 5 * FPS, 8
_SELDOM_TURNED = [*ANKLES, JOINTS.index("head")]
_ENDS = ["left_wrist", "right_wrist", "left_ankle", "right_ankle"]
_TARGETS = (_ENDS, [*_ENDS, "head", "pelvis"], ["left_wrist", "right_wrist", "head"], ["right_wrist"])


def _error(motion: Motion, truth: Motion, where: np.ndarray | None = None) -> float:
    distances = np.linalg.norm(motion.positions - truth.positions, axis=-1)
    return float(1000 * distances[... if where is None else np.broadcast_to(where, distances.shape)].mean())


def _with_pose(motion: Motion, rotations: np.ndarray, hidden: np.ndarray) -> Motion:
    return replace(motion, rotations=np.where(hidden[..., None], rotations, motion.rotations))


def _completed(
    engine: Engine, poses: Motion, hidden: np.ndarray, schedule: FlowSchedule, count: int
) -> Motion:
    """Each `count` rows in turn are the hypotheses of one pose, as `Engine.complete` gives them."""
    boldness = np.resize(np.linspace(0, 1, count), len(poses))
    masks = np.broadcast_to(hidden, (len(poses), 22))[:, 1:]
    found = completed_poses(engine.pose_prior, poses.rotations[:, 1:], masks, 0, boldness, schedule)
    return replace(poses, rotations=np.hstack([poses.rotations[:, :1], found]))


def _nearest_poses(poses: Motion, known: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Of the known rotations, by the chordal distance of the seen joints."""
    seen = np.flatnonzero(~hidden)[1:]
    ours, theirs = (
        quaternions.to_matrix(q[:, seen].astype(np.float32)).reshape(len(q), -1)
        for q in (poses.rotations, known)
    )
    return known[(ours @ theirs.T).argmax(1)]


def completion_scores(engine: Engine, poses: Motion, training: Sequence[Clip] = ()) -> Scores:
    """The baselines come from every fifth training frame."""
    repeated = poses[np.arange(len(poses)).repeat(_HYPOTHESES)]
    known = np.concatenate([clip.rotations[::5] for clip in training]) if training else None
    for name, part in OCCLUSIONS.items():
        hidden, label = joint_mask([part]), f"Pose, {name}"
        completed = _completed(engine, repeated, hidden, COMPLETION, _HYPOTHESES)
        yield f"{label}: D-Flow alone, mm", _error(completed, repeated, hidden)
        for row, found in enumerate(completed.rotations.reshape(-1, _HYPOTHESES, 22, 4)):
            found[:, 1:] = with_second_opinion(engine, poses[row : row + 1], hidden, found[:, 1:], 0)
        completed = _with_pose(repeated, completed.rotations, hidden)
        first, last = completed[::_HYPOTHESES], completed[_HYPOTHESES - 1 :: _HYPOTHESES]
        yield f"{label}: complete, mm", _error(completed, repeated, hidden)
        yield f"{label}: from the first hypothesis to the last, mm", _error(first, last, hidden)
        yield f"{label}: its first hypothesis, mm", _error(first, poses, hidden)
        if known is not None:
            mean = quaternions.exp(quaternions.log(known).mean(0))
            nearest = _nearest_poses(poses, known, hidden)
            yield f"{label}: mean pose, mm", _error(_with_pose(poses, mean, hidden), poses, hidden)
            yield f"{label}: nearest pose, mm", _error(_with_pose(poses, nearest, hidden), poses, hidden)


def schedule_scores(engine: Engine, poses: Motion) -> Scores:
    """D-Flow's first hypothesis by the default schedule and by the paper's, which takes minutes."""
    hidden = np.stack([joint_mask([part]) for part in OCCLUSIONS.values()]).repeat(len(poses), 0)
    poses = poses[np.resize(np.arange(len(poses)), len(hidden))]
    for name, schedule in (("default", COMPLETION), ("paper", PAPER_COMPLETION)):
        yield f"Schedule, {name}, mm", _error(_completed(engine, poses, hidden, schedule, 1), poses, hidden)


def clip_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """What is hidden is NaN, so nothing of it can leak. In the gap the root is lost too."""
    for truth in clips:
        for name, part in OCCLUSIONS.items():
            hidden = joint_mask([part])
            lost = replace(_with_pose(truth, np.array(np.nan), hidden), contacts=None)
            yield f"Clip, {name}: repair, mm", _error(engine.repair(lost), truth, hidden)
            mean = engine.pose_prior.moments.typical(truth.offsets, FPS).rotations
            yield f"Clip, {name}: mean pose, mm", _error(_with_pose(truth, mean, hidden), truth, hidden)
            by_frame = _completed(engine, truth[::10], hidden, COMPLETION, 1)
            yield f"Clip, {name}: pose prior alone, mm", _error(by_frame, truth[::10], hidden)
        gap = np.zeros((len(truth), 22), bool)
        gap[2 * FPS : 3 * FPS] = True
        lost = Motion(
            np.where(gap[:, :1], np.nan, truth.root), np.where(gap[..., None], np.nan, truth.rotations)
        )
        yield "Clip, 1 s gap: repair, mm", _error(engine.repair(lost, gap), truth, gap)
        yield "Clip, 1 s gap: interpolation, mm", _error(interpolated(lost, gap, gap[:, 0]), truth, gap)


def denoising_scores(engine: Engine, clips: Sequence[Motion], by_flow: int = 2) -> Scores:
    """Noise is Gaussian, on each axis. Its size and the body are not given away; the filter's width is its best."""
    rng, moments = np.random.default_rng(0), engine.pose_prior.moments
    uninformed = moments._replace(covariance=0.3**2 * np.eye(63))
    for number, truth in enumerate(clips):
        for noise, width in ((40, 1.8), (100, 3.2)):
            points, label = rng.normal(truth.positions, noise / 1000), f"Denoise {noise} mm"
            fitted = _error(engine.fit(points), truth)
            yield f"{label}: fit, mm", fitted
            yield f"{label}: fit with no planting, mm", _error(fit_skeleton(moments, points, FPS), truth)
            yield f"{label}: that without the prior, mm", _error(fit_skeleton(uninformed, points, FPS), truth)
            filtered = gaussian_filter1d(points, width, 0, mode="nearest")
            distances = np.linalg.norm(filtered - truth.positions, axis=-1)
            yield f"{label}: Gaussian filter, mm", 1000 * distances.mean()
            if number < by_flow:
                flowed = _error(engine.fit(points, schedule=DENOISING), truth)
                yield f"{label}: D-Flow over fit, ratio", flowed / fitted
        shaken = Motion(
            rng.normal(truth.root, 0.01),
            quaternions.turned(truth.rotations, rng.normal(0, 0.05, (len(truth), 22, 3))),
        )
        yield "Jittery action: as given, mm", _error(shaken, truth)
        yield "Jittery action: denoise, mm", _error(engine.denoise(shaken), truth)


def detection_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """A fault is found if one of its joints is marked in at least half of its frames."""
    rng, marked = np.random.default_rng(0), [engine.detect(clip).mask.any(1) for clip in clips]
    yield "Detect: frames marked, all clips, %", 100 * np.concatenate(marked).mean()
    # Some recordings have a foot or the head turned right round, which is a fault and ought to be marked.
    bends = [
        np.linalg.norm(quaternions.log(clip.rotations[:, _SELDOM_TURNED]), axis=-1).max() for clip in clips
    ]
    clean = [marks for marks, bend in zip(marked, bends, strict=True) if bend < np.radians(120)]
    yield "Detect: frames marked, clean clips, %", 100 * np.concatenate(clean).mean()
    yield "Detect: clean clips, %", 100 * len(clean) / len(clips)
    for clip in (clip[:_CLIP_FRAMES] for clip in clips if len(clip) >= 2 * FPS):
        for kind in KINDS:
            broken, where = with_fault(clip, kind, rng)
            found = (engine.detect(broken).mask & where).any(1).sum() >= where.any(1).sum() / 2
            yield f"Detect: {kind} found, %", 100.0 * found
            yield "Detect: all faults found, %", 100.0 * found


def reaching_scores(engine: Engine, poses: Motion) -> Scores:
    """The targets are joints of real poses, so they can be reached."""
    for row in range(len(poses)):
        names = _TARGETS[row % len(_TARGETS)]
        joints = [JOINTS.index(name) for name in names]
        targets = poses.positions[row, joints]
        (pose,) = engine.reach([Pin(name, 0, target) for name, target in zip(names, targets, strict=True)])
        bends = quaternions.log(pose.rotations[0])
        miss = np.linalg.norm(pose.positions[0, joints] - targets, axis=-1).max()
        least_bend = min(*bends[KNEES, 0], *bends[ELBOWS, 1] * (-1, 1))
        yield "Natural IK: within 1 mm, %", 100.0 * (miss <= 1e-3)
        yield "Natural IK: bent backwards, %", 100.0 * (least_bend < -1e-3)
        if len(names) == 6:
            yield "Natural IK: all joints from six targets, mm", _error(pose, poses[row : row + 1])


def keypoint_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """COCO's keypoints with 3 pixels of noise, from 5 m in 1080p. The error is taken from the pelvis."""
    rng, camera, (joints, offsets) = np.random.default_rng(0), Camera(), attachments(17)
    for clip in clips:
        clip = clip[: 2 * FPS].moved(rng.uniform(0, 2 * np.pi))
        truth = clip.moved(shift=np.array([0, -1, -5]) - clip.root.mean(0) * (1, 0, 1))
        points = truth.positions[:, joints] + quaternions.rotate(truth.world_rotations[:, joints], offsets)
        keypoints = np.pad(rng.normal(camera.project(points), 3), ((0, 0), (0, 0), (0, 1)), constant_values=1)
        for name, frames in (("one picture", slice(FPS, FPS + 1)), ("video", slice(None))):
            fitted = engine.fit_keypoints(keypoints[frames], camera, FPS, grounded=False)
            yield f"Keypoints, {name}, mm", _error(replace(fitted, root=truth.root[frames]), truth[frames])


def tasks(
    engine: Engine, clips: Sequence[Clip], count: int, training: Sequence[Clip] = ()
) -> dict[str, Callable[[], Scores]]:
    """On the middle five seconds of up to `count` of these clips, and on poses drawn evenly from all of them."""
    rng, motions = np.random.default_rng(0), [clip.motion() for clip in clips]
    long = [m[(len(m) - _CLIP_FRAMES) // 2 :][:_CLIP_FRAMES] for m in motions if len(m) >= _CLIP_FRAMES]
    long = [long[i] for i in rng.permutation(len(long))[:count]]
    picks = np.resize(rng.permutation(len(motions)), _POSES_PER_CLIP * count)
    poses = chained([motions[i][rng.integers(len(motions[i]), size=1)] for i in picks])
    return {
        "poses": lambda: completion_scores(engine, poses, training),
        "schedules": lambda: schedule_scores(engine, poses[: 1 + count // 2]),
        "clips": lambda: clip_scores(engine, long),
        "denoising": lambda: denoising_scores(engine, long),
        "detection": lambda: detection_scores(engine, motions),
        "reaching": lambda: reaching_scores(engine, poses[: 2 * count]),
        "keypoints": lambda: keypoint_scores(engine, long[: 1 + count // 4]),
    }


def means(scores: Scores) -> dict[str, float]:
    figures = defaultdict(list)
    for label, figure in scores:
        figures[label].append(figure)
    return {label: float(np.mean(values)) for label, values in figures.items()}


def repair_scores(
    engine: Engine, clips: Sequence[Clip], count: int, training: Sequence[Clip] = ()
) -> dict[str, float]:
    """`clips` is all of `val`. The mean and nearest training pose are scored if `training` is given."""
    quick = (
        task for name, task in tasks(engine, clips[1::2], count, training).items() if name != "schedules"
    )
    return means(score for task in quick for score in task())
