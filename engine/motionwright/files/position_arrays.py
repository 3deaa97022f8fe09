"""Finding joint positions among a file's arrays: which array, which axis is which, and in whose order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.skeleton import ANKLES, ELBOWS, HIPS, HUMAN, KNEES, SHOULDERS, WRISTS, XZ
from ..errors import InputError
from .joint_layouts import JOINT_COUNTS, JOINT_LAYOUTS, JointLayout
from .plain_data import numbers

Points = Float[np.ndarray, "frames columns 3"]

POSITION_ARRAYS = {
    "posed_joints": 30.0,  # Kimodo
    "motion": 20.0,  # MDM and its followers
    "keypoints3d_optim": 60.0,  # AIST++
}
"""Names under which one tool saves positions, with its rate. They are tried before a file's other arrays."""

_FEATURE_LAYOUTS = {263: (22, 20.0), 251: (21, 12.5)}
"""The number of joints and the rate, by the width of HumanML3D's features and of KIT-ML's."""

_HUMANML_FPS = 20.0

_ROOT_FEATURES = 4
"""The pelvis's turn and step along the floor to the next frame, and its height."""

_BONES = np.concatenate(
    [
        np.transpose([HIPS, KNEES]),
        np.transpose([KNEES, ANKLES]),
        np.transpose([SHOULDERS, ELBOWS]),
        np.transpose([ELBOWS, WRISTS]),
        np.transpose([HIPS, SHOULDERS]),
        [HIPS, SHOULDERS],
    ]
)
"""Pairs of joints that every layout has, and that keep about the same distance."""

_WORST_FIT = 0.3
"""Of `_misfit`. People of any build stay under half of this, and joints in a wrong order come to twice as much."""

_SAMPLES = 200
"""So many frames, spread over the take, are enough to judge it."""

_LEAST_PIXELS = 20
"""Points that spread further than this in two columns, with a third between 0 and 1, are in a picture."""

_HIGHEST_CONFIDENCE = 1.5
"""Some detectors' scores go a little past 1."""


@dataclass(frozen=True, eq=False)
class JointPositions:
    """One clip, in the file's own axes and units."""

    points: Points
    layout: JointLayout
    fps: float | None
    """That of the tool whose form this is, if the form tells."""


def _bone_lengths(body_points: Float[np.ndarray, "frames joints 3"]) -> Float[np.ndarray, "frames bones"]:
    return np.linalg.norm(body_points[:, _BONES[:, 0]] - body_points[:, _BONES[:, 1]], axis=-1)


