"""What tests measure on joint positions."""

import numpy as np

from motionwright.body.skeleton import CONTACT_JOINTS


def planted_speed(motion):
    """The mean speed of heels and toes flagged as planted, in m/s."""
    held = motion.contacts[1:] & motion.contacts[:-1]
    assert held.mean() > 0.1
    steps = np.linalg.norm(np.diff(motion.positions[:, CONTACT_JOINTS], axis=0), axis=-1)
    return steps[held].mean() * motion.fps


def accelerations(motion):
    """The joints' mean at each inner frame; entry n belongs to frame n + 1."""
    return np.linalg.norm(np.diff(motion.positions, 2, axis=0), axis=-1).mean(1) * motion.fps**2
