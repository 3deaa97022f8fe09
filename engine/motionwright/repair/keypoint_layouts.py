"""The orders in which detectors list their 2D keypoints, and where each keypoint is on the body.

The fit reads OpenPose's BODY_25. To add a layout, add a row to `LAYOUTS`.
"""

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import LINEAGE, OFFSETS, joint_index
from ..errors import InputError
from .camera import Camera

Keypoints = Float[np.ndarray, "frames points 3"]
"""x and y in pixels, and a confidence, which is zero for a point that was not seen."""
MAX_FRAMES = 100_000
"""Nearly an hour of video."""


def _pairs(*names: str) -> str:
    return " ".join(f"L.{name} R.{name}" for name in names)


_COCO = f"nose {_pairs('eye', 'ear', 'shoulder', 'elbow', 'wrist', 'hip', 'knee', 'ankle')}"
_ARMS = "R.shoulder R.elbow R.wrist L.shoulder L.elbow L.wrist"
_LEGS = "R.hip R.knee R.ankle L.hip L.knee L.ankle"
_FACE = "R.eye L.eye R.ear L.ear"
_FEET = "L.big_toe L.small_toe L.heel R.big_toe R.small_toe R.heel"
_HALPE = f"{_COCO} - neck pelvis {_pairs('big_toe', 'small_toe', 'heel')}"
_MEDIAPIPE_FACE = "nose - L.eye - - R.eye - L.ear R.ear - -"
_MEDIAPIPE_ARMS = f"{_pairs('shoulder', 'elbow', 'wrist')} - - - - - -"

LAYOUTS = {
    # The number of points, and the names of the first of them. "-" is a point that the fit has no use for.
    "BODY_25": (25, f"nose neck {_ARMS} pelvis {_LEGS} {_FACE} {_FEET}"),
    "BODY_25B": (25, f"{_COCO} - - {_FEET}"),
    "BODY_135": (135, f"{_COCO} - - {_FEET}"),
    "OpenPose COCO": (18, f"nose neck {_ARMS} {_LEGS} {_FACE}"),
    "OpenPose MPI": (15, f"- neck {_ARMS} {_LEGS}"),
    "COCO": (17, _COCO),
    "COCO with feet": (23, f"{_COCO} {_FEET}"),
    "COCO-WholeBody": (133, f"{_COCO} {_FEET}"),
    "Halpe": (26, _HALPE),
    "Halpe whole body": (136, _HALPE),
    "MediaPipe": (33, f"{_MEDIAPIPE_FACE} {_MEDIAPIPE_ARMS} {_pairs('hip', 'knee', 'ankle', 'heel', 'big_toe')}"),
    "Human3.6M": (17, f"pelvis {_LEGS} - neck - - L.shoulder L.elbow L.wrist R.shoulder R.elbow R.wrist"),
    "MPII": (16, "R.ankle R.knee R.hip L.hip L.knee L.ankle pelvis neck - - "
             "R.wrist R.elbow R.shoulder L.shoulder L.elbow L.wrist"),
}  # fmt: skip
"""Of two with the same number of points, the earlier is meant unless the body's proportions clearly deny it."""

POINT_COUNTS = sorted({count for count, _names in LAYOUTS.values()})
BODY_25 = LAYOUTS["BODY_25"][1].split()

_ON_BODY = {
    "nose": ("head", (0, 0.03, 0.11)),
    "neck": ("neck", (0, -0.04, 0)),
    "pelvis": ("pelvis", (0, -0.07, 0)),
    "eye": ("head", (0.033, 0.065, 0.085)),
    "ear": ("head", (0.075, 0.045, 0)),
    "big_toe": ("foot", (-0.015, 0, 0.06)),
    "small_toe": ("foot", (0.04, 0, 0.02)),
    "heel": ("ankle", (0, -0.06, -0.05)),
}
"""The joint that carries each keypoint and where from it, for the left side. The rest are joints themselves."""
_SIDE_PREFIXES = {"L": "left_", "R": "right_", "": ""}

_BONES = (("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle"), ("shoulder", "hip"))
"""What every layout has, on both sides. The last is no bone, but about as long as one."""
_T_POSE = LINEAGE @ OFFSETS
_STRAIGHT_RADIANS = np.radians(7)
"""A few pixels of noise bend a straight leg by less than this."""
_FULL_LENGTH = 0.93
"""People's proportions differ from the default body's by about the rest."""
_CLEARLY_BETTER = 0.7
"""A later layout wins if its bones are out of proportion by less than this share of an earlier one's."""
_LARGEST_DEVIATION = 0.7
"""A bone of twice or half its length counts in full, so that one stray point cannot decide."""
_FEWEST_BONES = 4
"""A frame with fewer seen says nothing about proportions."""


