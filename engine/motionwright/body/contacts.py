"""Finding planted feet in motion that does not say: a heel or toe that is low and slow."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from .floor import sole_heights
from .motion import Motion
from .skeleton import XZ

_HIGHEST_METRES = np.array([0.04, 0.05, 0.04, 0.05])
"""For a heel and a toe over their standing heights. Rigs differ more in where they put the toe joint."""

_STANDING_SPEED = 0.22
"""Metres a second at which a planted foot may seem to move, under a body that stands."""

_SHARE_OF_PACE = 0.2
"""Of the body's own speed, which is allowed on top: a runner's foot never quite stops in a capture."""

_SMOOTHING_SECONDS = 0.025
"""Enough to take a capture's shake out of a foot's speed."""

_SHORTEST_CONTACT_SECONDS = 0.06
"""Less than a sprinter's foot stays down."""

_SHORTEST_LIFT_SECONDS = 0.08
"""A contact that breaks for less than this is one contact."""

_JUMP_METRES = 0.08
"""A foot that moves this much further in one frame than a planted one may is somewhere else afterwards."""

ByStep = Bool[np.ndarray, "frames-1 4"]
"""A row for each step from one frame to the next."""


def _lengths(vectors: Float[np.ndarray, "*b n"]) -> Float[np.ndarray, "*b"]:
    return np.linalg.norm(vectors, axis=-1)


def _without_flicker(held: ByStep, fps: float) -> ByStep:
    """With short breaks closed, and then short contacts dropped."""
    shortest_lift = max(1, round(_SHORTEST_LIFT_SECONDS * fps))
    shortest_contact = max(1, round(_SHORTEST_CONTACT_SECONDS * fps))
    joined = ndimage.grey_closing(held, (shortest_lift, 1))
    return ndimage.grey_opening(joined, (shortest_contact, 1))


def detect_contacts(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    """Which heels and toes are planted on a floor at zero. No contact lasts across a jump of the foot."""
    low = sole_heights(motion) < _HIGHEST_METRES
    if len(motion) == 1:
        return low
    steps = np.diff(motion.positions[:, motion.skeleton.contact_joints], axis=0)
    smooth_steps = ndimage.gaussian_filter1d(steps, _SMOOTHING_SECONDS * motion.fps, axis=0, mode="nearest")
    pace = _lengths(np.diff(motion.root[:, XZ], axis=0))[:, None]
    allowed = _STANDING_SPEED / motion.fps + _SHARE_OF_PACE * pace
    slow = _lengths(smooth_steps) < allowed
    held = _without_flicker(slow & low[1:] & low[:-1], motion.fps)

    contacts = np.zeros_like(low)
    contacts[:-1] |= held
    contacts[1:] |= held
    jumps = _lengths(steps) > allowed + _JUMP_METRES
    contacts[1:] &= ~(jumps & contacts[:-1])
    return contacts


def contacts_of(motion: Motion) -> Bool[np.ndarray, "frames 4"]:
    """The motion's own contacts, or else those that are found in it."""
    return detect_contacts(motion) if motion.contacts is None else motion.contacts
