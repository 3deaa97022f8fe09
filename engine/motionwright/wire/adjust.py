"""The messages of adjusting a take, and of making others like it. Frames count from the sampled pose's first."""

from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from .generate import Pin, PinCheck, ShotReply, Take
from .hand_edits import HandEdits
from .job import Job
from .rig import RigDescription, SampledPose


class Amount(NamedTuple):
    neutral: float
    """The value that changes nothing."""
    least: float
    most: float


AMOUNTS = {
    "speed": Amount(1, 0.1, 10),
    "size": Amount(1, 0, 2.5),
    "energy": Amount(1, 0, 2),
    "lean": Amount(0, -45, 45),
    "crouch": Amount(0, -0.3, 0.5),
    "stride": Amount(1, 0.25, 2),
    "arm_spacing": Amount(0, -45, 90),
    "head_height": Amount(0, -60, 45),
    "travel_speed": Amount(0, 0, 15),
}
"""The numbers of an adjustment, which the engine and the sliders both keep within these bounds."""


class Adjustment(TypedDict):
    """The fields of the engine's own `Adjustment`."""

    amounts: dict[str, float]
    """By the names in `AMOUNTS`. The travel speed is in Blender's units a second."""
    mirror: bool
    trim: list[int]
    """The first and the last frame to keep."""
    start: int
    end: int


class AdjustRequest(TypedDict):
    rig: RigDescription
    """As it stands on the pose's first frame."""
    pose: SampledPose
    loop: bool
    """Whether the pose's last frame repeats its first. The adjustment's frames then end before it."""
    adjustment: Adjustment
    pins: list[Pin]
    """Those that the pose does not meet are left out of account."""
    tolerance: float | None
    """Metres that fewer keys may stray by, or None for a key on every frame."""


class AdjustReply(TypedDict):
    take: Take
    """Its curves are for the body alone."""
    source_frames: np.ndarray
    """The sampled frame that each frame of the curves shows."""
    body_channels: list[list[str]]
    """The bone and the property of each channel that the curves replace, even where they have no keys for it."""
    check: PinCheck


class LikeRequest(TypedDict):
    rig: RigDescription
    pose: SampledPose
    loop: bool
    prompt: str
    strength: float
    count: int
    seed: int
    model: str
    pins: list[Pin]
    """Those that the pose does not meet are left out of account."""
    edits: NotRequired[HandEdits]


class BodyBonesRequest(TypedDict):
    rig: RigDescription


class BodyBonesReply(TypedDict):
    bones: list[str]
    """Those that pose the body's joints, without the root and the fingers."""


ADJUST = Job("adjust.adjust", AdjustRequest, AdjustReply)
LIKE = Job("adjust.like", LikeRequest, ShotReply)
BODY_BONES = Job("adjust.body_bones", BodyBonesRequest, BodyBonesReply)
