"""Putting a wrist on a track in closed form, so that the solve starts from a natural arm."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.arrays import cross, dot, length, unit
from ....body.layering import CHEST
from ....body.motion import Motion
from ....body.skeleton import ELBOWS, FORWARD, LEFT, PARENTS, SHOULDERS, UP, WRISTS
from .grips import FINGERS, OUTWARD
from .rigid import Rigid

_MOST_FLEXION = np.radians(148)
_LEAST_FLEXION = np.radians(4)
_EASY_ELBOW = (0.45, 1.0, 0.35)
"""How much an elbow likes to point outward, down and back."""
_STRAIGHT_WRIST_WEIGHT = 0.7
"""Of the way that keeps the forearm in line with the hand, against that."""


def _square_to(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return vectors - axes * dot(vectors, axes)


def _with_elbow_bent(motion: Motion, side: int, spans: Float[np.ndarray, "frames 1"]) -> Motion:
    """The motion with the wrist this far from the shoulder, as nearly as the arm allows."""
    shoulder, elbow, wrist = (motion.positions[:, joints[side]] for joints in (SHOULDERS, ELBOWS, WRISTS))
    upper = length(elbow - shoulder)
    lower = length(wrist - elbow)

    def flexion(span: np.ndarray) -> np.ndarray:
        return np.arccos(((span**2 - upper**2 - lower**2) / (2 * upper * lower)).clip(-1, 1))

    now = flexion(length(wrist - shoulder))
    wanted = flexion(spans).clip(np.minimum(now, _LEAST_FLEXION), np.maximum(now, _MOST_FLEXION))
    rotations = motion.rotations.copy()
    rotations[:, ELBOWS[side]] = quaternions.turned(
        rotations[:, ELBOWS[side]], -OUTWARD[side] * UP * (wanted - now)
    )
    return replace(motion, rotations=rotations)


def _easiest_elbow(motion: Motion, side: int, wrist: Rigid, axes: np.ndarray) -> np.ndarray:
    """The way in which the elbow should point from the line between the shoulder and the wrist."""
    outward, down, back = _EASY_ELBOW
    in_chest = OUTWARD[side] * outward * LEFT - down / 2 * UP - back * FORWARD
    easy = quaternions.rotate(motion.world_rotations[:, CHEST], in_chest) - down / 2 * UP
    return _square_to(easy - _STRAIGHT_WRIST_WEIGHT * wrist.direction(FINGERS[side]), axes)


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
    upper_arm = quaternions.turned(upper_arm, axes * swivel * share[:, None])

    forearm = quaternions.multiply(upper_arm, motion.rotations[:, ELBOWS[side]])
    collar = motion.world_rotations[:, PARENTS[shoulder]]
    rotations = motion.rotations.copy()
    rotations[:, shoulder] = quaternions.multiply(quaternions.inverse(collar), upper_arm)
    rotations[:, WRISTS[side]] = quaternions.multiply(quaternions.inverse(forearm), wrist.rotation)
    return replace(motion, rotations=rotations)
