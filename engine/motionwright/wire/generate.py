"""The messages of generating. Places are in Blender's world, and frames count from the clip's first."""

from typing import Literal, NotRequired, TypedDict

import numpy as np

from .cues import HeldProp, LookPin, PropPin
from .hand_edits import HandEdits
from .hands import HandShape
from .job import Job
from .plans import Step
from .rig import Curves, Keying, RigDescription, SampledPose
from .sets import SeatPin, SetPin

CONTEXT_SECONDS = 0.6
"""How much of the motion on each side of a range the model is shown when it makes that range again."""


class BonePin(TypedDict):
    """A bone's head, its rotation or both, from `frame` to `until`. One row of values is held; more are a track."""

    kind: Literal["bone"]
    name: str
    bone: str
    frame: int
    until: int
    location: np.ndarray
    """(rows, 3)."""
    rotation: np.ndarray
    """(rows, 4), as wxyz quaternions."""
    axes: str
    """Those of "xyz" along which the location counts. It is free if there are none."""
    rotation_axes: str
    impact: NotRequired[bool]


class PosePin(TypedDict):
    """The whole body's pose, from `frame` to `until`."""

    kind: Literal["pose"]
    name: str
    frame: int
    until: int
    pose: SampledPose
    """Of one frame. Its `world` has one row, or one for each frame if the pose is moved meanwhile."""
    placed: bool
    """Whether the pose's place on the floor counts too."""


class Waypoints(TypedDict):
    """Places on the floor for the hips to pass over. Each list has an entry for each of the points."""

    kind: Literal["waypoints"]
    name: str
    points: np.ndarray
    point_names: list[str]
    frames: list[int]
    facings: list[list[float] | None]
    """The direction that the hips face, where that is pinned."""


class PathPin(TypedDict):
    """A curve on the floor, followed at an even pace."""

    kind: Literal["path"]
    name: str
    points: np.ndarray
    start: int
    end: int | None
    """None leaves the end to the prompt and the clip's length."""


class FloorPin(TypedDict):
    """A path that is not followed. Its heights are the floor's if the character starts on it."""

    kind: Literal["floor"]
    name: str
    points: np.ndarray


Pin = BonePin | PosePin | Waypoints | PathPin | FloorPin | LookPin | PropPin


class Block(TypedDict):
    prompt: str
    seconds: float
    seed: NotRequired[int]
    abrupt: NotRequired[bool]


class Sampling(TypedDict):
    model: str
    """A bundled model's name, or a checkpoint's absolute path."""
    seed: int
    steps: int | None
    """None is the model's own number, and likewise for the guidance."""
    guidance: float | None
    sampler: str


class ShotRequest(TypedDict):
    rig: RigDescription
    prompt: str | list[Block]
    count: int
    """How many variations to make."""
    seconds: float | None
    fps: float
    loop: bool
    plant: bool
    sampling: Sampling
    keying: Keying
    pins: list[Pin]
    hands: NotRequired[list[HandShape]]
    surroundings: NotRequired[list[SetPin | SeatPin]]
    edits: NotRequired[HandEdits]
    phase: NotRequired[float]
    """The share of its cycle by which a loop with no pins starts later, to be out of step with others."""
    steps: NotRequired[list[Step]]
    """The prompt's plan as the user corrected it, which is made in the prompt's place."""
    after: NotRequired[SampledPose]
    """The end of an action to continue. The curves are then made to be spliced onto it."""


class Miss(TypedDict):
    """A pin that is not met, at its worst frame."""

    pin: str
    frame: int
    distance: float
    """In Blender's units."""
    degrees: float


class PinCheck(TypedDict):
    """What the add-on needs in order to measure the pins on Blender's own evaluation of the rig."""

    pinned_bones: dict[str, str]
    """For each bone that has a pin, the one that must be at it. A pole stands for its elbow or knee."""
    props: dict[str, HeldProp]
    """By the name of each prop's pin."""
    hips: str
    extremities: list[str]
    """The bones by which a key pose is judged, besides the hips."""
    is_foreseen: bool
    """Whether the rig has no constraint or driver that the engine does not follow."""
    distance: float
    """A pin is met within this many of Blender's units, and within these `degrees`."""
    degrees: float


class Take(TypedDict):
    curves: Curves
    misses: list[Miss]
    notes: list[str]


class ShotReply(TypedDict):
    takes: list[Take]
    check: PinCheck


class AgainRequest(TypedDict):
    """The frames `start` to `end` of a sampled pose are to be made again."""

    rig: RigDescription
    pose: SampledPose
    loop: bool
    """Whether the pose's last frame repeats its first. The range then ends before it."""
    prompt: str | list[Block]
    start: int
    end: int
    parts: list[str]
    bones: list[str]
    """With no body parts and no bones, the whole body is made again."""
    sampling: Sampling
    pins: list[Pin]
    hands: NotRequired[list[HandShape]]
    surroundings: NotRequired[list[SetPin | SeatPin]]
    edits: NotRequired[HandEdits]


class Splice(TypedDict):
    """Curves that replace those of an action from the frame `start` on."""

    start: int
    curves: Curves


class AgainReply(TypedDict):
    take: Take
    """Its curves are for the frames of the range."""
    closing_frame: NotRequired[Curves]
    """For a loop's last frame, if the range holds its first."""
    check: PinCheck


SHOT = Job("generate.shot", ShotRequest, ShotReply)
AGAIN = Job("generate.again", AgainRequest, AgainReply)
