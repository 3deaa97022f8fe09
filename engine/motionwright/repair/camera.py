"""A pinhole camera at the origin, level and looking along -Z, and the keypoints that detectors find in its pictures."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body.arrays import Array, like
from ..body.skeleton import joint_index
from ..errors import InputError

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

_ARMS_AND_LEGS = (
    "R.shoulder R.elbow R.wrist L.shoulder L.elbow L.wrist {}R.hip R.knee R.ankle L.hip L.knee L.ankle"
)
_FACE, _FEET = "R.eye L.eye R.ear L.ear", "L.big_toe L.small_toe L.heel R.big_toe R.small_toe R.heel"
_COCO_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
LAYOUTS = {
    17: ["nose", *(f"{side}.{name}" for name in _COCO_PAIRS for side in "LR")],
    18: f"nose neck {_ARMS_AND_LEGS.format('')} {_FACE}".split(),
    25: f"nose neck {_ARMS_AND_LEGS.format('pelvis ')} {_FACE} {_FEET}".split(),
}
"""By their number: COCO's keypoints, and OpenPose's COCO and BODY_25."""


def attachments(count: int) -> tuple[list[int], Float[np.ndarray, "count 3"]]:
    """For each keypoint of a layout, its joint and its offset from that joint in the T-pose."""
    joints, offsets = [], []
    for label in LAYOUTS[count]:
        side, _, name = label.rpartition(".")
        joint, (x, y, z) = _ON_BODY.get(name, (name, (0, 0, 0)))
        prefix = "" if joint == "head" else {"L": "left_", "R": "right_", "": ""}[side]
        joints.append(joint_index(prefix + joint))
        offsets.append((-x if side == "R" else x, y, z))
    return joints, np.array(offsets, float)


@dataclass(frozen=True)
class Camera:
    """In pixels, with y down from the top left corner. Without `focal`, the picture's diagonal stands in."""

    width: float = 1920
    height: float = 1080
    focal: float | None = None

    def __post_init__(self) -> None:
        if not all(1 <= size <= 1e6 for size in (self.width, self.height, self.focal_length)):
            raise InputError("A camera's width, height and focal length must be 1 to 1,000,000 pixels.")

    @property
    def focal_length(self) -> float:
        return float(np.hypot(self.width, self.height)) if self.focal is None else self.focal

    def project(self, points: Float[Array, "*b 3"]) -> Float[Array, "*b 2"]:
        slopes = points[..., :2] / (-points[..., 2:]).clip(0.1)
        return (
            slopes * like([1, -1], points) * self.focal_length + like([self.width, self.height], points) / 2
        )

    def slopes(self, pixels: Float[np.ndarray, "*b 2"]) -> Float[np.ndarray, "*b 2"]:
        """The x and y of each pixel's ray one metre from the camera."""
        return (pixels - np.array([self.width, self.height]) / 2) * (1, -1) / self.focal_length
