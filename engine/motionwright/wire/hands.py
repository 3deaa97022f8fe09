"""The messages about fingers. Frames count from the clip's first."""

from typing import TypedDict

from .job import Job
from .rig import Curves, RigDescription, SampledPose

SHAPES = {
    "relaxed": "Loosely curled",
    "open": "Spread, as for a wave",
    "flat": "Straight and together, as on a floor or in a salute",
    "fist": "Clenched, with the thumb across the fingers",
    "grip": "Closed round a handle",
    "hold": "Curved round something larger, such as a mug, a ball or another hand",
    "pinch": "With the thumb on the tip of the index finger",
    "point": "With the index finger straight and the others closed",
    "trigger": "Gripping, with the index finger on a trigger",
    "claw": "Spread and hooked",
    "thumb": "Closed, with the thumb out",
}
"""What each shape of a hand looks like."""

NO_FINGERS = "none"
"""In place of a shape, it leaves the hand without finger motion for the whole clip."""


class HandShape(TypedDict):
    name: str
    hand: str
    """One of "left", "right" and "both". With a `bone` it is empty."""
    bone: str
    """A bone that stands for the hand that it is part of, or empty."""
    shape: str
    frame: int
    until: int | None
    """None is the clip's last frame."""


class AddRequest(TypedDict):
    """Sampled frames are to get fingers."""

    rig: RigDescription
    pose: SampledPose
    loop: bool
    """Whether the pose's last frame repeats its first."""
    prompt: str
    shapes: list[HandShape]
    edited_bones: list[str]
    """Those whose keys the user has changed or locked since they were written. Their hands keep their fingers."""
    overwrite: bool
    """Whether fingers that were posed, keyed or captured are replaced too."""


class AddReply(TypedDict):
    curves: Curves
    """Of the fingers alone."""
    notes: list[str]


ADD = Job("hands.add", AddRequest, AddReply)
