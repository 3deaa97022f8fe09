"""Limbs whose IK bends about one axis only, as on Rigify and MMD rigs."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ...body.arrays import cross, dot, length, unit
from ...body.skeleton import ELBOWS
from ..joints import Limb
from ..matrices import (
    Matrix,
    Vector,
    Z,
    angle_about,
    apply,
    linear_of,
    perpendicular,
    pivoted,
    ramp,
    rotation_about,
    swing,
    transform_point,
)
from .controls import Controls

Angles = Float[np.ndarray, "frames 1"]

_SLACK = np.radians(2.4)
"""How far a nearly straight limb's upper bone may point from where it should, to spare it a twist."""
_BACKWARD_TWISTS = (2.8, 1.8)
"""Radians between which a twist fades in. A half turn means that the joint bends backward, and is not followed."""
_CLEAR_BULGE = 0.18
"""A joint that stands out on the hinge's side by this share of the upper bone is followed exactly."""
_TINY = 1e-9
"""Keeps a twist of nothing from dividing by zero."""


@dataclass(frozen=True)
class HingedLimb:
    """Displacements of a limb's two bones."""

    upper: Matrix
    lower: Matrix
    start: Matrix
    """Of the upper bone before IK runs, if the lower starts at rest: aimed at the end, and enlarged."""


def _bend_for_reach(
    upper: Vector, lower: Vector, axis: Vector, reach: Float[np.ndarray, "frames 1"]
) -> Angles:
    """The angle about the `axis` between two segments at which they span `reach`, by the law of cosines."""
    product = (reach**2 - upper @ upper - lower @ lower) / 2
    in_plane = product - (upper @ axis) * (lower @ axis)
    cosine = in_plane / length(perpendicular(upper, axis)) / length(perpendicular(lower, axis))
    return np.arccos(cosine.clip(-1, 1))


def _twist_towards(line: Vector, bulge: Vector, to_middle: Vector) -> Angles:
    """The turn about a limb's `line` that brings its `bulge` round to where the middle joint should be.

    It is cut short where the limb is so nearly straight that it would be erratic.
    """
    wanted_bulge = perpendicular(to_middle, line)
    twist = angle_about(line, bulge, wanted_bulge)
    spared = _SLACK * length(to_middle) / length(wanted_bulge)
    needed = (1 - spared / (abs(twist) + _TINY)).clip(0) * ramp(abs(twist), *_BACKWARD_TWISTS)
    clearly_bent = ramp(dot(wanted_bulge, unit(bulge)) / length(to_middle), 0, _CLEAR_BULGE)
    return twist * np.maximum(needed, clearly_bent)


def flexing_axis(controls: Controls, limb: Limb) -> Vector:
    """The hinge's axis, pointed so that an elbow bends forward about it and a knee backward."""
    calibration = controls.calibration
    axis = controls.hinges[limb.lower].axis
    upper = calibration.points[limb.lower] - calibration.points[limb.upper]
    flexion = calibration.t_pose.R_tpose_neutral[limb.upper].T @ (Z if limb.lower in ELBOWS else -Z)
    return axis * np.sign(cross(upper, flexion) @ axis or 1)


def hinged(
    controls: Controls, limb: Limb, upper_displacement: Matrix, lower_displacement: Matrix
) -> HingedLimb:
    """The limb bent about its hinge alone, with its ends where they were. The upper bone twists to suit."""
    calibration = controls.calibration
    hinge = controls.hinges[limb.lower]
    neutral_top, neutral_middle, neutral_end = calibration.points[list(limb)]
    upper = neutral_middle - neutral_top
    lower = neutral_end - neutral_middle
    top = transform_point(upper_displacement, neutral_top)
    middle = transform_point(lower_displacement, neutral_middle)
    end = transform_point(lower_displacement, neutral_end)

    axis = flexing_axis(controls, limb)
    linear = linear_of(upper_displacement)
    angle = _bend_for_reach(upper, lower, axis, length(end - top) / length(linear[..., 0]))
    neutral_angle = angle_about(axis, upper, lower)
    bend = rotation_about(axis, angle - neutral_angle)

    line = unit(end - top)
    linear = swing(apply(linear, upper + apply(bend, lower)), line) @ linear
    bulge = perpendicular(apply(linear, upper), line)
    linear = rotation_about(line, _twist_towards(line, bulge, middle - top)) @ linear
    hinged_upper = pivoted(linear, neutral_top, top)
    hinged_lower = hinged_upper @ pivoted(bend, neutral_middle, neutral_middle)

    shrinkage = controls.control_rig.ik_shrinkage(angle) - controls.control_rig.ik_shrinkage(neutral_angle)
    enlargement = 1 + hinge.stretch**2 * shrinkage[..., None]
    aimed = swing(apply(linear, upper + lower), line) @ linear
    return HingedLimb(hinged_upper, hinged_lower, pivoted(aimed * enlargement, neutral_top, top))
