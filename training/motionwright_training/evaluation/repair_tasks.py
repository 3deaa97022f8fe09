"""The repair tasks beside their baselines. Errors are mean distances of joints from the truth, in mm.

The defaults were tuned on the even-numbered clips, so scores come from the odd-numbered ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from motionwright import Engine, Motion, Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import ELBOWS, HORIZONTAL, KNEES, joint_index
from motionwright.body.splicing import chained
from motionwright.repair.camera import Camera
from motionwright.repair.faults import KINDS
from motionwright.repair.fit import fit_skeleton
from motionwright.repair.keypoint_layouts import projected_keypoints
from motionwright.repair.schedules import DENOISING

from ..corpus.clip import Clip
from .injected_faults import with_fault
from .occlusion_scores import clip_scores, completion_scores, rival_scores, schedule_scores
from .repair_errors import Scores, distances_mm, error_mm, means

_CLIP_SECONDS = 5
_SHORT_SECONDS = 2
"""The shortest clip that a fault is put in, and the length of a video."""
_POSES_PER_CLIP = 8
_SLOW_TASKS = ("schedules", "rivals")

_FILTER_SECONDS = {40: 0.09, 100: 0.16}
"""The Gaussian filter's best deviation for each noise in mm."""
_UNINFORMED_RADIANS = 0.3
"""The spread of every joint, in a prior that knows nothing."""
_CLIPS_BY_FLOW = 2
"""D-Flow's denoising takes many seconds a clip."""
_JITTER_RADIANS = 0.05
_JITTER_METRES = 0.01
_HARMLESS_MM = 10

_ENDS = ["left_wrist", "right_wrist", "left_ankle", "right_ankle"]
_SIX_TARGETS = [*_ENDS, "head", "pelvis"]
_TARGETS = (_ENDS, _SIX_TARGETS, ["left_wrist", "right_wrist", "head"], ["right_wrist"])
_BEFORE_CAMERA = np.array([0, -1, -5])
"""Where the floor under the body is, in metres."""
_NOISE_PIXELS = 3


def _first_seconds(motion: Motion, seconds: float) -> Motion:
    return motion[: round(seconds * motion.fps)]


def denoising_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """Noise is Gaussian, on each axis. Its size and the body are not given away."""
    rng = np.random.default_rng(0)
    moments = engine.pose_prior.moments
    uninformed = moments._replace(covariance=_UNINFORMED_RADIANS**2 * np.eye(len(moments.covariance)))
    for number, truth in enumerate(clips):
        for noise, seconds in _FILTER_SECONDS.items():
            label = f"Denoise {noise} mm"
            points = rng.normal(truth.positions, noise / 1000)
            fitted = error_mm(engine.fit(points, truth.fps), truth)
            yield f"{label}: fit, mm", fitted
            yield (
                f"{label}: fit with no planting, mm",
                error_mm(fit_skeleton(moments, points, truth.fps), truth),
            )
            yield (
                f"{label}: that without the prior, mm",
                error_mm(fit_skeleton(uninformed, points, truth.fps), truth),
            )
            filtered = gaussian_filter1d(points, seconds * truth.fps, 0, mode="nearest")
            yield (
                f"{label}: Gaussian filter, mm",
                1000 * np.linalg.norm(filtered - truth.positions, axis=-1).mean(),
            )
            if number < _CLIPS_BY_FLOW:
                flowed = error_mm(engine.fit(points, truth.fps, schedule=DENOISING), truth)
                yield f"{label}: D-Flow over fit, ratio", flowed / fitted
        turns = rng.normal(0, _JITTER_RADIANS, truth.positions.shape)
        shaken = Motion(
            rng.normal(truth.root, _JITTER_METRES), quaternions.turned(truth.rotations, turns), truth.fps
        )
        yield "Jittery action: as given, mm", error_mm(shaken, truth)
        yield "Jittery action: denoise, mm", error_mm(engine.denoise(shaken), truth)


def detection_scores(engine: Engine, clips: Sequence[Motion], rounds: int = 1) -> Scores:
    """A fault is found if `repair` would replace one of its joints in at least half of its frames."""
    rng = np.random.default_rng(0)
    usable = [_first_seconds(clip, _CLIP_SECONDS) for clip in clips if len(clip) >= _SHORT_SECONDS * clip.fps]
    for clip in usable * rounds:
        for kind in KINDS:
            broken, where = with_fault(clip, kind, rng)
            found = (engine.detect(broken).mask & where).any(1).sum() >= where.any(1).sum() / 2
            yield f"Detect: {kind} found, %", 100.0 * found
            yield "Detect: all faults found, %", 100.0 * found


