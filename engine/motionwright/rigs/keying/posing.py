"""Blender's evaluation of a pose, over all frames at once: enough of it to know the space each control lives in.

It covers parents and the constraints that copy, parent and aim. Drivers and all other kinds are taken to do what
they do at rest, which is nothing. The bones that IK moves must be given.
"""

from collections.abc import Callable

import numpy as np

from ...body import quaternions
from ..armature import Armature
from ..constraints import ACTS_AS_PARENT, FULL_INFLUENCE, Constraint
from ..matrices import (
    Matrix,
    Vector,
    apply,
    compose,
    inverted,
    linear_of,
    origin_of,
    quaternion_of,
    rotation_of,
    scale_of,
    swing,
    times,
    transform_point,
)

_EVALUATED = ("COPY_TRANSFORMS", "COPY_LOCATION", "COPY_ROTATION", "DAMPED_TRACK", "STRETCH_TO")


def _blend(a: Matrix, b: Matrix, share: float) -> Matrix:
    if share > FULL_INFLUENCE:
        return b
    turn = quaternions.to_matrix(quaternions.slerp(quaternion_of(a), quaternion_of(b), share))
    return compose(turn * scale_of(a)[..., None, :], origin_of(a) * (1 - share) + origin_of(b) * share)


class Poser:
    """`known` gives some bones' poses outright; the others follow from `basis`, their own channels."""

    def __init__(self, armature: Armature, known: dict[int, Matrix], basis: Callable[[int], Matrix]) -> None:
        self._armature = armature
        self._poses = dict(known)
        self._basis = basis

    def pose(self, bone: int) -> Matrix:
        if bone not in self._poses:
            self._poses[bone] = self._armature.rest[bone]  # What a cycle of constraints sees.
            self._poses[bone] = self._evaluated(bone)
        return self._poses[bone]

    def basis_for(self, bone: int, pose: Matrix) -> Matrix:
        """The channels that give the bone this pose."""
        parenting = self._parenting(bone)
        if parenting is not None:
            pose = np.linalg.inv(parenting) @ pose
        turning, moving = self._spaces(bone)
        basis = inverted(turning) @ pose
        if turning is moving:
            return basis
        return compose(linear_of(basis), transform_point(inverted(moving), origin_of(pose)))

    def _spaces(self, bone: int) -> tuple[Matrix, Matrix]:
        """The spaces of the bone's rotation and of its location, which are one object for most bones."""
        armature = self._armature
        parent = armature.parents[bone]
        T_armature_parent = self.pose(parent) if parent >= 0 else np.eye(4)
        turning = moving = times(T_armature_parent, armature.rest_in_parent[bone])
        if armature.has("parent_axes", bone):
            moving = compose(linear_of(T_armature_parent), origin_of(moving))
        if armature.has("own_rotation", bone):
            growth = scale_of(T_armature_parent)[..., :1, None]
            turning = compose(linear_of(armature.rest[bone]) * growth, origin_of(moving))
        return turning, moving

    def _unconstrained(self, bone: int, basis: Matrix) -> Matrix:
        turning, moving = self._spaces(bone)
        if turning is moving:
            return times(turning, basis)
        return compose(linear_of(turning) @ linear_of(basis), transform_point(moving, origin_of(basis)))

    def _active_constraints(self, bone: int) -> list[Constraint]:
        constraints = self._armature.constraints_of(bone)
        return [constraint for constraint in constraints if constraint.influence and constraint.target >= 0]

    def _parenting(self, bone: int) -> Matrix | None:
        """The displacement that Child Of and Armature constraints give the bone, or None if it has none."""
        if bone not in self._armature.constraints:
            return None
        parents = [
            constraint for constraint in self._active_constraints(bone) if constraint.kind in ACTS_AS_PARENT
        ]
        if not parents:
            return None
        if len(parents) == 1 and parents[0].is_full:
            return self._displacement(parents[0].target)
        total = sum(parent.influence for parent in parents)
        displacement = max(1 - total, 0) * np.eye(4)
        for parent in parents:
            displacement = displacement + self._displacement(parent.target) * parent.influence / max(total, 1)
        return displacement

    def _displacement(self, bone: int) -> Matrix:
        return times(self.pose(bone), self._armature.inverse_rest[bone])

    def _evaluated(self, bone: int) -> Matrix:
        pose = unconstrained = self._unconstrained(bone, self._basis(bone))
        parenting = self._parenting(bone)
        for constraint in self._active_constraints(bone):
            if constraint.kind in ACTS_AS_PARENT and parenting is not None:
                pose = times(parenting, pose)
                parenting = None
            elif constraint.local:
                pose = self._constrained_locally(bone, pose, constraint)
            elif constraint.kind in _EVALUATED and not constraint.partial:
                pose = _blend(pose, self._constrained(pose, constraint), constraint.influence)
        if pose is not unconstrained and self._armature.has("connected", bone):
            return compose(linear_of(pose), origin_of(unconstrained))
        return pose

    def _constrained_locally(self, bone: int, pose: Matrix, constraint: Constraint) -> Matrix:
        """The pose after a constraint in local space. Only a copy of animated channels changes it."""
        if constraint.kind != "COPY_TRANSFORMS":
            return pose
        copied = self._basis(constraint.target)
        if copied.ndim == 2:
            return pose
        return self._unconstrained(bone, _blend(self._basis(bone), copied, constraint.influence))

    def _target_point(self, constraint: Constraint) -> Vector:
        target = self.pose(constraint.target)
        if not constraint.head_tail:
            return origin_of(target)
        rest = self._armature.rest[constraint.target]
        tail_in_bone = linear_of(rest).T @ (self._armature.tails[constraint.target] - origin_of(rest))
        return transform_point(target, tail_in_bone * constraint.head_tail)

    def _constrained(self, own: Matrix, constraint: Constraint) -> Matrix:
        """The pose after a constraint at full influence."""
        target = self.pose(constraint.target)
        point = self._target_point(constraint)
        match constraint.kind:
            case "COPY_TRANSFORMS":
                return compose(linear_of(target), point)
            case "COPY_LOCATION":
                return compose(linear_of(own), point)
            case "COPY_ROTATION":
                return compose(rotation_of(target) * scale_of(own)[..., None, :], origin_of(own))
            case _:
                axis = apply(linear_of(own), np.array(constraint.track_axis))
                return compose(swing(axis, point - origin_of(own)) @ linear_of(own), origin_of(own))
