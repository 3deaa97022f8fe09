"""Where every bound bone must be, given how each part of the body is displaced from the neutral pose."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import length, unit
from ...body.motion import Motion
from ...body.skeleton import JOINT_COUNT, WRISTS
from ..calibration import Calibration
from ..engine_space import EngineSpace
from ..hands import phalanx_displacements
from ..joints import LIMB_OF_LOWER, Limb
from ..matrices import (
    Matrix,
    Vector,
    linear_of,
    origin_of,
    perpendicular,
    pivoted,
    quaternion_of,
    ramp,
    rotation_about,
    rotation_of,
    scale_of,
    share_along,
    times,
    transform_point,
    transposed,
)
from .controls import FIRST_PHALANX, ROOT, Controls, Pole
from .hinges import hinged

Displacements = dict[int, Float[np.ndarray, "frames 4 4"]]
"""By part."""
BoneMatrices = dict[int, Float[np.ndarray, "frames 4 4"]]
"""By bone."""

_NEAR_END_SHARE = 0.9
"""A twist bone that starts further along its segment is too near the end to give an axis of its own."""
_FULL_TWIST = 2.2
"""Beyond these radians a twist bone's share fades, to nothing at a half turn, where the twist changes sign."""
_POLE_DISTANCE = 1.5
"""From the middle of the limb, in lengths of its upper bone."""


@dataclass(frozen=True)
class BonePoses:
    final: BoneMatrices
    """Of the bound bones and twist bones, once IK has run."""
    before_ik: BoneMatrices
    """Of the controls that IK moves on from."""
    poles: dict[int, Vector]


def part_displacements(calibration: Calibration, space: EngineSpace, motion: Motion) -> Displacements:
    """The displacement of the root, of each joint and, if the motion has hands, of each phalanx."""
    to_armature = quaternions.from_matrix(space.R_armature_engine)
    R_armature_tpose = quaternions.to_matrix(
        quaternions.multiply(to_armature, motion.world_rotations.swapaxes(0, 1))
    )
    growth = scale_of(space.T_armature_engine)[0] / calibration.size
    positions = motion.positions.swapaxes(0, 1) @ linear_of(space.T_armature_engine).T
    positions += origin_of(space.T_armature_engine)

    # One product a joint, over all of its frames, is several times faster than one a frame.
    by_joint = R_armature_tpose.reshape(JOINT_COUNT, -1, 3) @ (growth * calibration.t_pose.R_tpose_neutral)
    linear = by_joint.reshape(R_armature_tpose.shape)
    displacements = dict(enumerate(pivoted(linear, calibration.points[:, None], positions)))
    displacements[ROOT] = np.broadcast_to(space.root_displacement, (len(motion), 4, 4))
    if motion.hands is not None and calibration.fingers.max() >= 0:
        phalanges = phalanx_displacements(
            calibration, [displacements[wrist] for wrist in WRISTS], motion.hands
        )
        displacements |= dict(enumerate(phalanges, FIRST_PHALANX))
    return displacements


def _twist_bone_pose(calibration: Calibration, displacements: Displacements, bone: int, limb: Limb) -> Matrix:
    """Turned by its share of the end's twist, about the line to the wrist or ankle, which so stays in place."""
    head = origin_of(calibration.neutral[bone])
    start, end = calibration.points[[limb.lower, limb.end]]
    share = np.clip(share_along(head, start, end), 0, 1)
    axis = unit(end - (head if share < _NEAR_END_SHARE else start))

    turn = quaternion_of(
        transposed(linear_of(displacements[limb.lower])) @ linear_of(displacements[limb.end])
    )
    short_way = turn * np.copysign(1, turn[:, :1])
    twist = 2 * np.arctan2(short_way[:, 1:] @ axis, short_way[:, 0])
    twist *= share * ramp(abs(twist), np.pi, _FULL_TWIST)
    twisting = pivoted(rotation_about(axis, twist[:, None]), head, head)
    return displacements[limb.lower] @ twisting @ calibration.neutral[bone]


def _pole_position(
    calibration: Calibration, displacements: Displacements, chain_start: Matrix, pole: Pole
) -> Vector:
    """A place in the plane where Blender's solver finds the chain already facing it, so that it turns nothing."""
    start = origin_of(chain_start)
    end = transform_point(displacements[pole.lower], calibration.points[LIMB_OF_LOWER[pole.lower].end])
    axes = rotation_of(chain_start)
    facing = axes[..., 0] * np.cos(pole.angle) + axes[..., 2] * np.sin(pole.angle)
    upper_length = length(linear_of(chain_start)[..., 0]) * np.linalg.norm(
        calibration.t_pose.offsets[pole.lower]
    )
    return (start + end) / 2 + unit(perpendicular(facing, unit(end - start))) * upper_length * _POLE_DISTANCE


def bone_poses(controls: Controls, exact: Displacements) -> BonePoses:
    calibration = controls.calibration
    with_hinges = dict(exact)
    before_ik = {}
    for lower, hinge in controls.hinges.items():
        limb = LIMB_OF_LOWER[lower]
        bent = hinged(controls, limb, exact[limb.upper], exact[limb.lower])
        with_hinges[limb.upper] = bent.upper
        with_hinges[limb.lower] = bent.lower
        if hinge.start_bone in controls.bindings:
            before_ik[hinge.start_bone] = bent.start @ controls.bindings[hinge.start_bone].neutral

    final = {}
    for bone, binding in controls.bindings.items():
        displacements = exact if bone in controls.tweaks else with_hinges
        final[bone] = times(displacements[binding.part], binding.neutral)
    for bone, lower in controls.twists.items():
        final[bone] = _twist_bone_pose(calibration, with_hinges, bone, LIMB_OF_LOWER[lower])
    poles = {
        pole.control: _pole_position(calibration, with_hinges, final[pole.chain_start], pole)
        for pole in controls.poles
    }
    return BonePoses(final, before_ik, poles)
