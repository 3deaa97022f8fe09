"""The jobs that make motion for two characters together."""

from typing import TypedDict

from .generate import ShotReply, ShotRequest
from .job import Job

EXAMPLES = ("shake hands", "high five", "hug", "punch", "hand over", "argue", "talk")
"""A prompt for each interaction that there is."""


class RecogniseRequest(TypedDict):
    prompt: str


class RecogniseReply(TypedDict):
    is_together: bool
    """Whether the prompt names something that two do with each other."""


class DuetRequest(TypedDict):
    shots: list[ShotRequest]
    """Two, the lead's first. Its prompt, length, rate and sampling count for both."""


class DuetReply(TypedDict):
    shots: list[ShotReply]
    """With one take each."""


RECOGNISE = Job("partners.recognise", RecogniseRequest, RecogniseReply)
DUET = Job("partners.duet", DuetRequest, DuetReply)
