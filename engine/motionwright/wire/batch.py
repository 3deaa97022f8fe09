"""The messages behind the Rig and Batch panels: looking at rigs, retargeting and exporting."""

from typing import NotRequired, TypedDict

import numpy as np

from .job import Job
from .rig import Keying, RigDescription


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
