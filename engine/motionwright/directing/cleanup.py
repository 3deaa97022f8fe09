"""The corrections of a model's raw clips, each applied only if its checkpoint asks for it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body.contacts import detect_contacts
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL
from ..body.smoothing import blurred_around, without_buzz
from ..finishing.finish import GENERATED, Policy
from ..pins.goals import Goals
from ..sampling.corrections import Correction
from ..sampling.model import TextModel

_BUZZ_METRES = 0.0025
"""A wobble from frame to frame that is smaller than this, or than the next, is the network's and not the body's."""
_BUZZ_RADIANS = 0.01
_TWITCH_FRAMES = 5
"""The length of the filter, so that it takes a twitch out whole."""
_TOE_CLEARANCE_METRES = 0.033
"""Takes a toe, whose joint rests at 2 cm, just over the 5 cm below which it is seen to drag."""
_JOIN_BLUR_SECONDS = 0.055
_JOIN_RADIUS_SECONDS = 0.4
_JOIN_EARLY_SECONDS = 0.1
"""The blur is centred this far inside the lead-in, where the fade between the two windows ends."""
_SLOWEST_STEADY_PACE = 0.25
"""Metres a second."""
_STEADY_WITHIN = 0.3
"""The share of the mean by which each second's travel may differ from it."""


def _where_pins_start_or_end(goals: Goals, frames: int) -> Bool[np.ndarray, " frames"]:
    """The frames around each change in what is pinned, on which the network twitches."""
    counts = np.bincount(goals.frame, minlength=frames)
    changes = np.diff(counts, prepend=counts[0]) != 0
    return ndimage.maximum_filter1d(changes, _TWITCH_FRAMES)


def cleaned_window(clip: Motion, goals: Goals, model: TextModel) -> Motion:
    """A window as sampled, planted wherever the model says so or the foot is seen to be still."""
    if model.needs(Correction.BUZZ):
        clip = without_buzz(clip, _BUZZ_METRES, _BUZZ_RADIANS, _where_pins_start_or_end(goals, len(clip)))
    contacts = detect_contacts(clip)
    return replace(clip, contacts=contacts if clip.contacts is None else contacts | clip.contacts)


def blurred_joins(take: Motion, joins: list[int], model: TextModel) -> Motion:
    """The take, smoothed around the frames at which the model stops repeating a lead-in."""
    if not model.needs(Correction.JOIN_BLUR):
        return take
    frames = np.array(joins, int) - model.frames(_JOIN_EARLY_SECONDS)
    return blurred_around(take, frames, _JOIN_BLUR_SECONDS, _JOIN_RADIUS_SECONDS)


def steady_step(clip: Motion, model: TextModel) -> Float[np.ndarray, " 3"] | None:
    """The root's step a frame that later windows must keep to, if the clip has settled into straight travel."""
    if not model.needs(Correction.STEADY_PACE):
        return None
    second = model.frames(1)
    once_under_way = clip.root[len(clip) // 3 :: second]
    if len(once_under_way) < 2:
        return None
    travels = np.diff(once_under_way, axis=0) * HORIZONTAL
    mean = travels.mean(0)
    pace = np.linalg.norm(mean)
    is_steady = (np.linalg.norm(travels - mean, axis=1) < _STEADY_WITHIN * pace).all()
    return mean / second if pace > _SLOWEST_STEADY_PACE and is_steady else None


def finishing_policy(model: TextModel) -> Policy:
    return (
        replace(GENERATED, toe_clearance=_TOE_CLEARANCE_METRES)
        if model.needs(Correction.TOE_LIFT)
        else GENERATED
    )
