"""Stored clips, so that tests of the solve, rigs and repair do not depend on the bundled weights.

Release 0.2.0's `direct` model made them at 30 fps with `plant=False`, so they have a model's faults.
"""

from pathlib import Path

import numpy as np

from motionwright import Motion


def _stored(name):
    with np.load(Path(__file__).with_suffix(".npz")) as clips:
        return Motion(clips[f"{name}_root"], clips[f"{name}_rotations"], 30, clips[f"{name}_contacts"])


def sliding_walk():
    """Four seconds along +Z, with feet that slide."""
    return _stored("walk")


def standing():
    """Three seconds, with the arms down."""
    return _stored("stand")


def lying_down():
    """Four seconds from standing to lying, with arms that sink into the floor."""
    return _stored("lie_down")
