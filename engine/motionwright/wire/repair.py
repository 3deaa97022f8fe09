"""The messages about repair. Frames count from the first that was sampled, and a range includes its end."""

from typing import Literal, NotRequired, TypedDict

from .job import Job
from .rig import Curves, Keying, RigDescription, SampledPose

FaultKind = Literal["gap", "frozen", "flip", "spike", "impossible", "shift"]


class Fault(TypedDict):
    kind: FaultKind
    start: int
    end: int
    joints: list[str]
    certain: bool
    """False for what is odd but may be meant."""


class BoneFault(Fault):
    bones: list[str]


class Selection(TypedDict):
    """Joints, and the joints that some bones move, over a range of frames."""

    start: int
    end: int
    joints: NotRequired[list[str]]
    bones: NotRequired[list[str]]


class Animation(TypedDict):
    rig: RigDescription
    pose: SampledPose
    cyclic: bool
    """Whether the samples are one whole cycle of a loop, whose last frame is its first again."""


class DetectRequest(Animation):
    gaps: list[Selection]
    """Where keys are missing."""
    known: list[Fault]
    """Found in the take that the action was made from."""


class DetectReply(TypedDict):
    faults: list[BoneFault]


class MendRequest(Animation):
    hidden: list[Selection]
    """The rotations to replace."""
    unplaced: list[Selection]
    """Where these hold the pelvis, its position is replaced too."""
    shifted: list[Selection]
    """Where the body is only put back on the floor."""
    prompt: str
    seed: int
    plant: bool


class DenoiseRequest(Animation):
    where: Selection | None
    """None is every joint on every frame."""
    strength: float
    plant: bool


class Splice(TypedDict):
    start: int
    curves: Curves


class SplicesReply(TypedDict):
    splices: list[Splice]
    """One for each stretch of frames that changed."""


class CompleteRequest(TypedDict):
    rig: RigDescription
    pose: SampledPose
    bones: list[str]
    count: int
    seed: int
    variety: float


class PosesReply(TypedDict):
    poses: list[Curves]


class FitRequest(TypedDict):
    rig: RigDescription
    path: str
    file_fps: float
    fps: float
    width: int
    height: int
    focal: float | None
    keying: Keying


class FitReply(TypedDict):
    curves: Curves


DETECT = Job("repair.detect", DetectRequest, DetectReply)
MEND = Job("repair.mend", MendRequest, SplicesReply)
DENOISE = Job("repair.denoise", DenoiseRequest, SplicesReply)
COMPLETE = Job("repair.complete", CompleteRequest, PosesReply)
FIT = Job("repair.fit", FitRequest, FitReply)
