"""Rotations from joint positions in closed form: near enough for an optimiser to start from."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import PARENTS

_TORSO, _TORSO_WEIGHTS = [0, 1, 2, 3, 6, 9, 12, 16, 17], np.array([4, 4, 4, 2, 1, 1, 1, 0.5, 0.5])
_CHILD = {1: 4, 2: 5, 4: 7, 5: 8, 7: 10, 8: 11, 16: 18, 17: 19, 18: 20, 19: 21}
_CHEST, _CHEST_JOINTS = 3, [3, 9, 12, 15, 16, 17]
_STRAIGHT = 0.1
"""A limb bent by less than about this many radians says little about its twist."""


def rigid_turn(
    model: Float[np.ndarray, "*#b n 3"], seen: Float[np.ndarray, "*#b n 3"], weights: Float[np.ndarray, " n"]
) -> Float[np.ndarray, "*b 4"]:
    """Kabsch's method: the rotation that best lays one set of points on another."""
    model, seen = (points - np.average(points, -2, weights, keepdims=True) for points in (model, seen))
    u, _, vt = np.linalg.svd((seen * weights[:, None]).swapaxes(-1, -2) @ model)
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return quaternions.from_matrix(u @ vt)


def first_guess(positions: Float[np.ndarray, "frames 22 3"], typical: Motion) -> Motion:
    """`typical` is one upright pose, which supplies the body, the twists and joints that are NaN throughout."""
    seen, model, local = ~np.isnan(positions[0, :, 0]), typical.positions[0], typical.rotations[0]

    def laid_on(joints: list[int], weights: np.ndarray) -> np.ndarray:
        return rigid_turn(model[joints], np.nan_to_num(positions[:, joints]), weights * seen[joints])

    torso_seen = seen[_TORSO].sum() >= 3
    world = [laid_on(_TORSO, _TORSO_WEIGHTS) if torso_seen else laid_on(list(range(22)), np.ones(22))]
    for joint in range(1, 22):
        turn, child = quaternions.multiply(world[PARENTS[joint]], local[joint]), _CHILD.get(joint)
        if joint == _CHEST and seen[_CHEST_JOINTS].sum() >= 3:
            turn = quaternions.multiply(laid_on(_CHEST_JOINTS, np.ones(6)), typical.world_rotations[0, joint])
        if child and seen[[joint, child]].all():
            bone = unit(positions[:, child] - positions[:, joint])
            swing = quaternions.between(quaternions.rotate(turn, typical.offsets[child]), bone)
            turn = quaternions.multiply(swing, turn)
            if PARENTS[joint] not in _CHILD and seen[end := _CHILD[child]]:
                lower = quaternions.rotate(quaternions.multiply(turn, local[child]), typical.offsets[end])
                hinge = unit(cross(bone, lower))
                wanted = cross(bone, unit(positions[:, end] - positions[:, child]))
                twist = np.arctan2(dot(bone, cross(hinge, wanted)), dot(hinge, wanted) + 3 * _STRAIGHT)
                turn = quaternions.turned(turn, bone * twist)
        world.append(turn)
    anchors = [joint for joint in _TORSO if seen[joint]] or np.flatnonzero(seen)
    posed = Motion(
        0 * world[0][:, 1:], local_rotations(np.stack(world, 1)), typical.fps, offsets=typical.offsets
    )
    return posed.moved(shift=(positions - posed.positions)[:, anchors].mean(1))
