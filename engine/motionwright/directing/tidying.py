"""Two small faults of the models' raw output: a buzz from frame to frame, and a root that outruns the feet."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..body.contacts import contacts_of, detect_contacts
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS
from ..body.smoothing import filtered

_SMOOTHING_SECONDS = 0.25
_LOW_PASS = np.array([-1, 4, 10, 4, -1]) / 16
"""At 20 fps this passes 96% at 3 Hz, the pace of a sprint's steps, and nothing at 10 Hz."""


def without_buzz(motion: Motion) -> Motion:
    """Without the buzz, and planted wherever the model says so or the foot is seen to be still."""
    motion = filtered(motion, _LOW_PASS)
    return replace(
        motion, contacts=detect_contacts(motion) | (False if motion.contacts is None else motion.contacts)
    )


def gripping(motion: Motion) -> Motion:
    """The root's path less the mean slide of the planted feet, which leaves the legs little to make up."""
    contacts = contacts_of(motion)
    held = (contacts[1:] & contacts[:-1])[..., None].astype(float)
    slides = np.diff(motion.positions[:, CONTACT_JOINTS], axis=0) * (1, 0, 1) * held
    total, count = (
        ndimage.gaussian_filter1d(x.sum(1), _SMOOTHING_SECONDS * motion.fps, 0) for x in (slides, held)
    )
    return motion.moved(shift=-np.pad(total / (count + 0.05), ((1, 0), (0, 0))).cumsum(0))