def _misfit(points: Points, layout: JointLayout) -> float:
    """How unlike a person's the bones are in this order: the mean logarithm of their ratios, size aside."""
    lengths = _bone_lengths(layout.on_body(points[:: 1 + len(points) // _SAMPLES]))
    usual = _bone_lengths((HUMAN.lineage @ HUMAN.offsets)[None])
    with np.errstate(divide="ignore"):
        ratios = np.log(lengths / usual)
    ratios = ratios[~np.isnan(ratios)]
    if not ratios.size or not np.isfinite(size := np.median(ratios)):
        return np.inf
    return float(abs(ratios - size).clip(max=1).mean())


def _layout_of(points: Points) -> JointLayout | None:
    layouts = [layout for layout in JOINT_LAYOUTS if points.shape[1] in layout.counts]
    best = min(layouts, key=lambda layout: _misfit(points, layout))
    return best if _misfit(points, best) < _WORST_FIT else None


def _from_features(features: Float[np.ndarray, "frames width"], joints: int) -> Points:
    """HumanML3D's features hold the joints about the pelvis, in axes that turn with it."""
    headings = -2 * (np.cumsum(features[:, 0]) - features[:, 0])
    turns = quaternions.yaw(headings)
    steps = np.zeros((len(features), 3))
    steps[1:, XZ] = features[:-1, 1:3]
    path = np.cumsum(quaternions.rotate(turns, steps), axis=0)
    about_pelvis = np.zeros((len(features), joints, 3))
    about_pelvis[:, 0, 1] = features[:, 3]
    about_pelvis[:, 1:] = features[:, _ROOT_FEATURES:][:, : 3 * (joints - 1)].reshape(len(features), -1, 3)
    return path[:, None] + quaternions.rotate(turns[:, None], about_pelvis)


def _readings(array: np.ndarray) -> list[tuple[np.ndarray, float | None]]:
    """The ways in which the array could be clips (clips, frames, columns, 3), each with the rate that it implies."""
    shape = array.shape
    readings: list[tuple[np.ndarray, float | None]] = []
    if 2 <= len(shape) <= 4 and shape[-2] in JOINT_COUNTS and shape[-1] in (3, 4):  # a fourth is a confidence
        readings.append((np.array(array[..., :3], ndmin=4), None))
    if 3 <= len(shape) <= 4 and shape[-3] in JOINT_COUNTS and shape[-2] == 3:
        readings.append((np.moveaxis(np.array(array, ndmin=4), -1, 1), None))
    if 2 <= len(shape) <= 3 and shape[-1] / 3 in JOINT_COUNTS:
        readings.append((array.reshape(-1, shape[-2], shape[-1] // 3, 3), None))
    if 2 <= len(shape) <= 3 and shape[-1] in _FEATURE_LAYOUTS:
        joints, fps = _FEATURE_LAYOUTS[shape[-1]]
        readings.append((np.array([_from_features(clip, joints) for clip in np.array(array, ndmin=3)]), fps))
    return readings


def _check_not_in_a_picture(points: Points, name: str) -> None:
    seen = points[np.isfinite(points).all(-1)]
    if (
        len(seen)
        and np.ptp(seen[:, :2]) > _LEAST_PIXELS
        and seen[:, 2].min() >= 0
        and seen[:, 2].max() <= _HIGHEST_CONFIDENCE
    ):
        raise InputError(
            f"{name} holds points in a picture, and not in space. Give 2D keypoints to Repair as JSON, "
            "or to `Engine.fit_keypoints`."
        )


def _starts_as_humanml(array: np.ndarray, points: Points) -> bool:
    """HumanML3D's joints, and those of the models trained on it, start exactly over the origin."""
    pelvis = points[:, 0, XZ]
    is_its_shape = array.shape[-2:] == (len(HUMAN), 3)
    return is_its_shape and not pelvis[0].any() and bool(pelvis[1:, 0].all()) and len(pelvis) > 1


def _unseen_as_nan(points: Points) -> Points:
    """Tools write zeros for a frame in which they found nobody."""
    unseen = ~np.isfinite(points).all(-1, keepdims=True) | ~points.any((1, 2), keepdims=True)
    return np.where(unseen, np.nan, points)


def _clips_in(array: np.ndarray, fps: float | None, name: str) -> list[JointPositions]:
    for clips, implied_fps in _readings(array):
        first = _unseen_as_nan(clips[0])
        _check_not_in_a_picture(first, name)
        if layout := _layout_of(first):
            fps = implied_fps or fps or (_HUMANML_FPS if _starts_as_humanml(array, first) else None)
            return [JointPositions(_unseen_as_nan(clip), layout, fps) for clip in clips]
    return []


def positions_in(arrays: dict[str, Any], name: str) -> list[JointPositions]:
    """The clips in the first array that holds a person's joints; none if no array does."""
    for key in sorted(arrays, key=lambda key: key not in POSITION_ARRAYS):
        array = numbers(arrays[key])
        if array is not None and (clips := _clips_in(array, POSITION_ARRAYS.get(key), name)):
            return _cut_to_length(clips, numbers(arrays.get("lengths")))
    return []


def _cut_to_length(clips: list[JointPositions], lengths: np.ndarray | None) -> list[JointPositions]:
    """Generators pad a batch's clips to one length, and list their true ones."""
    if lengths is None or lengths.shape != (len(clips),) or not (lengths >= 1).all():
        return clips
    ends = lengths.clip(max=len(clips[0].points)).astype(int)
    return [
        JointPositions(clip.points[:end], clip.layout, clip.fps)
        for clip, end in zip(clips, ends, strict=True)
    ]
