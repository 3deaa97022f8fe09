"""The keys that a user has changed or locked, which are kept when a motion is made again."""

from typing import TypedDict

from .rig import SampledPose


class BoneEdit(TypedDict):
    bone: str
    is_location: bool
    """Whether it is the bone's location that was edited, and not its rotation or scale."""
    frames: list[int]
    """Counted from the clip's first."""


class HandEdits(TypedDict):
    bones: list[BoneEdit]
    frames: list[int]
    """All of the edits' frames, in rising order."""
    pose: SampledPose
    """The edited action on each of those frames."""
