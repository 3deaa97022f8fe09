"""Limbs whose IK bends about one axis only, as on Rigify and MMD rigs."""

from dataclasses import dataclass

import numpy as np

from ..body.arrays import cross, dot, length, unit
from ..body.skeleton import ELBOWS, PARENTS
from .controls import END_OF, Hinge
from .matrices import Matrix, Z, about, across, angle_about, apply, carry, ramp, spin, swing
from .physique import Physique

_SLACK = np.radians(2.4)
"""How far a nearly straight limb may point from where it should, to spare it a twist."""
_BENDS = np.radians([0, 2, 4, 7, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90, 120, 150])
_SHRINKAGE = np.array(
    [0, 0.16, 0.5, 0.94, 1.24, 1.63, 1.94, 2.43, 2.84, 3.24, 3.94, 4.42, 4.7, 4.89, 5.17, 5.29]
)
"""Blender's stretchy IK shortens a limb as it bends it. Measured on Rigify's leg, per squared IK stretch."""


@dataclass(frozen=True)
class HingedLimb:
    upper: Matrix
    lower: Matrix
    start: Matrix
    """The upper bone from which IK gets there if the lower starts at rest: aimed at the end, and enlarged."""


def hinged(
    physique: Physique, upper_move: Matrix, lower_move: Matrix, joint: int, hinge: Hinge
) -> HingedLimb:
    """The limb bent about the hinge alone, with its ends where they were.

    The upper bone twists to keep the middle joint in place too, except where the limb is so nearly straight
    that the twist would be erratic.
    """
    rest = physique.points[[PARENTS[joint], joint, END_OF[joint]]]
    first, second = np.diff(rest, axis=0)
    top, middle, end = carry(upper_move, rest[0]), carry(lower_move, rest[1]), carry(lower_move, rest[2])
    linear = upper_move[:, :3, :3]
    flexion = physique.t_pose.turns[PARENTS[joint]].T @ (Z if joint in ELBOWS else -Z)
    axis = hinge.axis * np.sign(cross(first, flexion) @ hinge.axis or 1)

    alignment = (
        dot(end - top, end - top) / length(linear[..., 0]) ** 2 - first @ first - second @ second
    ) / 2
    cosine = (
        (alignment - (first @ axis) * (second @ axis))
        / length(across(first, axis))
        / length(across(second, axis))
    )
    angle, rest_angle = np.arccos(cosine.clip(-1, 1)), angle_about(axis, first, second)
    bend = spin(axis * (angle - rest_angle))

    line = unit(end - top)
    linear = swing(apply(linear, first + apply(bend, second)), line) @ linear
    bulge, wanted = across(apply(linear, first), line), across(middle - top, line)
    twist, thigh = angle_about(line, bulge, wanted), length(middle - top)
    needed = (1 - _SLACK * thigh / length(wanted) / (abs(twist) + 1e-9)).clip(0) * ramp(abs(twist), 2.8, 1.8)
    linear = spin(line * twist * np.maximum(needed, ramp(dot(wanted, unit(bulge)) / thigh, 0, 0.18))) @ linear
    upper = about(linear, rest[0], top)

    shrinkage = np.interp(angle, _BENDS, _SHRINKAGE) - np.interp(rest_angle, _BENDS, _SHRINKAGE)
    aimed = (
        swing(apply(linear, first + second), line) @ linear * (1 + hinge.stretch**2 * shrinkage[..., None])
    )
    return HingedLimb(upper, upper @ about(bend, rest[1], rest[1]), about(aimed, rest[0], top))
