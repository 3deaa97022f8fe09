"""The messages about repair. Frames count from the first that was sampled, and a range includes its end."""

from typing import Literal, NotRequired, TypedDict

from .generate import BonePin, Splice
from .job import Job
from .rig import Curves, Keying, RigDescription, SampledPose

FaultKind = Literal["gap", "frozen", "flip", "spike", "impossible", "shift"]

CONTEXT_SECONDS = 2.0
"""What a repair reads on each side of the frames that it changes."""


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


class Sampled(TypedDict):
    rig: RigDescription
    pose: SampledPose


class Animation(Sampled):
    loop: bool
    """Whether the samples are whole cycles, so that the last frame is the first again."""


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


class EditReply(TypedDict):
    splices: list[Splice]
    """One for each stretch of frames that changed."""
    joints: list[str]
    """Those that changed."""


class CompleteRequest(Sampled):
    bones: list[str]
    count: int
    seed: int
    variety: float


class ReachRequest(Sampled):
    pins: list[BonePin]
    count: int
    seed: int


class PosesReply(TypedDict):
    poses: list[Curves]
    missed: list[str]
    """The names of the pins that the first pose does not meet."""


class FitRequest(TypedDict):
    rig: RigDescription
    path: str
    file_fps: float | None
    """None for the usual rate of such a file."""
    fps: float
    width: int
    height: int
    focal: float | None
    keying: Keying


class FitReply(TypedDict):
    curves: Curves
    notes: list[str]


DETECT = Job("repair.detect", DetectRequest, DetectReply)
MEND = Job("repair.mend", MendRequest, EditReply)
DENOISE = Job("repair.denoise", DenoiseRequest, EditReply)
COMPLETE = Job("repair.complete", CompleteRequest, PosesReply)
REACH = Job("repair.reach", ReachRequest, PosesReply)
FIT = Job("repair.fit", FitRequest, FitReply)
