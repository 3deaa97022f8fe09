"""The messages about the engine itself."""

from typing import NotRequired, TypedDict

from .job import Job


class WarmRequest(TypedDict):
    model: NotRequired[str]


class WarmReply(TypedDict):
    device: str


WARM = Job("engine.warm", WarmRequest, WarmReply)
