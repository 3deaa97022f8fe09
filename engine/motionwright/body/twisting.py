"""Turning the chest and the head against the hips."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from . import quaternions
from .kinematics import local_rotations
from .motion import Motion
from .skeleton import UP

Radians = Float[np.ndarray, "*frames"] | float

SIDE_ON = np.radians(25)
"""A chest that is turned further than this from where the body aims is meant to be, as behind a rifle or a shield."""

_SHARES_OF_TWIST = (("spine1", 0.3), ("spine2", 0.35), ("spine3", 0.35))
_SHARES_OF_HEAD_TURN = (("neck", 0.5), ("head", 0.5))


def chest_headings(motion: Motion) -> Float[np.ndarray, " frames"]:
    """The turn to the left of +Z of the line between the shoulders, in radians."""
    left, right = motion.skeleton.pair("shoulder")
    x, _, z = (motion.positions[:, left] - motion.positions[:, right]).T
    return np.arctan2(-z, x)


def mean_heading(headings: Float[np.ndarray, " frames"]) -> float:
    return float(np.arctan2(np.sin(headings).mean(), np.cos(headings).mean()))


def twisted(motion: Motion, chest: Radians, head: Radians = 0.0) -> Motion:
    """The motion with its chest turned left about the vertical, and its head turned further still."""
    turns = np.zeros((*motion.rotations.shape[:2], 3))
    for radians, shares in ((chest, _SHARES_OF_TWIST), (head, _SHARES_OF_HEAD_TURN)):
        for name, share in shares:
            turns[:, motion.skeleton.index(name)] = share * np.reshape(radians, (-1, 1)) * UP
    return bent(motion, turns)


def bent(motion: Motion, turns: Float[np.ndarray, "frames joints 3"]) -> Motion:
    """The motion with each joint, and all that hangs from it, turned by a rotation vector in the world's axes."""
    summed = np.einsum("ja,fax->fjx", motion.skeleton.lineage, turns)
    world = quaternions.turned(motion.world_rotations, summed)
    return replace(motion, rotations=local_rotations(world, motion.skeleton))
