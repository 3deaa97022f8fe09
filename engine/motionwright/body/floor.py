"""Finding the floor under a motion that may not stand on zero."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from .motion import Motion
from .skeleton import UP

FLOOR_SLACK_METRES = 0.015
"""A floor this near to where it is expected is left there: planting takes up the rest."""

FLOOR_PERCENTILE = 25
"""Of the heights at which feet rest. It passes over tiptoes and steps, and over a few feet that sink."""

_RESTING_SPEED = 0.3
"""Metres a second. A captured foot rolls and shakes by up to this much while it is down."""

_OTHER_JOINTS_SLACK_METRES = 0.15
"""How far a knee or hand may be under a resting sole. Captures put them that far through the floor."""

_SHORTEST_STANCE_SECONDS = 0.15
"""Longer than feet seem to stop at the top of a jump."""

_LOWEST_STANDING_METRES = 0.65
"""The pelvis over the sole. Lower than this, the body sits or lies, and its feet may rest on anything."""

ByFoot = Float[np.ndarray, "frames 4"]
"""A column for each contact joint: left heel, left toe, right heel, right toe."""


def sole_heights(motion: Motion) -> ByFoot:
    """The height of the floor that each heel and toe would stand on."""
    joints = motion.skeleton.contact_joints
    return motion.positions[:, joints, 1] - motion.rest_positions[joints, 1]


def resting_feet(motion: Motion, step: float = 0.0) -> Bool[np.ndarray, "frames 4"]:
    """Where a heel or toe is still, and is the body's lowest part or at most `step` above it."""
    feet = motion.positions[:, motion.skeleton.contact_joints]
    last_but_one = feet[-2:][:1]
    speeds = np.linalg.norm(np.diff(feet, axis=0, append=last_but_one), axis=-1) * motion.fps
    soles = sole_heights(motion)
    other_joints = motion.positions[..., 1] + _OTHER_JOINTS_SLACK_METRES
    lowest = np.fmin.reduce(np.hstack([soles, other_joints]), axis=1, keepdims=True)
    return (speeds < _RESTING_SPEED) & (soles - step <= lowest)


def lasting(flags: Bool[np.ndarray, " frames"], fps: float) -> Bool[np.ndarray, " frames"]:
    """The flags, less the runs that are too short to be a stance."""
    shortest = max(2, round(_SHORTEST_STANCE_SECONDS * fps))
    return ndimage.grey_opening(flags, shortest, mode="constant")


def is_standing_on(motion: Motion, soles: ByFoot) -> Bool[np.ndarray, "frames 4"]:
    """Where the pelvis is as high over each of these soles as that of someone who stands."""
    return motion.root[:, 1:2] - soles > _LOWEST_STANDING_METRES


def floor_level(motion: Motion) -> float:
    """The level on which feet come to rest; zero if that is about right, or they never do."""
    resting = resting_feet(motion)
    if not resting.any():
        return 0.0
    level = float(np.percentile(sole_heights(motion)[resting], FLOOR_PERCENTILE))
    return level if abs(level) > FLOOR_SLACK_METRES else 0.0


def footholds(motion: Motion, step: float = 0.0) -> Float[np.ndarray, "points 3"]:
    """The places on which the body is seen to stand. A foot up to `step` above the other counts too."""
    soles = sole_heights(motion)
    resting = resting_feet(motion, step)
    standing = resting & lasting(resting.any(1), motion.fps)[:, None] & is_standing_on(motion, soles)
    places = motion.positions[:, motion.skeleton.contact_joints][standing]
    places[:, 1] = soles[standing]
    return places


def grounded(motion: Motion) -> tuple[Motion, Float[np.ndarray, " 3"]]:
    """The motion with its floor at zero, and the shift that puts it back."""
    lift = floor_level(motion) * UP
    if not lift.any():
        return motion, lift
    return motion.moved(shift=-lift), lift
