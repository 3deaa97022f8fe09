"""The messages behind the Rig and Batch panels: looking at rigs, retargeting and exporting."""

from typing import Literal, NotRequired, TypedDict

import numpy as np

from .hidden_blender import ActionCopy, ExportCopyRequest, Nothing
from .job import Job
from .repair import Fault
from .rig import Curves, Keying, RigDescription, SampledPose
from .takes import Facing, Floor, RestPose, Up


class DetectRequest(TypedDict):
    rig: RigDescription


class DetectReply(TypedDict):
    bones: dict[str, str]
    """From joints to bones' names: whatever was found, even if it is too little."""


DETECT = Job("rigs.detect", DetectRequest, DetectReply)


class CheckRequest(TypedDict):
    rigs: list[RigDescription]
    keying: NotRequired[Keying]


class CheckReply(TypedDict):
    roots: list[str | None]
    """The name of each rig's root bone, if it has one."""


CHECK = Job("rigs.check", CheckRequest, CheckReply)
"""Fails if a rig cannot take motion, so that a batch fails once and not for each take."""


class ToSampleRequest(TypedDict):
    rig: RigDescription
    to_key: bool
    """Whether keys will be written over the sample, which takes more bones than reading it does."""


class ToSampleReply(TypedDict):
    bones: np.ndarray


TO_SAMPLE = Job("rigs.to sample", ToSampleRequest, ToSampleReply)


class ListRequest(TypedDict):
    folder: str


class ListReply(TypedDict):
    paths: list[str]


LIST = Job("rigs.list", ListRequest, ListReply)
"""The motion files in a folder."""


class PromptsRequest(TypedDict):
    text: str


class PromptLine(TypedDict):
    prompt: str
    loop: bool


class PromptsReply(TypedDict):
    lines: list[PromptLine]


PROMPTS = Job("rigs.prompts", PromptsRequest, PromptsReply)
"""The prompts in a list that has one on each line."""


class FileSource(TypedDict):
    kind: Literal["file"]
    path: str


class ActionSource(TypedDict):
    kind: Literal["action"]
    name: str
    rig: RigDescription
    cyclic: bool
    pose: NotRequired[SampledPose]
    copy: NotRequired[ActionCopy]
    """In place of `pose`, for the hidden Blender to sample."""


class ReadingOverrides(TypedDict, total=False):
    """What the user says of the sources, in place of what the engine would find."""

    up: Up
    floor: Floor
    facing: Facing
    rest_pose: RestPose
    keep_place: bool
    fps: float | None


class RetargetRequest(TypedDict):
    source: FileSource | ActionSource
    reading: ReadingOverrides
    rigs: list[RigDescription]
    keying: Keying
    fps: float
    plant: bool
    blender: NotRequired[str]
    """The program, or a Python that has it as a module. Only a copy needs it."""


class RetargetedTake(TypedDict):
    name: str
    curves: list[Curves]
    """For each rig."""
    notes: list[list[str]]
    """For each rig: what was guessed about the source, and the checks that the result failed."""
    faults: list[Fault]
    """Those of the source, in the frames of the result."""


class RetargetReply(TypedDict):
    takes: list[RetargetedTake]


RETARGET = Job("rigs.retarget", RetargetRequest, RetargetReply)
"""Each animation of one source, on each rig."""


class ExportRequest(ExportCopyRequest):
    blender: str


EXPORT = Job("rigs.export", ExportRequest, Nothing)
"""Replaces any file at the output."""
