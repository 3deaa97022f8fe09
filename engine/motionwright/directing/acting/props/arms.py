"""Putting a wrist on a track in closed form, so that the solve starts from a natural arm."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.arrays import cross, dot, length, unit
from ....body.layering import CHEST
from ....body.motion import Motion
from ....body.skeleton import ELBOWS, FORWARD, PARENTS, SHOULDERS, UP, WRISTS
from .grips import FINGERS, OUTWARD, for_side
from .rigid import Rigid, share_of_turns

_MOST_FLEXION = np.radians(148)
_LEAST_FLEXION = np.radians(4)
_EASY_SPAN_SHARE = 0.86
"""Of an arm's length."""
_EASY_ARM = np.array([0.0, -0.6, 0.8])
"""From a left shoulder to its wrist, in the chest's frame. The elbow of any other arm is swung on from this one's."""
_EASY_ELBOW = np.array([0.35, -0.75, -0.56])
"""The way that its elbow points."""
_SWIVELS = np.radians(np.arange(-30, 91, 5))
"""Of the elbow from there, outward and up."""
_SWIVEL_COST = 0.8
"""For each squared radian, where a bent wrist costs 1."""
_CHOOSINESS = 12
"""The swivels are averaged with weights that fall this steeply with their cost, so the choice never jumps."""


def _square_to(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return vectors - axes * dot(vectors, axes)


def _with_elbow_bent(motion: Motion, side: int, spans: Float[np.ndarray, "frames 1"]) -> Motion:
    """The motion with the wrist this far from the shoulder, as nearly as the arm allows."""
    shoulder, elbow, wrist = (motion.positions[:, joints[side]] for joints in (SHOULDERS, ELBOWS, WRISTS))
    upper = length(elbow - shoulder)
    lower = length(wrist - elbow)

    def flexion(span: np.ndarray) -> np.ndarray:
        return np.arccos(((span**2 - upper**2 - lower**2) / (2 * upper * lower)).clip(-1, 1))

    # An elbow would snap straight at the end of its reach, so it nears that gradually. The solve does the rest.
    span_now = length(wrist - shoulder)
    easy = np.maximum(span_now, _EASY_SPAN_SHARE * (upper + lower))
    room = (upper + lower - easy).clip(1e-6)
    spans = np.minimum(spans, easy + room * np.tanh((spans - easy).clip(0) / room))
    now = flexion(span_now)
    wanted = flexion(spans).clip(np.minimum(now, _LEAST_FLEXION), np.maximum(now, _MOST_FLEXION))
    rotations = motion.rotations.copy()
    rotations[:, ELBOWS[side]] = quaternions.turned(
        rotations[:, ELBOWS[side]], -OUTWARD[side] * UP * (wanted - now)
    )
    return replace(motion, rotations=rotations)


def _easiest_elbow(motion: Motion, side: int, wrist: Rigid, axes: np.ndarray) -> np.ndarray:
    """The way in which the elbow points from the arm's axis when it hangs low, and yet bends the wrist little."""
    chest = motion.world_rotations[:, CHEST]
    easy_arm, easy_elbow = (
        quaternions.rotate(chest, for_side(each, side)) for each in (_EASY_ARM, _EASY_ELBOW)
    )
    hanging = unit(_square_to(quaternions.rotate(quaternions.between(easy_arm, axes), easy_elbow), axes))

    shoulder, elbow, reached = (motion.positions[:, joints[side]] for joints in (SHOULDERS, ELBOWS, WRISTS))
    along = dot(unit(reached - elbow), unit(reached - shoulder))
    turns = OUTWARD[side] * axes[:, None] * _SWIVELS[:, None]
    elbows = quaternions.rotate(quaternions.exp(turns), hanging[:, None])
    forearms = (along * axes)[:, None] - np.sqrt((1 - along**2).clip(0))[:, None] * elbows
    bends = np.arccos(dot(forearms, wrist.direction(FINGERS[side])[:, None]).clip(-1, 1))
    costs = bends**2 + _SWIVEL_COST * _SWIVELS[:, None] ** 2
    weights = np.exp(-_CHOOSINESS * (costs - costs.min(1, keepdims=True)))
    return (weights * elbows).sum(1)


def with_wrist_on(motion: Motion, side: int, wrist: Rigid, share: Float[np.ndarray, " frames"]) -> Motion:
    """The motion with a wrist on this track, wherever it reaches. The elbow goes a `share` of the way to its ease."""
    shoulder = SHOULDERS[side]
    to_wrist = wrist.position - motion.positions[:, shoulder]
    axes = unit(to_wrist)
    motion = _with_elbow_bent(motion, side, length(to_wrist))
    swing = quaternions.between(motion.positions[:, WRISTS[side]] - motion.positions[:, shoulder], to_wrist)
    upper_arm = quaternions.multiply(swing, motion.world_rotations[:, shoulder])

    elbow = _square_to(quaternions.rotate(upper_arm, -FORWARD), axes)
    easiest = _easiest_elbow(motion, side, wrist, axes)
    swivel = np.arctan2(dot(cross(elbow, easiest), axes), dot(elbow, easiest))
    upper_arm = quaternions.multiply(share_of_turns(quaternions.exp(axes * swivel), share), upper_arm)

    forearm = quaternions.multiply(upper_arm, motion.rotations[:, ELBOWS[side]])
    collar = motion.world_rotations[:, PARENTS[shoulder]]
    rotations = motion.rotations.copy()
    rotations[:, shoulder] = quaternions.multiply(quaternions.inverse(collar), upper_arm)
    rotations[:, WRISTS[side]] = quaternions.multiply(quaternions.inverse(forearm), wrist.rotation)
    return replace(motion, rotations=rotations)
