"""The pins that a result does not meet, by the engine's account and by Blender's."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.bundle import wire
from .pin_errors import PinError
from .pin_frames import ClipFrames


@dataclass(frozen=True)
class Miss:
    """A pin that is not met, at its worst frame of the scene. An amount that is within the tolerance is zero."""

    pin: str
    frame: int
    distance: float
    degrees: float
    is_overruled: bool
    """Whether the keys meet the pin, and something in the scene then takes the bone away."""


def misses_of(
    foreseen: Sequence[wire.generate.Miss],
    measured: Sequence[PinError],
    clip: ClipFrames,
    check: wire.generate.PinCheck,
) -> list[Miss]:
    """One for each pin that the engine has `foreseen` would be missed, or that is `measured` to be."""
    out_of_reach = {miss["pin"] for miss in foreseen}
    misses = []
    for miss in foreseen:
        frame = clip.timing.scene_frame(clip.origin + miss["frame"])
        misses.append(Miss(miss["pin"], frame, miss["distance"], miss["degrees"], is_overruled=False))
    for error in measured:
        distance = error.distance if error.distance > check["distance"] else 0.0
        degrees = error.degrees if error.degrees > check["degrees"] else 0.0
        if distance or degrees:
            misses.append(Miss(error.pin, error.frame, distance, degrees, error.pin not in out_of_reach))

    worst_last = sorted(misses, key=lambda miss: in_tolerances(miss, check))
    worst = {miss.pin: miss for miss in worst_last}
    return sorted(worst.values(), key=lambda miss: miss.frame)


def in_tolerances(error: Miss | PinError, check: wire.generate.PinCheck) -> float:
    """The error's size as a multiple of what is allowed, so that distances and angles can be compared."""
    return max(error.distance / check["distance"], error.degrees / check["degrees"])
