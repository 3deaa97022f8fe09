"""Blender's evaluation of a pose, over all frames at once: enough of it to know the space each control lives in."""

from collections.abc import Callable

import numpy as np

from ..body import quaternions
from .armature import Armature, Constraint
from .matrices import (
    Matrix,
    apply,
    carry,
    compose,
    inverted,
    quaternion_of,
    rotation_of,
    scale_of,
    swing,
    times,
    transposed,
)


def _blend(a: Matrix, b: Matrix, share: float) -> Matrix:
    if share > 0.999:
        return b
    turn = quaternions.to_matrix(quaternions.slerp(quaternion_of(a), quaternion_of(b), share))
    return compose(turn * scale_of(a)[..., None, :], a[..., :3, 3] * (1 - share) + b[..., :3, 3] * share)


class Poser:
    """`known` gives some bones' matrices outright; the others follow from `basis`, their own channels."""

    def __init__(self, armature: Armature, known: dict[int, Matrix], basis: Callable[[int], Matrix]) -> None:
        self._armature, self._matrices, self._basis = armature, dict(known), basis

    def _spaces(self, bone: int) -> tuple[Matrix, Matrix]:
        """The spaces of the bone's rotation and of its location, which are the same for most bones."""
        armature, parent = self._armature, self._armature.parents[bone]
        above = self.matrix(parent) if parent >= 0 else np.eye(4)
        turning = moving = times(above, armature.rest_in_parent[bone])
        if armature.has("parent_axes", bone):
            moving = compose(above[..., :3, :3], moving[..., :3, 3])
        if armature.has("own_rotation", bone):
            turning = compose(
                armature.rest[bone, :3, :3] * scale_of(above)[..., :1, None], moving[..., :3, 3]
            )
        return turning, moving

    def basis_for(self, bone: int, goal: Matrix) -> Matrix:
        turning, moving = self._spaces(bone)
        if turning is moving:
            return inverted(turning) @ goal
        return compose((inverted(turning) @ goal)[..., :3, :3], carry(inverted(moving), goal[..., :3, 3]))

    def matrix(self, bone: int) -> Matrix:
        if bone not in self._matrices:
            self._matrices[bone] = self._armature.rest[bone]  # what a cycle of constraints sees
            matrix = placed = self._placed(bone, self._basis(bone))
            for link in self._armature.constraints.get(bone, ()):
                if link.influence and link.target >= 0:
                    matrix = self._constrained(bone, matrix, link)
            if matrix is not placed and self._armature.has("connected", bone):
                matrix = compose(matrix[..., :3, :3], placed[..., :3, 3])
            self._matrices[bone] = matrix
        return self._matrices[bone]

    def _placed(self, bone: int, basis: Matrix) -> Matrix:
        turning, moving = self._spaces(bone)
        if turning is moving:
            return times(turning, basis)
        return compose(turning[..., :3, :3] @ basis[..., :3, :3], carry(moving, basis[..., :3, 3]))

    def _constrained(self, bone: int, own: Matrix, link: Constraint) -> Matrix:
        """Limits and the like, which do nothing to controls at rest, are passed over."""
        if link.local:
            if link.kind != "COPY_TRANSFORMS" or self._basis(link.target).ndim == 2:
                return own
            return self._placed(bone, _blend(self._basis(bone), self._basis(link.target), link.influence))
        if link.kind in ("IK", "LIMIT_DISTANCE", "COPY_SCALE"):
            return own
        target, rest = self.matrix(link.target), self._armature.rest[link.target]
        point = target[..., :3, 3]
        if link.head_tail:
            bone_vector = transposed(rest[:3, :3]) @ (self._armature.tails[link.target] - rest[:3, 3])
            point = point + apply(target[..., :3, :3], bone_vector * link.head_tail)
        match link.kind:
            case "COPY_TRANSFORMS":
                result = compose(target[..., :3, :3], point)
            case "COPY_LOCATION":
                result = compose(own[..., :3, :3], point)
            case "COPY_ROTATION":
                result = compose(rotation_of(target) * scale_of(own)[..., None, :], own[..., :3, 3])
            case "ARMATURE" | "CHILD_OF":
                result = times(times(target, inverted(rest)), own)
            case "DAMPED_TRACK" | "STRETCH_TO":
                result = compose(
                    swing(own[..., :3, 1], point - own[..., :3, 3]) @ own[..., :3, :3], own[..., :3, 3]
                )
            case _:
                return own
        return _blend(own, result, link.influence)
