"""The corrections of a model's raw clips, each applied only if its checkpoint asks for it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.contacts import contacts_of, detect_contacts
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL
from ..body.smoothing import blurred_around, filtered
from ..finishing.finish import GENERATED, Policy
from ..pins.goals import Goals
from ..sampling.corrections import Correction
from ..sampling.model import TextModel

_LOW_PASS = np.array([-1, 4, 10, 4, -1]) / 16
"""At 20 fps this passes 96% at 3 Hz, the pace of a sprint's steps, and nothing at 10 Hz."""
_SLIDE_SMOOTHING_SECONDS = 0.25
_LEAST_CONTACT = 0.05
"""Added to the count of planted points, so that the slide fades out while the body is in the air."""
_TOE_CLEARANCE_METRES = 0.033
_JOIN_BLUR_SECONDS = 0.055
_JOIN_RADIUS_SECONDS = 0.4
_JOIN_EARLY_SECONDS = 0.1
_SLOWEST_STEADY_PACE = 0.25
"""Metres a second."""
_STEADY_WITHIN = 0.3
"""The share of the mean by which each second's travel may differ from it."""


def cleaned_window(clip: Motion, model: TextModel) -> Motion:
    """A window as sampled, planted wherever the model says so or the foot is seen to be still."""
    if model.needs(Correction.LOW_PASS):
        clip = filtered(clip, _LOW_PASS)
    contacts = detect_contacts(clip)
    return replace(clip, contacts=contacts if clip.contacts is None else contacts | clip.contacts)


def blurred_joins(take: Motion, joins: list[int], model: TextModel) -> Motion:
    if not model.needs(Correction.JOIN_BLUR):
        return take
    frames = np.array(joins, int) - model.frames(_JOIN_EARLY_SECONDS)
    return blurred_around(take, frames, _JOIN_BLUR_SECONDS, _JOIN_RADIUS_SECONDS)


def without_root_slide(take: Motion, goals: Goals, model: TextModel) -> Motion:
    """The take less the mean slide of its planted feet, unless goals say where it goes."""
    if not model.needs(Correction.ROOT_SLIDE) or goals.fixes_x_or_z.any():
        return take
    contacts = contacts_of(take)
    is_held = (contacts[1:] & contacts[:-1])[..., None].astype(float)
    slides = np.diff(take.positions[:, take.skeleton.contact_joints], axis=0) * HORIZONTAL * is_held
    deviation = _SLIDE_SMOOTHING_SECONDS * take.fps
    total = ndimage.gaussian_filter1d(slides.sum(1), deviation, 0)
    count = ndimage.gaussian_filter1d(is_held.sum(1), deviation, 0)
    drift = np.pad(total / (count + _LEAST_CONTACT), ((1, 0), (0, 0))).cumsum(0)
    return take.moved(shift=-drift)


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
