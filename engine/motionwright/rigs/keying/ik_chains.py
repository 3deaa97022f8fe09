"""Binding the targets and poles of a rig's IK, and finding the limbs that it bends about one axis only."""

import numpy as np

from ...body.arrays import cross, unit
from ..constraints import COPIES_ROTATION, Constraint
from ..joints import LIMB_OF_LOWER, Limb
from ..matrices import Vector, compose, degrees_between, linear_of, rotation_of
from .controls import NO_PART, Controls, Hinge, Pole
from .tracing import can_be_placed, coincide, own_control, trace

_LEAST_BEND_DEGREES = 0.1
"""A limb that rests straighter shows IK no way to bend."""


def bind_ik_chains(controls: Controls, bones: list[int]) -> None:
    """Binds what the IK on any of these bones needs."""
    for bone in bones:
        for constraint in controls.armature.constraints_of(bone):
            if constraint.kind == "IK" and constraint.target >= 0 and controls.bound_part(bone) != NO_PART:
                _bind_chain(controls, bone, constraint)


def _bind_chain(controls: Controls, tip: int, ik: Constraint) -> None:
    armature = controls.armature
    part = controls.bound_part(tip)
    chain = armature.lineage(tip)[-ik.chain :]
    controls.ik_solved.update(bone for bone in chain if bone in controls.bindings)
    if ik.influence and tip in armature.upstream([ik.target]):
        controls.notes.append(
            f"The IK target {armature.names[ik.target]} depends on the bones that it moves, so they lag a frame "
            "behind their keys. Remove the constraint or the parent that closes this cycle."
        )
    limb = LIMB_OF_LOWER.get(part)
    if limb is None:
        _bind_target(controls, tip, ik.target, part)
        return

    reaches_end = coincide(controls, armature.tails[tip], controls.calibration.points[limb.end])
    _bind_target(controls, tip, ik.target, limb.end if reaches_end else part)
    pole = own_control(controls, ik.pole) if ik.pole >= 0 else -1
    if pole >= 0 and chain[0] in controls.bindings:
        controls.poles.append(Pole(pole, chain[0], part, ik.pole_angle))
    controls.tweaks -= set(chain)
    axis = _hinge_axis(controls, tip, ik, limb) if reaches_end else None
    if axis is not None:
        start_bone = -1 if controls.is_control(tip) else chain[0]
        controls.hinges[part] = Hinge(axis, ik.stretch, start_bone)


def _bind_target(controls: Controls, tip: int, target: int, part: int) -> None:
    """Binds the target so that it stays on the tail of the chain's `tip`, and the control that moves it."""
    on_tail = compose(linear_of(controls.calibration.neutral[target]), controls.armature.tails[tip])
    if trace(controls, target, part, on_tail):
        return
    control = own_control(controls, target)
    if control >= 0:
        trace(controls, control, part)
    elif can_be_placed(controls, target):
        controls.last_resorts.add(target)


def _hinge_axis(controls: Controls, tip: int, ik: Constraint, limb: Limb) -> Vector | None:
    """The only axis about which the limb bends, if it is locked or if no key can give IK a pose to start from."""
    if ik.hinge >= 0:
        return rotation_of(controls.calibration.neutral[tip])[:, ik.hinge]
    copied = [
        each.target
        for each in controls.armature.constraints_of(tip)
        if each.kind in COPIES_ROTATION and each.target >= 0
    ]
    if any(map(controls.is_control, [tip, *copied])):
        return None
    upper, lower = np.diff(controls.calibration.points[list(limb)], axis=0)
    return unit(cross(upper, lower)) if degrees_between(upper, lower) > _LEAST_BEND_DEGREES else None