def harm_scores(engine: Engine, clips: Sequence[Motion], name: str = "Harm") -> Scores:
    """What the default Repair and Denoise do to clips that were given no fault."""
    for clip in clips:
        faults = list(engine.detect(clip))
        yield f"{name}: Repair changes, %", 100.0 * any(fault.certain for fault in faults)
        yield f"{name}: Detect has doubts, %", 100.0 * any(not fault.certain for fault in faults)
        furthest = distances_mm(engine.denoise(clip), clip).max()
        yield f"{name}: Denoise changes, %", 100.0 * (furthest > 0)
        yield f"{name}: Denoise moves a joint over 1 cm, %", 100.0 * (furthest > _HARMLESS_MM)


def reaching_scores(engine: Engine, poses: Motion) -> Scores:
    """The targets are joints of real poses, so they can be reached."""
    for row in range(len(poses)):
        names = _TARGETS[row % len(_TARGETS)]
        joints = [joint_index(name) for name in names]
        targets = poses.positions[row, joints]
        (pose,) = engine.reach([Pin(name, 0, target) for name, target in zip(names, targets, strict=True)])
        miss = np.linalg.norm(pose.positions[0, joints] - targets, axis=-1).max()
        turns = quaternions.log(pose.rotations[0])
        least_bend = min(*turns[KNEES, 0], *turns[ELBOWS, 1] * (-1, 1))
        yield "Natural IK: within 1 mm, %", 100.0 * (miss <= 1e-3)
        yield "Natural IK: bent backwards, %", 100.0 * (least_bend < -1e-3)
        if names == _SIX_TARGETS:
            yield "Natural IK: all joints from six targets, mm", error_mm(pose, poses[row : row + 1])


def keypoint_scores(engine: Engine, clips: Sequence[Motion]) -> Scores:
    """COCO's keypoints with noise, in 1080p. The error is taken from the pelvis."""
    rng = np.random.default_rng(0)
    camera = Camera()
    for clip in clips:
        turned = _first_seconds(clip, _SHORT_SECONDS).moved(rng.uniform(0, 2 * np.pi))
        truth = turned.moved(shift=_BEFORE_CAMERA - turned.root.mean(0) * HORIZONTAL)
        keypoints = projected_keypoints(truth, camera, "COCO")
        keypoints[..., :2] = rng.normal(keypoints[..., :2], _NOISE_PIXELS)
        middle = len(truth) // 2
        for name, frames in {"one picture": slice(middle, middle + 1), "video": slice(None)}.items():
            fitted = engine.fit_keypoints(keypoints[frames], camera, truth.fps, grounded=False)
            yield f"Keypoints, {name}, mm", error_mm(replace(fitted, root=truth.root[frames]), truth[frames])


def _middle(motion: Motion) -> Motion:
    frames = round(_CLIP_SECONDS * motion.fps)
    start = (len(motion) - frames) // 2
    return motion[start : start + frames]


def tasks(
    engine: Engine, clips: Sequence[Clip], count: int, training: Sequence[Clip] = ()
) -> dict[str, Callable[[], Scores]]:
    """The tasks by name, on the middle five seconds of up to `count` clips, and on poses drawn evenly from all."""
    rng = np.random.default_rng(0)
    motions = [clip.motion() for clip in clips]
    long = [_middle(motion) for motion in motions if len(motion) >= _CLIP_SECONDS * motion.fps]
    long = [long[index] for index in rng.permutation(len(long))[:count]]
    sources = [motions[index] for index in np.resize(rng.permutation(len(motions)), _POSES_PER_CLIP * count)]
    poses = chained([motion[rng.integers(len(motion), size=1)] for motion in sources])
    return {
        "poses": lambda: completion_scores(engine, poses, training),
        "schedules": lambda: schedule_scores(engine, poses[: 1 + count // 2]),
        "clips": lambda: clip_scores(engine, long),
        "rivals": lambda: rival_scores(engine, long),
        "denoising": lambda: denoising_scores(engine, long),
        "detection": lambda: detection_scores(engine, motions, rounds=1 + count // 16),
        "reaching": lambda: reaching_scores(engine, poses[: 2 * count]),
        "keypoints": lambda: keypoint_scores(engine, long[: 1 + count // 4]),
    }


def repair_scores(
    engine: Engine, clips: Sequence[Clip], count: int, training: Sequence[Clip] = ()
) -> dict[str, float]:
    """The quicker tasks' scores. `clips` is all of `val`, and the search is scored if `training` is given."""
    named = tasks(engine, clips[1::2], count, training)
    return means(score for name, task in named.items() if name not in _SLOW_TASKS for score in task())
