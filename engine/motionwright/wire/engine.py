"""The messages about the engine itself."""

from typing import NotRequired, TypedDict

from .job import Job


class WarmRequest(TypedDict):
    model: NotRequired[str]
    """`direct`, `manifold` or a checkpoint's path."""


class WarmReply(TypedDict):
    device: str
    """`cpu`, `cuda` or `mps`."""
    notes: list[str]
    """Says so if the GPU failed and the processor took over."""


WARM = Job("engine.warm", WarmRequest, WarmReply)
