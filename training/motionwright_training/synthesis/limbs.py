"""Placing hands and feet: named arm poses, and the engine's leg IK."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from jaxtyping import Float

from motionwright.body import quaternions
from motionwright.body.arrays import cross, dot, length, unit
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ELBOWS, KNEES, OFFSETS, SHOULDERS, WRISTS
from motionwright.solve.feet import Footing, Ground
from motionwright.solve.legs import footed

_UPPER, _FOREARM = OFFSETS[ELBOWS[0], 0], OFFSETS[WRISTS[0], 0]
_LEG = -1.99 * OFFSETS[KNEES[0], 1]
"""From hip to ankle, with the knee just short of locked."""
_SHORTEST_REACH, _LONGEST_REACH, _LARGEST_TWIST = 0.14, _UPPER + _FOREARM - 0.002, 1.7


@cache
def _arm_poses() -> dict[str, list[list[float]]]:
    return tomllib.loads(Path(__file__).with_name("arm_poses.toml").read_text("utf-8"))


def _reaching(wrist: np.ndarray, pole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The upper arm's rotation in the chest's axes and the elbow's own, by the law of cosines."""
    reach, along = length(wrist).clip(_SHORTEST_REACH, _LONGEST_REACH), unit(wrist)
    aside = unit(pole - along * dot(pole, along))
    opening = np.arccos((_UPPER**2 + reach**2 - _FOREARM**2) / (2 * _UPPER * reach))
    bend = np.arccos((reach**2 - _UPPER**2 - _FOREARM**2) / (2 * _UPPER * _FOREARM))
    x = along * np.cos(opening) + aside * np.sin(opening)
    z = along * np.sin(opening) - aside * np.cos(opening)
    return quaternions.from_matrix(np.stack([x, cross(z, x), z], -1)), quaternions.yaw(-bend[0])


def arm_pose(name: str, nudge: Float[np.ndarray, "3 3"]) -> Float[np.ndarray, "4 4"]:
    """Local rotations of the left collar, shoulder, elbow and wrist. `nudge` is added to the pose's three vectors."""
    wrist, pole, palm = np.array(_arm_poses()[name]) + nudge
    collar = quaternions.exp(np.array([0, -0.3 * wrist[2], 0.05 + 0.36 * wrist[1]]))  # follows the hand
    wrist = wrist + OFFSETS[SHOULDERS[0]] - quaternions.rotate(collar, OFFSETS[SHOULDERS[0]])
    shoulder, elbow = _reaching(wrist, pole)
    _, up, ahead = quaternions.rotate(quaternions.inverse(quaternions.multiply(shoulder, elbow)), palm)
    twist = quaternions.exp(np.array([np.arctan2(-ahead, -up).clip(-_LARGEST_TWIST, _LARGEST_TWIST), 0, 0]))
    rotations = np.stack([collar, quaternions.multiply(quaternions.inverse(collar), shoulder), elbow, twist])
    return rotations * np.sign(rotations[:, :1])


def with_feet(
    motion: Motion, ankles: Float[np.ndarray, "frames 2 3"], feet: Float[np.ndarray, "frames 2 4"]
) -> Motion:
    """The legs bent so that the ankles are at these places and the feet have these world rotations."""
    free = np.zeros((len(motion), 2, 2), bool)
    footing = Footing(ankles, feet, free, free[..., 0], np.full((len(motion), 2), _LEG))
    return footed(motion, footing, Ground())
