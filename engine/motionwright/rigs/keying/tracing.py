"""Binding a bone to a part of the body, together with the bones that its constraints and its parent make it obey."""

import numpy as np

from ..constraints import ACTS_AS_PARENT, COPIES_LOCATION, COPIES_ROTATION, Constraint
from ..matrices import Matrix, Vector, compose, distance, linear_of, origin_of
from .controls import Controls

_SAME_PLACE_METRES = 2e-3
"""Bones that were snapped together by hand may be this far apart."""


def coincide(controls: Controls, a: Vector, b: Vector) -> np.ndarray:
    return distance(a, b) < _SAME_PLACE_METRES * controls.calibration.size


def trace(controls: Controls, bone: int, part: int, neutral: Matrix | None = None) -> list[int]:
    """Binds the bone and whatever it copies, unless they are bound already. Returns the controls among them."""
    if bone in controls.bindings:
        return []
    controls.bind(bone, part, neutral)
    found = [bone] if controls.is_control(bone) else []
    for constraint in controls.armature.constraints_of(bone):
        if _moves_as_one(controls, bone, constraint):
            found += trace(controls, constraint.target, part, _target_pose(controls, bone, constraint))
    return found


def _moves_as_one(controls: Controls, bone: int, constraint: Constraint) -> bool:
    """Whether the constraint's target must move rigidly with the bone for the bone to be where it should."""
    if constraint.target < 0 or constraint.head_tail:
        return False
    if constraint.kind in ACTS_AS_PARENT:
        return constraint.is_full and constraint.target not in moving_the_hips(controls)
    if constraint.kind in COPIES_ROTATION and constraint.is_full:
        return True
    if constraint.kind not in COPIES_ROTATION + COPIES_LOCATION or constraint.partial:
        return False
    # One that is switched off, such as the FK side of a limb in IK, is known by lying in the same place.
    target = origin_of(controls.calibration.neutral[constraint.target])
    return bool(coincide(controls, target, origin_of(controls.bindings[bone].neutral)))


def _target_pose(controls: Controls, bone: int, constraint: Constraint) -> Matrix:
    """The target's pose that gives the bone its neutral one."""
    own = controls.bindings[bone].neutral
    target = controls.calibration.neutral[constraint.target]
    if constraint.local or constraint.kind not in COPIES_ROTATION:
        return target
    return own if constraint.kind == "COPY_TRANSFORMS" else compose(linear_of(own), origin_of(target))


def moving_the_hips(controls: Controls) -> set[int]:
    """The hips and every bone that can move them."""
    return controls.armature.upstream([controls.calibration.bones["pelvis"]])


def own_control(controls: Controls, bone: int) -> int:
    """The control that moves a target: itself, or else the topmost ancestor that moves nothing of the body; or -1."""
    if controls.is_control(bone):
        return bone
    shared = moving_the_hips(controls)
    lineage = controls.armature.lineage(bone)
    return next((above for above in lineage if controls.is_control(above) and above not in shared), -1)


def trace_through_parents(controls: Controls, bone: int) -> list[int]:
    """For a bound bone that takes no keys and copies nothing, binds the control that it hangs from. Returns it."""
    part = controls.bindings[bone].part
    for ancestor in reversed(controls.armature.lineage(bone)[:-1]):
        if ancestor in controls.bindings:
            return [ancestor] if controls.bindings[ancestor].part == part else []
        if controls.is_control(ancestor):
            return trace(controls, ancestor, part)
    return []


def can_be_placed(controls: Controls, bone: int) -> bool:
    """Whether keys on the bone's own location would move it."""
    constraints = controls.armature.constraints_of(bone)
    is_held = any(constraint.kind in COPIES_LOCATION and constraint.is_full for constraint in constraints)
    return not (is_held or controls.armature.has("connected", bone) or controls.is_machinery(bone))
