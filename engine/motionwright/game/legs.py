"""Legs bent to feet whose every place is already planned."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.skeleton import LEFT, PELVIS
from ..solve.feet.leg_geometry import Legs
from ..solve.feet.leg_ik import bend_legs
from ..solve.feet.plan import FootPlan
from ..solve.feet.roll import pitch

_FIRST_BEND = np.radians(40)
"""Of a knee, before it is bent to its foot. It only has to show which way the knee points."""
_SWINGING_REACH_SHARE = 0.995
"""Of its full length, the most that a leg in the air is straightened."""
_FLAT_WITHIN = np.radians(0.5)
"""A foot that is pitched less has both heel and toe down."""


def with_legs(
    motion: Motion,
    ankles: Float[np.ndarray, "frames 2 3"],
    feet: Float[np.ndarray, "frames 2 4"],
    knees_turn: Float[np.ndarray, "frames 2"],
    is_down: Bool[np.ndarray, "frames 2"],
    toe_length: float | None = None,
) -> Motion:
    """The motion with these ankles and world rotations of the feet, and knees that point so far left of +Z."""
    skeleton = motion.skeleton
    thighs = quaternions.multiply(quaternions.yaw(knees_turn), quaternions.exp(-_FIRST_BEND / 2 * LEFT))
    rotations = motion.rotations.copy()
    rotations[:, skeleton.hips] = quaternions.multiply(quaternions.inverse(rotations[:, [PELVIS]]), thighs)
    rotations[:, skeleton.knees] = quaternions.exp(_FIRST_BEND * LEFT)
    rotations[:, skeleton.toes] = quaternions.IDENTITY
    return with_feet_at(replace(motion, rotations=rotations), ankles, feet, is_down, toe_length)


def planned_contacts(
    is_down: Bool[np.ndarray, "frames 2"], tilt: Float[np.ndarray, "frames 2"]
) -> Bool[np.ndarray, "frames 2 2"]:
    """By side, then heel and toe. A foot that is pitched has only one of them down."""
    return np.stack([is_down & (tilt > -_FLAT_WITHIN), is_down & (tilt < _FLAT_WITHIN)], -1)


def with_feet_at(
    motion: Motion,
    ankles: Float[np.ndarray, "frames 2 3"],
    feet: Float[np.ndarray, "frames 2 4"],
    is_down: Bool[np.ndarray, "frames 2"],
    toe_length: float | None = None,
) -> Motion:
    """The motion with each knee bent in its own plane to these feet, and the contacts that they make."""
    plan = FootPlan(
        ankles=ankles,
        rotations=feet,
        contacts=planned_contacts(is_down, pitch(feet)),
        pinned=np.zeros_like(is_down),
        reach=_SWINGING_REACH_SHARE * Legs(motion).longest,
    )
    return bend_legs(motion, plan, toe_length=toe_length)


def on_the_feet_of(original: Motion, changed: Motion, toe_length: float | None = None) -> Motion:
    """The changed motion with its feet exactly where the original has them."""
    ankles = original.skeleton.ankles
    return with_feet_at(
        changed,
        original.positions[:, ankles],
        original.world_rotations[:, ankles],
        feet_down(original),
        toe_length,
    )