def _attachment(label: str) -> tuple[int, tuple[float, ...]]:
    """The joint that carries a keypoint, and the keypoint's offset from it in the T-pose."""
    side, _, name = label.rpartition(".")
    joint, (x, y, z) = _ON_BODY.get(name, (name, (0, 0, 0)))
    prefix = "" if joint == "head" else _SIDE_PREFIXES[side]
    return joint_index(prefix + joint), (-x if side == "R" else x, y, z)


BODY_25_JOINTS = np.array([_attachment(label)[0] for label in BODY_25])
BODY_25_OFFSETS = np.array([_attachment(label)[1] for label in BODY_25], float)


def projected_keypoints(motion: Motion, camera: Camera, layout: str) -> Keypoints:
    """What a perfect detector of this layout gives for a motion in the camera's space, less the unused points."""
    count, labels = LAYOUTS[layout]
    keypoints = np.zeros((len(motion), count, 3))
    for column, label in enumerate(labels.split()):
        if label in BODY_25:
            joint, offset = _attachment(label)
            points = motion.positions[:, joint] + quaternions.rotate(
                motion.world_rotations[:, joint], np.array(offset)
            )
            keypoints[:, column] = np.column_stack([camera.project(points), np.ones(len(motion))])
    return keypoints


def _in_layout(keypoints: Keypoints, layout: str) -> Keypoints:
    """The keypoints in BODY_25's order, if they are in this layout. Those that it lacks are unseen."""
    reordered = np.zeros((len(keypoints), len(BODY_25), 3))
    for column, label in enumerate(LAYOUTS[layout][1].split()):
        if label in BODY_25:
            reordered[:, BODY_25.index(label)] = keypoints[:, column]
    return reordered


def _pixels_a_metre(keypoints: Keypoints, side: str, upper: str, lower: str) -> Float[np.ndarray, " frames"]:
    """The distance between two BODY_25 points over that on the default body when it stands. NaN if one is unseen."""
    ends = keypoints[:, [BODY_25.index(f"{side}.{name}") for name in (upper, lower)]]
    pixels = np.linalg.norm(ends[:, 0, :2] - ends[:, 1, :2], axis=-1)
    is_seen = (ends[..., 2] > 0).all(1) & (pixels > 0)
    upper_place, lower_place = (_T_POSE[joint_index(f"left_{name}")] for name in (upper, lower))
    return np.where(is_seen, pixels / np.linalg.norm(upper_place - lower_place), np.nan)


def legs_seen_straight(keypoints: Keypoints) -> Bool[np.ndarray, "frames 2"]:
    """Where each leg of BODY_25 points is a straight line, and is not shortened as one bent towards the camera is."""
    legs = []
    for side in "LR":
        thigh = _pixels_a_metre(keypoints, side, "hip", "knee")
        shin = _pixels_a_metre(keypoints, side, "knee", "ankle")
        whole_leg = _pixels_a_metre(keypoints, side, "hip", "ankle")
        trunk = _pixels_a_metre(keypoints, side, "shoulder", "hip")
        is_a_line = whole_leg > np.cos(_STRAIGHT_RADIANS / 2) * (thigh + shin) / 2
        legs.append(is_a_line & (np.minimum(thigh, shin) > _FULL_LENGTH * np.maximum(trunk, whole_leg)))
    return np.stack(legs, 1)


def _disproportion(keypoints: Keypoints) -> float:
    """The spread of the logarithms of the bones' lengths over a person's, in the median frame of BODY_25 points."""
    scales = [_pixels_a_metre(keypoints, side, *bone) for side in "LR" for bone in _BONES]
    logarithms = np.log(np.stack(scales, 1))
    telling = logarithms[np.isfinite(logarithms).sum(1) >= _FEWEST_BONES]
    if not len(telling):
        return np.nan
    deviations = abs(telling - np.nanmedian(telling, 1, keepdims=True)).clip(max=_LARGEST_DEVIATION)
    return float(np.median(np.nanmean(deviations, 1)))


def as_body_25(keypoints: Keypoints) -> Keypoints:
    """Keypoints of any of the `LAYOUTS` in BODY_25's order."""
    count = keypoints.shape[1]
    readings = [_in_layout(keypoints, name) for name, (points, _names) in LAYOUTS.items() if points == count]
    if not readings:
        raise InputError(
            f"No known layout has {count} keypoints. They have {', '.join(map(str, POINT_COUNTS))}."
        )
    best, *others = readings
    for other in others:
        if _disproportion(other) < _CLEARLY_BETTER * _disproportion(best):
            best = other
    return best
