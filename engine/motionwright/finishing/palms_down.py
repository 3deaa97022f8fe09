"""Rolling a hand that bears weight onto its palm, where a model has left it on its edge or its back."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.arrays import cross, dot, length, unit
from ..body.easing import runs, smoothstep
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, LEFT, PELVIS, UP
from ..solve.scene import Scene

_HIGHEST_METRES = 0.17
"""A wrist that is further above the ground bears no weight."""
_FADE_METRES = 0.06

_LEAST_STEEPNESS = 0.35
"""The height of the direction up a forearm that props the body. One that lies on the ground may rest on any side."""
_FADE_STEEPNESS = 0.25

_BALANCED_METRES = 0.35
"""With a foot this near to the ground under its trunk, a body stands, and its low hand is only picking something up."""
_FADE_BALANCE_METRES = 0.15

_STILL_SPEED = 0.5
"""Metres a second. A low hand that moves faster is on its way to a new place."""

_EASE_SECONDS = 0.05


def _bearing(motion: Motion, scene: Scene) -> Float[np.ndarray, "frames 2"]:
    """From 0 to 1, how surely each hand props the body up."""
    wrists = motion.positions[:, motion.skeleton.wrists]
    is_low = smoothstep((_HIGHEST_METRES - wrists[..., 1] + scene.height(wrists)) / _FADE_METRES)
    steepness = unit(motion.positions[:, motion.skeleton.elbows] - wrists)[..., 1]
    is_steep = smoothstep((steepness - _LEAST_STEEPNESS) / _FADE_STEEPNESS)

    trunk = motion.positions[:, [PELVIS, motion.skeleton.index("neck")]].mean(1, keepdims=True)
    under_trunk = trunk * HORIZONTAL + scene.height(trunk)[..., None] * UP
    nearest_foot = length(motion.positions[:, motion.skeleton.toes] - under_trunk).min(1)
    return is_low * is_steep * smoothstep((nearest_foot - _BALANCED_METRES) / _FADE_BALANCE_METRES)


def _eased(shares: Float[np.ndarray, "frames 2"], motion: Motion) -> Float[np.ndarray, "frames 2"]:
    ends = "nearest" if motion.stride is None else "wrap"
    return gaussian_filter1d(shares, _EASE_SECONDS * motion.fps, axis=0, mode=ends)


def pressing(motion: Motion, scene: Scene) -> Float[np.ndarray, "frames 2"]:
    """From 0 to 1, how surely each hand bears weight and stays where it is, so that it must touch the ground."""
    bearing = _bearing(motion, scene)
    if len(motion) < 2 or not bearing.any():
        return bearing
    speeds = length(np.gradient(motion.positions[:, motion.skeleton.wrists], axis=0))[..., 0] * motion.fps
    return _eased(bearing * smoothstep(2 - 2 * speeds / _STILL_SPEED), motion)


def with_palms_down(motion: Motion, scene: Scene, free: Float[np.ndarray, "frames 2"]) -> Motion:
    """The motion with such hands rolled about their own length, as far as they are `free`. No joint moves."""
    bearing = _bearing(motion, scene)
    if not bearing.any():
        return motion
    shares = free * _eased(bearing, motion)

    wrists = motion.skeleton.wrists
    own_axes = np.array([LEFT, -LEFT])
    world_up = quaternions.rotate(quaternions.inverse(motion.world_rotations[:, wrists]), UP)
    rolls = np.arctan2(dot(cross(UP, world_up), own_axes), dot(UP, world_up))[..., 0]
    # A hand on its back could roll either way, and must keep to one while it is down.
    for side in range(len(wrists)):
        for run in runs(shares[:, side] > 0):
            unwrapped = np.unwrap(rolls[run, side])
            whole_turns = np.round(np.average(unwrapped, weights=shares[run, side]) / (2 * np.pi))
            rolls[run, side] = unwrapped - 2 * np.pi * whole_turns

    rotations = motion.rotations.copy()
    rolled = quaternions.multiply(
        rotations[:, wrists], quaternions.exp((shares * rolls)[..., None] * own_axes)
    )
    rotations[:, wrists] = np.where(shares[..., None] > 0, rolled, rotations[:, wrists])
    return replace(motion, rotations=quaternions.continuous(rotations))
