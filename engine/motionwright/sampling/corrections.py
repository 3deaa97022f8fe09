"""The faults of a model's raw output that the engine can correct. A checkpoint lists those that it needs."""

from enum import StrEnum


class Correction(StrEnum):
    BUZZ = "buzz"
    """Filter out a small wobble from frame to frame."""
    TOE_LIFT = "toe_lift"
    """Lift toes that drag through a step."""
    JOIN_BLUR = "join_blur"
    """Blur the frames where one window takes over from another."""
    LONE_PINS = "lone_pins"
    """Soften the twitch, or the drop, with which the network meets a single pin."""
    STEADY_PACE = "steady_pace"
    """Keep a long walk from slowing down from window to window."""


UNLISTED = tuple(Correction)
"""What a checkpoint gets if it has no list, as none from release 0.2.0 has."""
